"""How well words that could be noun or verb are told apart, and how many of each end up inside a default phrase.

    python -m benchmarks.noun_verb DATA [--engines fast spacy nltk]

Settings were chosen on the sentences with even numbers, so the odd ones are the test.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from models.training.corpora import records
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import chunks_of, load_engine, spans
from nlp.names import uses
from nlp.tagging import penn


def readings(rows: list[dict], engine_name: str) -> np.ndarray:
    """Return two rows: whether each sentence's word is tagged as a verb, and whether it is inside a phrase."""
    texts, engine = Texts.of(row["text"] for row in rows), load_engine(engine_name)
    places = texts.offsets[:-1] + [len(row["text"][: row["start"]].encode()) for row in rows]
    found = np.zeros((2, len(rows)), np.bool_)
    for tagged in engine.tag(texts):
        own = np.flatnonzero((places >= tagged.starts[0]) & (places < tagged.ends[-1]))
        found[0, own] = penn.CLASS_OF[tagged.tags[tagged.starts.searchsorted(places[own], "right") - 1]] == penn.VERB
        starts, ends = spans(
            tagged, chunks_of(texts.data, tagged, engine, uses.capital_places(tagged), None, Counter())
        )
        found[1, own] = starts.searchsorted(places[own], "right") > ends.searchsorted(places[own], "right")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--engines", nargs="+", default=["fast", "spacy", "nltk"])
    options = parser.parse_args()
    rows = list(records(options.data / "phrases/noun-verb-dev.jsonl.gz"))
    for name, half in ("even", rows[::2]), ("odd", rows[1::2]):
        verb = np.array([row["verb"] for row in half])
        print(f"{len(half):,} {name} sentences. Calling every word a verb is right for {verb.mean():.1%}")
        for engine in options.engines:
            as_verb, inside = readings(half, engine)
            shares = f"{inside[verb].mean():.1%} of the verbs and {inside[~verb].mean():.1%} of the others"
            print(f"  {engine:6} right for {np.mean(as_verb == verb):.1%}. Inside a phrase are {shares}")


if __name__ == "__main__":
    main()
