"""Train `models/definitions.npz`: `python -m models.training.definitions DATA`."""

import argparse
import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from models.training.corpora import records
from nlp import noun_phrases
from nlp.arrays.texts import Texts
from nlp.definitions.choosing import uses_feature
from nlp.definitions.mentions import Terms
from nlp.definitions.sentences import candidates
from nlp.definitions.symbols import tokens_of

BOOKS = {"anatomy": 0.5, "business": 1, "economics": 1, "philosophy": 1, "statistics": 1}
"""The weight of each book's glossary. The first is longer than the others together."""
UNLISTED = 0.2
"""The weight of a book's phrase that is in neither its glossary nor its index. Some are defined all the same."""
UNDEFINED = {"reviews/skytrax-lounge": (10, 2), "text/c4-sample": (1, 1), "terms/craft": (1, 2)}
"""Texts that are taken to define nothing: the weight of each one's phrases, and the step between the pages used."""
CONSTANT, DECAY, FEWEST = 3, 12, 5


class Choice(NamedTuple):
    """A term's candidates, and which of them are right. If none is, the answer is to have no definition."""

    weight: float
    features: list[list[str]]
    right: list[bool]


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


def ordinary_phrases(texts: list[str], listed: set[str]) -> list[str]:
    """Return some frequent phrases, and some of several words that are as rare as a glossary's terms."""
    counts = Counter(phrase.key for phrases in noun_phrases(texts) for phrase in phrases)
    others = [key for key, count in counts.most_common() if count >= 3 and not {key, f"{key}s"} & listed]
    longer = [key for key in others if " " in key]
    return sorted({*others[:900:4], *random.Random(0).sample(longer, min(350, len(longer)))})


def choices(pages: list[dict], listed: set[str], weight: float, unlisted_weight: float) -> list[Choice]:
    glossary, strings = glossary_of(pages), [page["text"] for page in pages]
    terms, texts = [*glossary, *ordinary_phrases(strings, listed | set(glossary))], Texts.of(strings)
    mentions = Terms([[term] for term in terms]).find(texts)
    uses = np.bincount(mentions.term).tolist()
    found = [Choice(weight if term in glossary else unlisted_weight, [], []) for term in terms]
    for each in candidates(texts, tokens_of(texts), mentions):
        sentence = texts.data[each.start : each.end].tobytes().decode()
        found[each.term].features.append([*each.features, uses_feature(each.strength, uses[each.term])])
        found[each.term].right.append(is_right(sentence, glossary.get(terms[each.term], [])))
    return [
        each for term, each in zip(terms, found, strict=True) if each.right and any(each.right) == (term in glossary)
    ]


def examples(data: Path) -> dict[str, list[Choice]]:
    found = {}
    for book, weight in BOOKS.items():
        listed = set((data / f"terms/openstax-{book}.terms.txt").read_text(encoding="utf-8").lower().splitlines())
        found[book] = choices(pages_of(data, f"terms/openstax-{book}"), listed, weight, UNLISTED)
    for name, (weight, step) in UNDEFINED.items():
        found[name] = choices(pages_of(data, name)[::step], set(), 0, weight)
    return found


def fit(taught: list[Choice]) -> dict[str, float]:
    """Maximise the likelihood of a right answer, under a softmax over a term's candidates and "none"."""
    rows = [features for choice in taught for features in choice.features]
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count >= FEWEST)
    numbers = {name: number for number, name in enumerate(names)}
    cells = np.array([(row, numbers[name]) for row, own in enumerate(rows) for name in own if name in numbers]).T
    matrix = sparse.csr_array((np.ones(cells.shape[1]), tuple(cells)), (len(rows), len(names)))
    owner = np.repeat(np.arange(len(taught)), [len(choice.right) for choice in taught])
    right = np.concatenate([choice.right for choice in taught])
    weight, undefined = np.array([(choice.weight, not any(choice.right)) for choice in taught]).T

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(matrix @ weights - CONSTANT, -30, 30))
        total, good = np.bincount(owner, odds) + 1, np.bincount(owner, odds * right) + undefined
        slopes = weight[owner] * odds * (1 / total[owner] - right / good[owner])
        return weight @ np.log(total / good) + DECAY / 2 * weights @ weights, slopes @ matrix + DECAY * weights

    best = optimize.minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
    return dict(zip(names, best.tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    model = fit([choice for part in examples(parser.parse_args().data).values() for choice in part])
    features, weights = np.frombuffer("\n".join(model).encode(), np.uint8), np.array([*model.values()], np.float16)
    np.savez_compressed(Path(__file__).parent.parent / "definitions.npz", features=features, weights=weights)


if __name__ == "__main__":
    main()
