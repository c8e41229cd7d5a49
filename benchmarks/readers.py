"""Measure each reader on the same pages, beside its library alone: `python -m benchmarks.readers 'pages/*.wet.gz'`.

The pages are written again in every format. Speed is megabytes of page text per second of CPU time, the best of
two. With --runs, the whole command also runs on each format, to show the reader's share of it.
"""

import argparse
import csv
import gzip
import html
import io
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from backports import zstd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from warcio import ArchiveIterator

from pipeline.readers.segments import as_batches, read_segment
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers import builders
from tests.pipeline.readers.builders import Pages


def warc(pages: Pages) -> bytes:
    """Real pages hold far more markup than one paragraph a line, so this flatters the HTML reader."""
    bodies = ("".join(f"<p>{html.escape(line)}</p>\n" for line in text.split("\n")) for _, text in pages)
    return builders.members(
        [builders.response(url, body.encode()) for (url, _), body in zip(pages, bodies, strict=True)]
    )


def workbook(pages: Pages) -> bytes:
    """A cell holds at most 32,767 characters, so this file has less of the longest pages."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [("url", "text"), *pages]:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", cell).lstrip("=") for cell in row])
    book.save(stored := io.BytesIO())
    return stored.getvalue()


def with_warcio(path: Path) -> object:
    with path.open("rb") as file:
        return [record.content_stream().read() for record in ArchiveIterator(file)]


def with_json(path: Path) -> object:
    with OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def with_csv(path: Path) -> object:
    with OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines))


def with_openpyxl(path: Path) -> object:
    return list(openpyxl.load_workbook(path, read_only=True).worksheets[0].values)


class Input(NamedTuple):
    build: Callable[[Pages], bytes]
    library: str = ""
    alone: Callable[[Path], object] | None = None
    """Gives the same records as Python's values, with no checks, no HTML and no names."""


OPENERS: dict[str, Any] = {".gz": gzip.open, ".zst": zstd.open}
FILES = {
    "pages.wet.gz": Input(builders.wet, "warcio", with_warcio),
    "pages.wet": Input(builders.FORMATS["pages.wet"], "warcio", with_warcio),
    "pages.jsonl": Input(builders.json_lines, "json", with_json),
    "pages.jsonl.gz": Input(lambda pages: gzip.compress(builders.json_lines(pages), 1), "json", with_json),
    "pages.jsonl.zst": Input(lambda pages: zstd.compress(builders.json_lines(pages)), "json", with_json),
    "pages.csv": Input(builders.table, "csv", with_csv),
    "pages.parquet": Input(builders.parquet, "pyarrow", lambda path: pq.ParquetFile(path).read().to_pydict()),
    "pages.arrow": Input(
        lambda pages: builders.arrow_of([{"url": url, "text": text} for url, text in pages]),
        "pyarrow",
        lambda path: pa.ipc.open_stream(path).read_all().to_pydict(),
    ),
    "pages.xlsx": Input(workbook, "openpyxl", with_openpyxl),
    "textData-00000": Input(builders.sequence_file),
    "pages.warc.gz": Input(warc, "warcio", with_warcio),
}
ROW_FORMATS = ("pages.jsonl", "pages.csv", "pages.parquet", "pages.arrow")


def read(source: object) -> list[pa.RecordBatch]:
    segments, tally = resolve(Selection(str(source))).segments, Tally()
    return [batch for each in segments for batch in as_batches(read_segment(each, None, tally, False), tally)]


def seconds_of(work: Callable[[Path], object], source: Path) -> float:
    return min(timeit.repeat(lambda: work(source), timer=time.process_time, number=1, repeat=2))


def sentences(pages: Pages, count: int) -> Pages:
    found = (part for _, text in pages for part in re.split(r"(?<=[.!?])\s+|\n", text) if 30 < len(part) < 200)
    return [("", sentence) for sentence in islice(cycle(found), count)]


def run_seconds(source: Path) -> float:
    """The CPU time of the whole command, with an empty cache and one worker."""
    command = [sys.executable, "-m", "luigi", "--module", "pipeline", "PhraseRanking", "--local-scheduler"]
    with tempfile.TemporaryDirectory() as folder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run([*command, "--workers", "1", "--source", source], cwd=folder, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.returncode:
        sys.exit(run.stderr.decode())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="pages in any form that --source takes, on this machine")
    parser.add_argument("--runs", action="store_true", help="also run the whole command on each format")
    parser.add_argument("--short", type=int, metavar="N", help="time N rows of one sentence each instead")
    arguments = parser.parse_args()
    pages: Pages = [(row["url"], row["text"]) for batch in read(arguments.source) for row in batch.to_pylist()]
    pages = sentences(pages, arguments.short) if arguments.short else pages
    print(f"{len(pages):,} pages, {sum(len(text.encode()) for _, text in pages) / 1e6:.1f} MB, {os.uname().machine}\n")
    print("| Input | CPU s | MB/s | Its library alone, CPU s | Share of a run |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = {name: FILES[name] for name in (ROW_FORMATS if arguments.short else FILES)}
        for name, each in inputs.items():
            builders.saved(Path(scratch), name, each.build(pages))
        for number, (_, text) in enumerate(() if arguments.short else pages):
            builders.saved(Path(scratch), f"text files/{number:07}.txt", text)
        for source in sorted(Path(scratch).iterdir()):
            _, library, alone = inputs.get(source.name, (None, "", None))
            megabytes, seconds = sum(batch["text"].nbytes for batch in read(source)) / 1e6, seconds_of(read, source)
            peer = f"{seconds_of(alone, source):.2f} ({library})" if alone else ""
            share = f"{seconds / run_seconds(source):.0%}" if arguments.runs else ""
            print(f"| {source.name} | {seconds:.2f} | {megabytes / seconds:.0f} | {peer} | {share} |", flush=True)


if __name__ == "__main__":
    main()
