"""Tagger F1 beside spaCy and NLTK: the spans of a bare pattern, against that pattern over tags that people assigned.

python -m benchmarks.phrases DATA [--sets ewt-dev] [--engines fast] [--hasty]
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from typing import Any

from models.training.corpora import records
from nlp.arrays.texts import Texts
from nlp.chunking.grammar import DEFAULT
from nlp.chunking.phrases import find, load_engine


def typed_in_haste(sentence: dict[str, Any]) -> dict[str, Any]:
    """Return a sentence in lower case, with no last full stop and no apostrophe but that of a possessive."""
    text = sentence["text"]
    apostrophes = r"(?i)['’](?=(?:t|re|ve|ll|d|m)\b)|(?:(?<=\bit)|(?<=that)|(?<=here)|(?<=what)|(?<=he))['’](?=s\b)"
    gone = [match.start() for match in re.finditer(apostrophes, text)]
    spans = [[at - sum(place < at for place in gone) for at in span] for span in sentence["spans"]]
    return {"text": re.sub(apostrophes, "", text).lower().removesuffix("."), "spans": spans}


def tagger_f1(engine: str, path: Path, hasty: bool) -> float:
    sentences = [typed_in_haste(sentence) if hasty else sentence for sentence in records(path)]
    gold = {
        (number, *(len(sentence["text"][:at].encode()) for at in span))
        for number, sentence in enumerate(sentences)
        for span in sentence["spans"]
    }
    pieces = find(Texts.of(sentence["text"] for sentence in sentences), load_engine(engine), DEFAULT, Counter())
    found = {row for piece in pieces for row in zip(piece.text, piece.start, piece.end, strict=True)}
    return 200 * len(gold & found) / (len(gold) + len(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["ewt-test", "gum-dev"])
    parser.add_argument("--engines", nargs="+", default=["fast", "spacy", "nltk"])
    parser.add_argument("--hasty", action="store_true", help="retype the text in lower case, without apostrophes")
    options = parser.parse_args()
    for engine in options.engines:
        scores = (
            tagger_f1(engine, options.data / f"phrases/{name}.spans.jsonl.gz", options.hasty) for name in options.sets
        )
        print(
            f"{engine:6}", *(f"{name} {score:.2f}" for name, score in zip(options.sets, scores, strict=True)), sep="   "
        )


if __name__ == "__main__":
    main()
