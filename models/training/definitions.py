"""Train `models/definitions.npz`: `python -m models.training.definitions DATA`."""

import argparse
import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy import optimize, sparse

from models.training.corpora import records
from nlp import noun_phrases
from nlp.arrays.texts import Texts
from nlp.definitions import cues
from nlp.definitions.choosing import SEQUEL_COST, Model
from nlp.definitions.mentions import Terms
from nlp.definitions.shortlist import Sentences, compared
from nlp.definitions.symbols import tokens_of

BOOKS = {"anatomy": 0.5, "business": 1, "economics": 1, "philosophy": 1, "statistics": 1}
"""The weight of each book's glossary. The first is longer than the others together."""
UNLISTED, UNLISTED_FOR_TREES = 0.2, 0.05
"""The weight of a book's phrase that is in neither its glossary nor its index. Some are defined all the same."""
CONSTANT, DECAY, FEWEST, MOST_UNDEFINED = 3, 8, 5, 30
ROUNDS, DEPTH = 400, 6
TREES = {
    "objective": "cross_entropy",
    "learning_rate": 0.05,
    "max_depth": DEPTH,
    "min_data_in_leaf": 40,
    "extra_trees": True,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
    "max_bin": 31,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}
KEPT_RIGHT = 0.75
"""The threshold is the highest that keeps this share of the right answers, on books that the trees did not see."""


def pages_of(data: Path, name: str) -> list[dict]:
    return list(records(data / f"{name}.jsonl.gz"))


@cache
def long_words(text: str) -> set[str]:
    return set(re.findall("[a-z]{4,}", text.lower()))


def glossary_of(pages: list[dict]) -> dict[str, list[set[str]]]:
    """Return the words of each term's entries, the term's own aside."""
    glossary = defaultdict(list)
    for term, entry in (pair for page in pages for pair in page.get("pairs", [])):
        if (head := re.sub(r"\s*\(.*?\)", "", term).strip().lower()) and (
            words := long_words(entry) - long_words(term)
        ):
            glossary[head].append(words)
    return dict(glossary)


def is_right(sentence: str, entries: list[set[str]]) -> bool:
    return any(2 * len(words & long_words(sentence)) >= len(words) for words in entries)


def closeness(sentence: str, entries: list[set[str]]) -> float:
    """Return what the models learn: 0 to 1, by the share of an entry's stems that a sentence has."""
    stems = {word[:5] for word in long_words(sentence)}
    share = max((np.mean([word[:5] in stems for word in words]) for words in entries), default=0)
    return min(max((share - 0.25) / 0.5, 0), 1)


def ordinary_phrases(texts: list[str], listed: set[str]) -> list[str]:
    """Return some frequent phrases, and some of several words that are as rare as a glossary's terms."""
    counts = Counter(phrase.key for phrases in noun_phrases(texts) for phrase in phrases)
    others = [key for key, count in counts.most_common() if count >= 3 and not {key, f"{key}s"} & listed]
    longer = [key for key in others if " " in key]
    return sorted({*others[:900:4], *random.Random(0).sample(longer, min(350, len(longer)))})


class Book:
    """The mentions of a book's glossary terms, and of some other phrases, for which no sentence is right."""

    def __init__(self, data: Path, name: str) -> None:
        pages, self.weight = pages_of(data, f"terms/openstax-{name}"), BOOKS[name]
        listed = set((data / f"terms/openstax-{name}.terms.txt").read_text(encoding="utf-8").lower().splitlines())
        glossary, strings = glossary_of(pages), [page["text"] for page in pages]
        terms, texts = [*glossary, *ordinary_phrases(strings, listed | set(glossary))], Texts.of(strings)
        mentions = Terms([[term] for term in terms]).find(texts)
        self.entries, self.uses = [glossary.get(term, []) for term in terms], np.bincount(mentions.term).tolist()
        self.sentences = Sentences(texts, tokens_of(texts), mentions)
        self.terms = self.sentences.places.term
        self.closeness = np.zeros(len(self.terms))
        for row in np.flatnonzero(self.terms < len(glossary)):
            self.closeness[row] = closeness(self.sentences.definition(row), self.entries[self.terms[row]])
        is_early = np.arange(len(self.terms)) - self.terms.searchsorted(self.terms) < MOST_UNDEFINED
        self.taught = np.isin(self.terms, self.terms[self.closeness > 0]) | (is_early & (self.terms >= len(glossary)))
        """The mentions that the linear model learns from."""


