"""Score and time the language filter beside langdetect: `python -m benchmarks.language DATA`."""

import argparse
import re
import time
from collections.abc import Callable
from pathlib import Path

import langdetect
import numpy as np
from numpy.typing import NDArray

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
    pages = list(corpora.wet_pages(data.glob("bench/*.gz")))
    return Texts.of(page.text.decode(errors="replace") for page in pages), [page.language for page in pages]


def short_texts(data: Path) -> dict[str, list[str]]:
    """Return sentences and tweets, each of which stands for a row."""
    reviews = (record["text"] for record in corpora.records(data / "reviews/skytrax-lounge.jsonl.gz"))
    found = {"sentences of lounge reviews": [part for text in reviews for part in re.split(r"(?<=[.!?])\s+", text)]}
    for part in "train", "dev", "test":
        treebank = "\n".join(corpora.lines_of(data / f"phrases/en_ewt-ud-{part}.conllu.gz"))
        found[f"review sentences of EWT {part}"] = re.findall(
            r"sent_id = reviews.*\n(?:#.*\n)*?# text = (.*)", treebank
        )
    found["tweets (BTC), some of them foreign"] = [
        record["text"] for record in corpora.records(data / "names/btc-train.jsonl.gz")
    ]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--fast", action="store_true", help="leave out langdetect, which takes a minute")
    arguments = parser.parse_args()
    data = arguments.data
    detectors = {"--detector fast": judge} if arguments.fast else DETECTORS

    print("Short rows that --detector fast calls foreign")
    for name, texts in short_texts(data).items():
        print(f"  {(judge(Texts.of(texts)) == Verdict.OTHER).mean():6.2%} of {len(texts):6,}  {name}")

    records = list(corpora.records(data / "language/paragraphs.jsonl.gz"))
    paragraphs = Texts.of(record["text"] for record in records)
    english = np.array([record["language"] == "en" for record in records])
    print(f"Paragraphs: kept of {english.sum()} English, let in of {(~english).sum():,} others")
    for name, detector in detectors.items():
        kept = detector(paragraphs) == Verdict.ENGLISH
        print(f"  {kept[english].sum():3}  {kept[~english].sum():3}  {name}")

    pages, headers = crawled_pages(data)
    labelled = np.array([bool(header) for header in headers])
    headed_english = np.array([header.startswith("eng") for header in headers])
    print(f"{pages.size:,} pages: agreement with the header ({labelled.sum():,} have one), with langdetect; CPU s")
    oracle = None
    for name, detector in detectors.items():
        began = time.process_time()
        kept = detector(pages) == Verdict.ENGLISH
        seconds = time.process_time() - began
        oracle = kept if oracle is None else oracle
        print(
            f"  {(kept == headed_english)[labelled].mean():.1%}  {(kept == oracle).mean():6.1%}  {seconds:6.3f}  {name}"
        )


if __name__ == "__main__":
    main()
