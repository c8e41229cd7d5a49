"""Fit the weights of `nlp/ranking/keyphrases.py`, and print them: `python -m models.training.keyphrases DATA`."""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from nltk.stem import PorterStemmer
from numpy.typing import NDArray

from models.training.corpora import lines_of, records
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for, find
from nlp.ranking.keyphrases import Candidates, candidates

LABELS = Path(__file__).with_name("keyphrase_labels")
"""A file for each corpus. A line has a page's id or address, a space, and its keyphrases with semicolons between."""
CORPORA = "text/c4-sample", "text/dolma-sample", "boilerplate/wcxb-dev", "acronyms/ab3p", "reviews/skytrax-lounge"
PENALTY, NEWTON_STEPS = 3.0, 10
_stem = cache(PorterStemmer().stem)


def stems(phrase: str) -> str:
    return " ".join(map(_stem, re.findall(r"[^\W_]+", phrase.lower())))


def labelled(data: Path, corpus: str) -> Iterator[dict[str, Any]]:
    """Yield the `text` and `keyphrases` of the pages of a corpus that we labelled."""
    labels = dict(line.split(" ", 1) for line in lines_of(LABELS / f"{Path(corpus).name}.txt"))
    for page in records(data / f"{corpus}.jsonl.gz"):
        if listed := labels.get(page.get("id") or page["url"]):
            yield {"text": page.get("main_content", page["text"]), "keyphrases": listed.split("; ")}


def candidates_of(texts: list[str]) -> tuple[Candidates, list[str]]:
    """Return the candidates of some texts, and how each is spelled."""
    with engine_for() as engine:
        found = find(Texts.of(texts), engine, None, Counter())
    keys = [key for each in found for key in each.key.strings()]
    spellings = [spelling for each in found for spelling in each.spelling.strings()]
    page, flags = np.concatenate([each.text for each in found]), np.concatenate([each.flags for each in found])
    _, firsts, numbers = np.unique(spellings, return_index=True, return_inverse=True)
    described = candidates(page, firsts.take(numbers), flags, Texts.of(keys), Texts.of(spellings))
    return described, [spellings[row] for row in described.spelling]


def fit(features: NDArray[np.float64], is_key: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the weights of a logistic regression with an L2 penalty."""
    weights = np.zeros(features.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * chance * (1 - chance) @ features + PENALTY * np.eye(len(weights))
        weights += np.linalg.solve(curvature, features.T @ (is_key - chance) - PENALTY * weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    pages = [page for corpus in CORPORA for page in labelled(data, corpus)]
    found, spellings = candidates_of([page["text"] for page in pages])
    wanted = {(number, stems(phrase)) for number, page in enumerate(pages) for phrase in page["keyphrases"]}
    is_key = np.array([pair in wanted for pair in zip(found.page.tolist(), map(stems, spellings), strict=True)])
    weights = fit(np.column_stack(list(found.features.values())), is_key)
    for name, weight in zip(found.features, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
