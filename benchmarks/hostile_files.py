"""Read bombs, deep nesting and endless files under a cap on memory and time: `python -m benchmarks.hostile_files`."""

import bz2
import gzip
import lzma
import os
import resource
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

from benchmarks.running import measure
from pipeline.errors import UserError
from tests.pipeline.readers.builders import read, saved
from tests.pipeline.readers.documents.builders import at, docx, pdf, run, tarred, zipped

MIB = 1 << 20
MEMORY, SECONDS = 3 << 30, 30
LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
MAIL = "From: a@a.example\nDate: today\n"


def deflated_twice(piece: bytes, times: int) -> bytes:
    """A PDF whose one page is a piece, repeated. A flush makes each piece pack to the same bytes."""
    packer = zlib.compressobj()
    first, each = (packer.compress(piece) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return pdf([zlib.compress(first + each * times)], filters="/FlateDecode/FlateDecode")


def nested(depth: int) -> bytes:
    content = b"Deep."
    for _ in range(depth):
        content = zipped({"a": content})
    return content


FILES: dict[str, Callable[[], bytes | str]] = {
    "8-GB.txt.bz2": lambda: bz2.compress(b"word " * MIB) * 1600,
    "8-GB.txt.xz": lambda: lzma.compress(b"word " * MIB, preset=0) * 1600,
    "8-GB.pdf.gz": lambda: gzip.compress(b"%PDF-1.4\n") + gzip.compress(bytes(8 * MIB)) * 1000,
    "4-GB-in-layers.zip": lambda: zipped(dict.fromkeys(map(str, range(200)), gzip.compress(bytes(20 * MIB)))),
    "100-deep.zip": lambda: nested(100),
    "a-million-members.tar.gz": lambda: gzip.compress(tarred({"a": b""})[:512] * 1000) * 1000,
    "laughs.docx": lambda: docx(run("&e12;"), f'<!DOCTYPE d [<!ENTITY e0 "ha">{LAUGHS}]>'),
    "deep.docx": lambda: docx("<p>" * 100_000 + "</p>" * 100_000),
    "tags-over-the-limit.docx": lambda: docx("<p/>" * 15_000_000),
    "tags-at-the-limit.docx": lambda: docx("<p/>" * 2_999_000),
    "8-GB-of-space.pdf": lambda: deflated_twice(b" " * MIB, 8000),
    "endless-words.pdf": lambda: deflated_twice(at(72, 72, "word").encode() * 10_000, 1000),
    "deep.html": lambda: "<div><b>" * 1_000_000 + "</i>" * 1_000_000,
    "open-comments.html": lambda: "<script><!--</script>" * 500_000,
    "deep.eml": lambda: MAIL + "Content-Type: message/rfc822\n\n" * 100_000,
    "deep.ipynb": lambda: '{"nbformat":' + "[" * MIB,
    "deep.tex": lambda: "{" * 100_000,
    "endless-macros.tex": lambda: r"\def\a{\b\b}\def\b{\a\a}\a",
    "open-groups.tex": lambda: r"\emph{\iffalse \verb|" * 5000,
    "deep.md": lambda: "> [*" * 250_000,
    "open-roles.rst": lambda: ":a:`b <" * 150_000,
    "endless-cue.srt": lambda: "1\n00:00:01,000 --> 00:00:02,000\n" + "word [ <a\n" * 200_000,
    "broken-words.txt": lambda: "abc-\n" * 200_000,
}


def read_under_the_cap(path: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    try:
        read(path)
        print("read")
    except UserError as error:
        print(str(error).removeprefix(os.path.realpath(path)).partition(". ")[0].strip()[-110:])


def main() -> None:
    os.environ.update(OPENBLAS_NUM_THREADS="1", PYTHONPATH=str(Path(__file__).parents[1]))
    this = [sys.executable, "-m", "benchmarks.hostile_files"]
    print("| File | KB | CPU s | Peak MB | Outcome |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or FILES:
            path = Path(scratch, name)
            measure([*this, "--write", name], Path(scratch))  # A child's peak memory is never less than its parent's.
            cost = measure([*this, "--read", name], Path(scratch))
            outcome = Path(scratch, "log").read_text().strip()
            print(f"| {name} | {path.stat().st_size >> 10:,} | {cost.cpu:.1f} | {cost.megabytes:.0f} | {outcome} |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", name]:
            saved(Path(), name, FILES[name]())
        case ["--read", name]:
            read_under_the_cap(name)
        case _:
            main()
