"""Train the ranker's two networks, on the words that `ranker_words` gathered.

python -m models.training.ranker DATA WORK models/ranker.npz
"""

import argparse
import re
from collections.abc import Callable, Iterator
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
PRINTED_PAGE = 2500
"""In characters."""
OWN_TEXTS = {
    "web-pages": "boilerplate/wcxb-dev.jsonl.gz",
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
"""With OWN_TEXTS, the texts of our own labels that may be trained on. The other lists teach only how a term reads."""


def examples(data: Path) -> Iterator[Examples]:
    for terms in sorted(data.glob("terms/*.terms.txt")):
        if (name := terms.name.partition(".")[0]).startswith(TERM_CORPORA):
            labels, cuts = dict.fromkeys(MOST_ROWS, term_list(terms)), _cuts(terms.with_name(f"{name}.jsonl.gz"))
            for pages in cuts:
                yield from (each._replace(cuts=len(cuts)) for each in in_corpus(name, pages, labels, MOST_ROWS))
    oanc = list(records(data / "text/oanc.jsonl.gz"))
    sources: dict[str, Any] = {name: data / path for name, path in OWN_TEXTS.items()}
    sources |= {name: [page["text"] for page in oanc if page["id"].startswith(part)] for name, part in IN_OANC.items()}
    for name, of_kind in own_labels().items():
        if name in sources:
            found = in_corpus(name, sources[name], {kind: _in_any_case(each) for kind, each in of_kind.items()}, {})
        else:
            found = (without_corpus(name, kind, each) for kind, each in of_kind.items())
        yield from (each._replace(is_own=True) for each in found)


def _cuts(corpus: Path) -> list[list[str]]:
    """Return a corpus's pages and, if those are long, its text as the pages of a PDF and as one file."""
    pages = [page["text"] for page in records(corpus)]
    whole = "\n".join(pages)
    printed = re.findall(rf"(?s).{{1,{PRINTED_PAGE}}}[^\n]*", whole)
    return [pages, printed, [whole]] if len(printed) > len(pages) else [pages]


def _in_any_case(labels: dict[str, bool]) -> Callable[[str], bool | None]:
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
