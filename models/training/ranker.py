"""Train the ranker's two networks, on the words that `ranker_words` gathered.

python -m models.training.ranker DATA WORK models/ranker.npz
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from models.training.corpora import records
from models.training.ranker_examples import Examples, in_corpus, own_labels, term_list, without_corpus
from models.training.ranker_network import fit, word_inputs
from nlp.ranking.words import words

TERM_CORPORA = "craft", "genia", "openstax"
"""How the names of the corpora that may be trained on start. The others are only scored."""
MOST_ROWS = {"phrase": 2500, "noun": 400}
OWN_TEXTS = {
    "web-pages": "bench",
    "news": "news/allsides-2013.jsonl.gz",
    "reviews": "reviews/skytrax-lounge.jsonl.gz",
    "tweets": "names/btc-train.jsonl.gz",
    "web-prose": "text/c4-sample.jsonl.gz",
}
IN_OANC = {
    "government": "technical/government",
    "inquiry": "technical/911report",
    "medicine": "technical/plos",
    "essays": "written_2/non-fiction",
    "travel": "written_2/travel_guides",
}
"""With OWN_TEXTS, what our own labels were made from. The other lists teach only how a term reads."""


def examples(data: Path) -> Iterator[Examples]:
    for terms in sorted(data.glob("terms/*.terms.txt")):
        if (name := terms.name.partition(".")[0]).startswith(TERM_CORPORA):
            labels = dict.fromkeys(MOST_ROWS, term_list(terms))
            yield from in_corpus(name, terms.with_name(f"{name}.jsonl.gz"), labels, MOST_ROWS)
    oanc = list(records(data / "text/oanc.jsonl.gz"))
    sources: dict[str, Any] = {name: data / path for name, path in OWN_TEXTS.items()}
    sources |= {name: [page["text"] for page in oanc if page["id"].startswith(part)] for name, part in IN_OANC.items()}
    for name, of_kind in own_labels().items():
        if name in sources:
            found = in_corpus(name, sources[name], {kind: _in_any_case(each) for kind, each in of_kind.items()}, {})
        else:
            found = (without_corpus(name, kind, each) for kind, each in of_kind.items())
        yield from (each._replace(is_own=True) for each in found)


def _in_any_case(labels: dict[str, bool]) -> Any:
    lower = {phrase.lower(): label for phrase, label in labels.items()}
    return lambda phrase: lower.get(phrase.lower())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    networks = fit(list(examples(options.data)), word_inputs(np.load(options.work / "traits.npy")))
    np.savez(options.model, **{**words().model, **networks})


if __name__ == "__main__":
    main()
