"""Score and time the language filter beside langdetect: `python -m benchmarks.language DATA`."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import langdetect
import numpy as np
from numpy.typing import NDArray
from warcio import ArchiveIterator

from models.training import corpora
from nlp.arrays.texts import Texts
from nlp.language.detection import Verdict, judge, judge_with_langdetect


def plain_langdetect(texts: Texts) -> NDArray[np.uint8]:
    """Call langdetect as its README does, on the whole text."""
    langdetect.DetectorFactory.seed = 0

    def verdict(text: str) -> Verdict:
        try:
            return Verdict.ENGLISH if langdetect.detect(text) == "en" else Verdict.OTHER
        except langdetect.LangDetectException:
            return Verdict.UNDETERMINED

    return np.array([verdict(text) for text in texts.strings()], np.uint8)


DETECTORS: dict[str, Callable[[Texts], NDArray[np.uint8]]] = {
    "langdetect, whole text": plain_langdetect,
    "--detector langdetect": judge_with_langdetect,
    "--detector fast": judge,
}


def crawled_pages(data: Path) -> tuple[Texts, list[str]]:
    """Return the pages of the timing files, and the language header of each."""
    texts, headers = [], []
    for path in sorted(data.glob("bench/*.gz")):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "conversion":
                    headers.append(record.rec_headers.get_header("WARC-Identified-Content-Language", ""))
                    texts.append(record.content_stream().read().decode(errors="replace"))
    return Texts.of(texts), headers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data

    records = list(corpora.records(data / "language/paragraphs.jsonl.gz"))
    paragraphs = Texts.of(record["text"] for record in records)
    english = np.array([record["language"] == "en" for record in records])
    print(f"Paragraphs: kept of {english.sum()} English, let in of {(~english).sum():,} others")
    for name, detector in DETECTORS.items():
        kept = detector(paragraphs) == Verdict.ENGLISH
        print(f"  {kept[english].sum():3}  {kept[~english].sum():3}  {name}")

    pages, headers = crawled_pages(data)
    labelled = np.array([bool(header) for header in headers])
    headed_english = np.array([header.startswith("eng") for header in headers])
    print(f"{pages.size:,} pages: agreement with the header ({labelled.sum():,} have one), with langdetect; CPU s")
    oracle = None
    for name, detector in DETECTORS.items():
        began = time.process_time()
        kept = detector(pages) == Verdict.ENGLISH
        seconds = time.process_time() - began
        oracle = kept if oracle is None else oracle
        print(
            f"  {(kept == headed_english)[labelled].mean():.1%}  {(kept == oracle).mean():6.1%}  {seconds:6.3f}  {name}"
        )


if __name__ == "__main__":
    main()
