"""The cache of kernels' machine code, seen from fresh processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNELS = """
import sys
import numpy as np
from nlp.arrays.compiled import before_compiling, kernel

@kernel
def total(numbers):
    added = 0
    for number in numbers:
        added += number
    return added

@kernel
def doubled(numbers):
    return 2 * total(numbers)

@kernel
def first(numbers):
    if not len(numbers):
        raise ValueError("no numbers")
    return numbers[0], len(numbers)

def report(function, numbers=np.arange(5)):
    how = ["loaded"]
    before_compiling[:] = [lambda: how.append("compiled")]
    print(function(numbers), how[-1])
"""
needs_users = pytest.mark.skipif(not hasattr(os, "getuid"), reason="The private folder is named for a user id.")


def run(folder: Path, program: str, kernels: str = KERNELS) -> list[str]:
    (folder / "kernels.py").write_text(kernels)
    (folder / "tmp").mkdir(exist_ok=True)
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    settings |= {"PYTHONPATH": str(Path(__file__).parents[3]), "TMPDIR": str(folder / "tmp")}
    settings |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(folder / "kernels.py"))  # Nothing can be made in a file.
    command = [sys.executable, "-B", "-c", f"from kernels import *; {program}"]
    return subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, check=True).stdout.split()


def test_a_loaded_kernel_can_be_called_from_python_and_from_new_machine_code(tmp_path):
    assert run(tmp_path, "report(total)") == ["10", "compiled"]
    assert run(tmp_path, "report(total); report(doubled)") == ["10", "loaded", "20", "compiled"]
    program = "report(doubled); print('numba' in sys.modules)"
    assert run(tmp_path, program) == ["20", "loaded", "False"]


def test_each_type_and_layout_of_array_gets_its_own_code(tmp_path):
    program = "; ".join(
        f"report(total, np.arange({size}){rest})" for size, rest in [(5, ""), (5, " / 4"), (9, "[::2]")]
    )
    assert run(tmp_path, program) == ["10", "compiled", "2.5", "compiled", "20", "compiled"]
    assert run(tmp_path, program) == ["10", "loaded", "2.5", "loaded", "20", "loaded"]


def test_a_table_of_one_row_uses_the_code_for_any_table(tmp_path):
    kernels = KERNELS.replace("in numbers:", "in numbers[0]:")
    program = "report(total, np.ones((2, 3), int)); report(total, np.ones((1, 3), int))"
    assert run(tmp_path, program, kernels) == ["3", "compiled", "3", "loaded"]


def test_edited_source_and_damaged_code_are_compiled_again(tmp_path):
    run(tmp_path, "report(total)")
    [stored] = tmp_path.glob("__pycache__/*.kernel")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert run(tmp_path, "report(total)") == ["10", "compiled"]
    assert run(tmp_path, "report(total)", KERNELS.replace("added = 0", "added = 1")) == ["11", "compiled"]


def test_a_loaded_kernel_returns_tuples_raises_errors_and_leaks_no_references(tmp_path):
    program = """numbers = np.arange(1000, 2000)
held = sys.getrefcount(numbers)
print(*(pair := first(numbers)), sys.getrefcount(pair), sys.getrefcount(numbers) - held)
try:
    first(numbers[:0])
except ValueError as error:
    print(error)"""
    assert run(tmp_path, program) == run(tmp_path, program) == ["1000", "1000", "2", "0", "no", "numbers"]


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
