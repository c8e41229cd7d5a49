"""The cache of kernels' machine code, seen from fresh processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNELS = """
import numpy as np
from nlp.arrays.compiled import kernel

@kernel
def total(numbers):
    added = 0
    for number in numbers:
        added += number
    return added

@kernel
def doubled(numbers):
    return 2 * total(numbers)

def report(function):
    print(function(np.arange(5)), "loaded" if function.stats.cache_hits else "compiled")
"""
needs_users = pytest.mark.skipif(not hasattr(os, "getuid"), reason="The private folder is named for a user id.")


def run(folder: Path, program: str) -> list[str]:
    (folder / "kernels.py").write_text(KERNELS)
    (folder / "tmp").mkdir(exist_ok=True)
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    settings |= {"PYTHONPATH": str(Path(__file__).parents[3]), "TMPDIR": str(folder / "tmp")}
    settings |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(folder / "kernels.py"))  # Nothing can be made in a file.
    command = [sys.executable, "-c", f"from kernels import *; {program}"]
    return subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, check=True).stdout.split()


def test_a_loaded_kernel_can_be_called_from_python_and_from_new_machine_code(tmp_path):
    assert run(tmp_path, "report(total)") == ["10", "compiled"]
    assert run(tmp_path, "report(total); report(doubled)") == ["10", "loaded", "20", "compiled"]
    program = "report(doubled); import sys; print('numba.np.arrayobj' in sys.modules)"
    assert run(tmp_path, program) == ["20", "loaded", "False"]


@needs_users
def test_with_no_writable_package_or_home_machine_code_goes_to_a_private_folder(tmp_path):
    (tmp_path / "__pycache__").touch()
    assert run(tmp_path, "report(total)") == ["10", "compiled"]
    assert run(tmp_path, "report(total)") == ["10", "loaded"]
    assert [folder.stat().st_mode & 0o777 for folder in (tmp_path / "tmp").iterdir()] == [0o700]


@needs_users
def test_machine_code_is_not_kept_where_others_could_change_it(tmp_path):
    (tmp_path / "__pycache__").touch()
    shared = tmp_path / "tmp" / f"phrasemill-kernels-{os.getuid()}"
    shared.mkdir(parents=True)
    shared.chmod(0o777)
    assert run(tmp_path, "report(total)") == ["10", "compiled"]
    assert not list(shared.iterdir())
