"""Phrase F1 beside spaCy and NLTK: exact character spans, against the same pattern over tags that people assigned.

python -m benchmarks.phrases DATA [--sets ewt-dev] [--engines fast]
"""

import argparse
from collections import Counter
from pathlib import Path

from models.training.corpora import records
from nlp.arrays.texts import Texts
from nlp.chunking.grammar import DEFAULT
from nlp.chunking.phrases import find, load_engine


def phrase_f1(engine: str, path: Path) -> float:
    sentences = list(records(path))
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
    options = parser.parse_args()
    for engine in options.engines:
        scores = (phrase_f1(engine, options.data / f"phrases/{name}.spans.jsonl.gz") for name in options.sets)
        print(
            f"{engine:6}", *(f"{name} {score:.2f}" for name, score in zip(options.sets, scores, strict=True)), sep="   "
        )


if __name__ == "__main__":
    main()