class Offers(NamedTuple):
    """A row for each offer of a book's shortlists."""

    features: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    term: np.ndarray
    has_sequel: np.ndarray
    right: np.ndarray


@cache
def linear(books: tuple[Book, ...]) -> np.ndarray:
    """Maximise the likelihood of a close answer, under a softmax over a term's sentences and "none"."""
    cells = np.concatenate([book.sentences.features.T[book.taught] for book in books])
    is_common = np.bincount(cells.ravel(), minlength=1 << cues.BITS) >= FEWEST
    firsts = np.arange(len(cells) + 1) * cells.shape[1]
    matrix = sparse.csr_array((np.ones(cells.size), cells.ravel(), firsts), (len(cells), len(is_common)))[:, is_common]
    offsets = np.cumsum([0, *(len(book.entries) for book in books[:-1])])
    owner = np.concatenate([book.terms[book.taught] + offset for book, offset in zip(books, offsets, strict=True)])
    right = np.concatenate([book.closeness[book.taught] for book in books]) ** 2
    weight = np.array([book.weight if own else UNLISTED for book in books for own in book.entries])[: owner[-1] + 1]
    undefined = np.bincount(owner, right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(matrix @ weights - CONSTANT, -30, 30))
        total, good = np.bincount(owner, odds) + 1, np.bincount(owner, odds * right) + undefined
        slopes = weight[owner] * odds * (1 / total[owner] - right / good[owner])
        return weight @ np.log(total / good) + DECAY / 2 * weights @ weights, slopes @ matrix + DECAY * weights

    found, start = np.zeros(len(is_common), np.float16), np.zeros(matrix.shape[1])
    found[is_common] = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x
    return found


def offers_of(book: Book, weights: np.ndarray) -> Offers:
    rows = []
    for term, own in book.sentences.shortlists(weights, str, {}).items():
        entries = book.entries[term]
        for offer, features in zip(*compared(own, book.uses[term]), strict=True):
            if offer.candidate.is_whole:
                right, weight = is_right(offer.text, entries), book.weight if entries else UNLISTED_FOR_TREES
                label = (2 * closeness(offer.text, entries) + right) / 3
                rows.append((features, label, weight, term, offer.has_sequel, right))
    return Offers(*map(np.array, zip(*rows, strict=True)))


def trees(taught: list[Offers]) -> lightgbm.Booster:
    rows = Offers(*map(np.concatenate, zip(*taught, strict=True)))
    return lightgbm.train(TREES, lightgbm.Dataset(rows.features, rows.label, weight=rows.weight), ROUNDS)


def threshold(taught: list[Offers]) -> float:
    right_chances, weights = [], []
    for own in taught:
        chances = trees([other for other in taught if other is not own]).predict(own.features)
        order = np.lexsort((SEQUEL_COST * own.has_sequel - chances, own.term))
        best = order[np.unique(own.term[order], return_index=True)[1]]
        right_chances += chances[best[own.right[best]]].tolist()
        weights += own.weight[best[own.right[best]]].tolist()
    return np.quantile(right_chances, 1 - KEPT_RIGHT, method="inverted_cdf", weights=weights)


def as_arrays(booster: lightgbm.Booster) -> dict[str, np.ndarray]:
    """Return the trees as `nlp.definitions.choosing.chances` reads them."""
    nodes = []

    def add(node: dict) -> int:
        """Add a node after its children, and return its number."""
        if "leaf_value" in node:
            nodes.append((0, 0, [len(nodes)] * 2, node["leaf_value"]))
        else:
            children = [add(node["left_child"]), add(node["right_child"])]
            nodes.append((node["split_feature"], node["threshold"], children, 0))
        return len(nodes) - 1

    roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    kinds = {"feature": np.uint8, "threshold": np.float32, "children": np.int32, "value": np.float16}
    columns = zip(kinds.items(), zip(*nodes, strict=True), strict=True)
    arrays = {name: np.array(column, kind) for (name, kind), column in columns}
    return arrays | {"roots": np.array(roots, np.int32), "depth": np.array(DEPTH)}


def fit(books: tuple[Book, ...]) -> Model:
    """The trees learn from each book's scores by a linear model that did not see it, as they will meet them in use."""
    taught = [offers_of(book, linear(tuple(other for other in books if other is not book))) for book in books]
    return as_arrays(trees(taught)) | {"linear": linear(books), "least": np.array(threshold(taught))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    model = fit(tuple(Book(data, name) for name in BOOKS))
    np.savez_compressed(Path(__file__).parent.parent / "definitions.npz", **model)


if __name__ == "__main__":
    main()
