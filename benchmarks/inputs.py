"""Make the inputs on which the data path is measured. Each is made once, in a folder that is kept."""

import gzip
import io
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from isal import igzip
from warcio import ArchiveIterator

from benchmarks.mixes import HEADER, remix

Page = tuple[str, str, bytes]
"""An address, a language and a text."""


def rows_of(files: Iterable[Path]) -> Iterator[dict[str, str]]:
    for path in sorted(files):
        with gzip.open(path) as file:
            yield from map(json.loads, file)


def _crawled(data: Path) -> list[Page]:
    return [
        (record.rec_headers["WARC-Target-URI"], record.rec_headers.get(HEADER, ""), record.content_stream().read())
        for path in sorted((data / "bench").glob("*.gz"))
        for record in ArchiveIterator(io.BytesIO(path.read_bytes()))
        if record.rec_type == "conversion"
    ]


def _write_wet(path: Path, pages: Iterable[Page]) -> None:
    with path.open("wb") as file:
        for url, language, text in pages:
            header = f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {url}\r\n{HEADER}: {language}\r\n"
            record = f"{header}Content-Type: text/plain\r\nContent-Length: {len(text)}\r\n\r\n".encode() + text
            file.write(gzip.compress(record + b"\r\n\r\n", 6, mtime=0))


def english(data: Path, path: Path) -> None:
    """The English pages of the timing set."""
    _write_wet(path, (page for page in _crawled(data) if page[1].startswith("eng")))


def mix(data: Path, path: Path) -> None:
    """The timing set, with a crawl's share of other languages."""
    _write_wet(path, remix(_crawled(data)))


def news(data: Path, path: Path) -> None:
    _write_wet(path, ((row["url"], "eng", row["text"].encode()) for row in rows_of((data / "news").glob("*.gz"))))


def short_rows(data: Path, path: Path, count: int = 1_000_000) -> None:
    """Each row is a short sentence of the reviews or the news, with an id."""
    texts = (row["text"] for row in rows_of([*(data / "reviews").glob("*.gz"), *(data / "news").glob("*.gz")]))
    sentences = [found for text in texts for found in re.findall(r"(?:^|(?<=\. ))[A-Z][^.\n]{20,120}\.", text)]
    with igzip.open(path, "wt", compresslevel=1) as file:
        for number, text in enumerate(random.Random(0).choices(sentences, k=count)):
            file.write(json.dumps({"id": f"r{number}", "text": text}) + "\n")


def one_phrase(_: Path, path: Path, count: int = 4_000_000) -> None:
    """Every row has the phrase, in a sentence of its own, and is from a site of its own."""
    words = [
        *("weak", "poor", "short", "good", "great", "fine", "long", "bad", "low", "fair", "awful", "strong"),
        *("odd", "new", "old", "dull", "sad", "slow", "quick", "small", "large", "nice", "rare", "plain"),
    ]
    draw = random.Random(0)
    with igzip.open(path, "wt", compresslevel=1) as file:
        for number in range(count):
            text = "The battery life is {}, {}, {}, {} and {}.".format(*draw.choices(words, k=5))
            file.write(f'{{"url": "https://site{number}.example/", "text": "{text}"}}\n')


def made(name: str, data: Path, work: Path) -> Path:
    """Return the file that one of the functions here makes."""
    path = work / (f"{name}.jsonl.gz" if name in ("short_rows", "one_phrase") else f"{name}.warc.wet.gz")
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        globals()[name](data, work / "draft")
        (work / "draft").rename(path)
    return path
