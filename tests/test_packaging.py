import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGED = ["pyproject.toml", "README.md", "LICENSE", "nlp", "pipeline", "models", "data"]


def test_a_wheel_holds_every_module_model_and_asset(tmp_path):
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    build = "import setuptools.build_meta as backend; backend.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True, env=os.environ)
    (wheel,) = tmp_path.glob("dist/*.whl")
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")

    for source, package, pattern in [
        ("nlp", "nlp", "**/*.py"),
        ("pipeline", "pipeline", "*.py"),
        ("pipeline", "pipeline", "[!a]*/**/*.py"),
        ("pipeline/api", "phrasemill", "*.py"),
        ("pipeline/api", "phrasemill", "py.typed"),
        ("nlp", "nlp", "py.typed"),
        ("pipeline", "pipeline", "py.typed"),
        ("pipeline", "pipeline", "report/[at]*/*"),
        ("models", "phrasemill_models", "*.npz"),
        ("models", "phrasemill_models", "licences/*"),
        ("data", "phrasemill_data", "sample/*"),
    ]:
        wanted = {path.relative_to(ROOT / source) for path in (ROOT / source).glob(pattern)}
        assert wanted
        assert [path for path in wanted if not (tmp_path / "installed" / package / path).is_file()] == []
    (apache,) = tmp_path.glob("installed/*.dist-info/licenses/**/Apache-2.0.txt")
    assert "END OF TERMS AND CONDITIONS" in apache.read_text()
    assert wheel.stat().st_size < 30_000_000
