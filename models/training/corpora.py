"""Read the public corpora of the training and the benchmarks. `models/README.md` says where each comes from."""

import gzip
import io
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from warcio import ArchiveIterator, WARCWriter

ROUGH_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{3}[.!?])\s+(?=[A-Z])")
SPACE_ADDED_BY_TOKENIZER = re.compile(r" (?=[,.;:!?)%]|n't\b|'(?:s|m|d|ll|re|ve)\b)|(?<=[($]) |(?<=\w-) ")
LONGEST_SENTENCE = 400
LANGUAGE_HEADER = "WARC-Identified-Content-Language"


class Page(NamedTuple):
    url: str
    language: str
    """As Common Crawl labels it, or empty."""
    text: bytes


def records(*paths: Path) -> Iterator[dict[str, Any]]:
    """Yield the objects of gzipped JSON Lines files, in order of their paths."""
    for path in sorted(paths):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def lines_of(path: Path) -> list[str]:
    """Return the lines of a text file, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [line.removesuffix("\n") for line in lines]


def wet_pages(paths: Iterable[Path]) -> Iterator[Page]:
    for path in sorted(paths):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "conversion":
                    headers = record.rec_headers
                    yield Page(headers["WARC-Target-URI"], headers.get(LANGUAGE_HEADER, ""), record.raw_stream.read())


def write_wet(path: Path, pages: Iterable[tuple[str, str, bytes]]) -> None:
    """Write pages as Common Crawl does, each packed by itself and with a checksum."""
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for url, language, text in pages:
            headers = {"Content-Type": "text/plain"} | ({LANGUAGE_HEADER: language} if language else {})
            body = io.BytesIO(text)
            writer.write_record(writer.create_warc_record(url, "conversion", body, len(text), "text/plain", headers))


def web_prose(data: Path) -> Iterator[str]:
    """Yield the main text of web pages."""
    yield from (page["main_content"] for page in records(data / "boilerplate/wcxb-dev.jsonl.gz"))
    for name in ("c4-sample", "dolma-sample"):
        yield from (page["text"] for page in records(data / f"text/{name}.jsonl.gz"))


def edited_prose(data: Path) -> Iterator[str]:
    """Yield OANC and MASC documents. Two in three biomedical papers are left out, or they would be half the text."""
    for number, document in enumerate(records(data / "text/oanc.jsonl.gz")):
        if "biomed" not in document["id"] or number % 3 == 0:
            yield document["text"]
    for document in records(data / "phrases/masc-tagged.jsonl.gz"):
        yield SPACE_ADDED_BY_TOKENIZER.sub("", re.sub(r"_[^_\s]+(?=\s|$)", "", document["tagged"]))


def unlabelled_sentences(data: Path) -> list[str]:
    """Return the distinct sentences that the teachers tag, in a fixed random order."""
    whole_pages = (page["text"] for page in records(data / "boilerplate/wcxb-dev.jsonl.gz"))
    sentences = {
        " ".join(sentence.split())
        for texts in (web_prose(data), edited_prose(data), whole_pages)
        for text in texts
        for line in text.split("\n")
        for sentence in ROUGH_SENTENCE_END.split(line)
    }
    usable = sorted(text for text in sentences if len(text) <= LONGEST_SENTENCE and text.count(" ") >= 2)
    random.Random(0).shuffle(usable)
    return usable


def textbook_sentences(data: Path) -> list[str]:
    lines = (line for page in records(*data.glob("terms/openstax-*.jsonl.gz")) for line in page["text"].split("\n"))
    return sorted({" ".join(sentence.split()) for line in lines for sentence in ROUGH_SENTENCE_END.split(line)} - {""})


def hasty_sentences(data: Path) -> list[str]:
    """Return the distinct sentences of reviews and tweets."""
    names = "reviews/skytrax-lounge", "names/wnut17-train", "names/btc-train"
    texts = (
        SPACE_ADDED_BY_TOKENIZER.sub("", row["text"]) for name in names for row in records(data / f"{name}.jsonl.gz")
    )
    return sorted({" ".join(sentence.split()) for text in texts for sentence in ROUGH_SENTENCE_END.split(text)} - {""})


def treebank(path: Path) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
    """Return each sentence of a CoNLL-U file with its tokens as (start, end, Penn tag)."""
    return treebank_sentences("\n".join(lines_of(path)))


def treebank_sentences(conllu: str) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
    for block in conllu.strip().split("\n\n"):
        text = block.split("# text = ", 1)[1].split("\n", 1)[0]
        tokens, end = [], 0
        for fields in (line.split("\t") for line in block.split("\n")):
            if fields[0].isdigit() and (start := text.find(fields[1], end)) >= 0:
                end = start + len(fields[1])
                tokens.append((start, end, fields[4]))
        yield text, tokens
