"""The share of a textbook's glossary terms whose definition is right, by a model that did not learn from that book.

python -m benchmarks.definitions DATA
"""

import argparse
import re
from pathlib import Path

import numpy as np

from models.training.definitions import BOOKS, examples, fit, glossary_of, is_right, ordinary_phrases, pages_of
from nlp.arrays.texts import Texts
from nlp.definitions.choosing import Definitions
from nlp.definitions.mentions import Terms
from nlp.definitions.symbols import tokens_of

BEFORE = re.compile(rb"(?:called|known as) (?:an? |the )?$")
AFTER = re.compile(rb" (?:(?:is|are) (?:an?|the)|refers? to|means) ")


def ours(texts: Texts, terms: list[str], model: dict[str, float] | None) -> list[str]:
    finder, found = Terms([[term] for term in terms]), Definitions(model)
    mentions = finder.find(texts)
    found.read(texts, mentions, str)
    found.read_lists(texts, finder, str)
    chosen = (
        found.of(term, uses) for term, uses in enumerate(np.bincount(mentions.term, minlength=len(terms)).tolist())
    )
    return [definition.sentence if definition else "" for definition in chosen]


def sentences_with(texts: Texts, terms: list[str]) -> list[list[tuple[str, bool]]]:
    """Return each term's sentences, and whether each reads "X is a", "X refers to", "X means" or "called X"."""
    mentions, tokens, data = Terms([[term] for term in terms]).find(texts), tokens_of(texts), texts.data.tobytes()
    starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
    found = [[] for _ in terms]
    for term, _, start, end, at in zip(*mentions, starts.searchsorted(mentions.start, "right") - 1, strict=True):
        fits = AFTER.match(data, end) or BEFORE.search(data, max(0, start - 16), start)
        found[term].append((data[starts[at] : ends[at]].decode(), bool(fits)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    taught, right = examples(data), {}
    for book in BOOKS:
        pages = pages_of(data, f"terms/openstax-{book}")
        glossary, texts = glossary_of(pages), Texts.of(page["text"] for page in pages)
        model = fit([choice for name, part in taught.items() if name != book for choice in part])
        rows = zip(glossary.values(), ours(texts, [*glossary], model), sentences_with(texts, [*glossary]), strict=True)
        right[book] = [
            (
                is_right(chosen, entries),
                is_right(next((sentence for sentence, fits in uses if fits), ""), entries),
                is_right(next((sentence for sentence, fits in uses if fits), uses[0][0]), entries),
                any(is_right(sentence, entries) for sentence, _ in uses),
                bool(chosen),
            )
            for entries, chosen, uses in rows
            if len(uses) >= 3
        ]
    right["business and economics"] = right["business"] + right["economics"]
    print(f"{'':23} terms  phrasemill  patterns  else first use  best sentence  we give one")
    for book, rows in right.items():
        print(f"{book:23} {len(rows):5}", *(f"{share:12.3f}" for share in np.mean(rows, axis=0)))
    reviews = [page["text"] for page in pages_of(data, "reviews/skytrax-lounge")[1::2]]
    given = ours(Texts.of(reviews), ordinary_phrases(reviews, set()), None)
    print(f"Reviews left out of training: a definition for {sum(map(bool, given))} of {len(given)} phrases")


if __name__ == "__main__":
    main()
