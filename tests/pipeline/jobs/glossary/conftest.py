from pathlib import Path

import pytest

from tests.pipeline.jobs.glossary.reviewing import TEXT


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("n.txt").write_text(TEXT)
