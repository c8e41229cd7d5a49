"""Measure each reader on the same pages: `python benchmarks/readers.py 'pages/*.wet.gz'`.

The pages are written again in every format. Speed is megabytes of page text per second of CPU time, the best of
three. With --runs, the whole command also runs on each format, to show the reader's share of it.
"""

import argparse
import gzip
import html
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from backports import zstd

from pipeline.readers import read_pages
from pipeline.sources import Selection, resolve
from pipeline.tally import Tally
from tests.pipeline.readers import builders
from tests.pipeline.readers.builders import Pages


def warc(pages: Pages) -> bytes:
    """Real pages hold far more markup than one paragraph a line, so this flatters the HTML reader."""
    bodies = ("".join(f"<p>{html.escape(line)}</p>\n" for line in text.split("\n")) for _, text in pages)
    return builders.members(
        [builders.response(url, body.encode()) for (url, _), body in zip(pages, bodies, strict=True)]
    )


FILES: dict[str, Callable[[Pages], bytes]] = {
    "pages.wet.gz": builders.wet,
    "pages.wet": builders.FORMATS["pages.wet"],
    "pages.jsonl": builders.json_lines,
    "pages.jsonl.gz": lambda pages: gzip.compress(builders.json_lines(pages), 6),
    "pages.jsonl.zst": lambda pages: zstd.compress(builders.json_lines(pages)),
    "pages.csv": builders.table,
    "pages.csv.gz": lambda pages: gzip.compress(builders.table(pages), 6),
    "pages.parquet": builders.parquet,
    "textData-00000": builders.sequence_file,
    "pages.warc.gz": warc,
}


def read(source: str) -> list[tuple[str | None, bytes]]:
    segments = resolve(Selection(source)).segments
    return [page for segment in segments for page in read_pages(segment, None, Tally(), english_only=False)]


def reading_seconds(source: Path) -> float:
    started = time.process_time()
    read(str(source))
    return time.process_time() - started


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
    arguments = parser.parse_args()
    pages = [(url or "", text.decode()) for url, text in read(arguments.source)]
    megabytes = sum(len(text.encode()) for _, text in pages) / 1e6
    print(f"{len(pages):,} pages, {megabytes:.1f} MB of text, on {os.uname().machine}\n")
    print("| Input | CPU s | MB/s | Share of a run |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        sources = [builders.saved(Path(scratch), name, build(pages)) for name, build in FILES.items()]
        for number, (_, text) in enumerate(pages):
            builders.saved(Path(scratch), f"text files/{number:07}.txt", text)
        for source in [*sources, Path(scratch, "text files")]:
            seconds = min(reading_seconds(source) for _ in range(3))
            share = f"{seconds / run_seconds(source):.0%}" if arguments.runs else ""
            print(f"| {source.name} | {seconds:.2f} | {megabytes / seconds:.0f} | {share} |", flush=True)


if __name__ == "__main__":
    main()
