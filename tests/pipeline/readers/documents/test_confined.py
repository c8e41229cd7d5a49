"""Parsers in a process of their own, on a system that lacks what Windows lacks."""

import subprocess
import sys
import zlib

from tests.pipeline.readers.builders import saved
from tests.pipeline.readers.documents.builders import at, pdf

REMOVAL = """
import os, signal, sys
del os.fork, signal.SIGKILL, signal.SIGPROF, signal.setitimer
sys.modules["resource"] = None
"""
PROGRAM = """
import io, sys
from pipeline.readers.context import Damage, ReadContext
from pipeline.readers.documents import confined
from pipeline.readers.formats import read_file
from pipeline.tally import Tally

for name, seconds, memory in [("a.pdf", 5, 30), ("a.tex", 5, 30), ("slow.pdf", 0.1, 30), ("large.pdf", 5, 25)]:
    confined.SECONDS, confined.MEMORY = seconds, 1 << memory
    try:
        with open(name, "rb") as file:
            print(*(page.content.decode() for page in read_file(file, name, ReadContext(Tally()))))
    except Damage as damage:
        print(damage.cause[:10])
"""


def test_pdf_and_latex_are_read_within_their_limits_without_fork_resource_or_signals(tmp_path, monkeypatch):
    saved(tmp_path, "site/sitecustomize.py", REMOVAL)  # The parser's own process runs it too.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    saved(tmp_path, "a.pdf", pdf([[at(72, 72, "The heat pump.")]]))
    saved(tmp_path, "a.tex", r"A \emph{buffer} tank.")
    for name, stream in ("slow.pdf", at(72, 72, "word").encode() * 1_000_000), ("large.pdf", b" " * (300 << 20)):
        saved(tmp_path, name, pdf([zlib.compress(zlib.compress(stream, 1))], filters="/FlateDecode/FlateDecode"))
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.stdout.splitlines() == ["The heat pump.", "A buffer tank.", "takes over", "needs over"], done.stderr
