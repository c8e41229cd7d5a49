"""How many of a textbook's glossary terms get a right definition, by a model and threshold that never saw that book.

python -m benchmarks.definitions DATA
"""

import argparse
import re
from collections import defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from models.training.definitions import BOOKS, Book, fit, glossary_of, is_right, ordinary_phrases, pages_of
from nlp.arrays.texts import Texts
from nlp.definitions.choosing import Definitions, Model
from nlp.definitions.mentions import Terms
from nlp.definitions.symbols import tokens_of

BEFORE = re.compile(rb"(?:called|known as) (?:an? |the )?$")
AFTER = re.compile(rb" (?:(?:is|are) (?:an?|the)|refers? to|means) ")


def ours(texts: Texts, terms: list[str], model: Model | None) -> list[str]:
    finder, found = Terms([[term] for term in terms]), Definitions(model)
    mentions = finder.find(texts)
    found.read(texts, mentions, str)
    found.read_lists(texts, finder, str)
    chosen = (
        found.of(term, uses) for term, uses in enumerate(np.bincount(mentions.term, minlength=len(terms)).tolist())
    )
    return [definition.sentence if definition else "" for definition in chosen]


class Use(NamedTuple):
    sentence: str
    with_next: str
    fits: bool
    """Whether it reads "X is a", "X refers to", "X means" or "called X"."""


def uses_of(texts: Texts, terms: list[str]) -> list[list[Use]]:
    mentions, tokens, data = Terms([[term] for term in terms]).find(texts), tokens_of(texts), texts.data.tobytes()
    starts, ends = tokens.starts[tokens.bounds[:-1]], tokens.ends[tokens.bounds[1:] - 1]
    found = [[] for _ in terms]
    for term, _, start, end, at in zip(*mentions, starts.searchsorted(mentions.start, "right") - 1, strict=True):
        fits = AFTER.match(data, end) or BEFORE.search(data, max(0, start - 16), start)
        one, two = (data[starts[at] : ends[min(last, len(ends) - 1)]].decode() for last in (at, at + 1))
        found[term].append(Use(one, two, bool(fits)))
    return found


def answers(chosen: str, uses: list[Use]) -> dict[str, str]:
    """Return each method's definition. Two sentences hold more of an entry's words than one, whatever they say."""
    fitting = next((use for use in uses if use.fits), Use("", "", False))
    shortened = next((use.sentence for use in uses if use.with_next == chosen), chosen)
    return {
        "phrasemill": chosen,
        "less its sequel": shortened,
        "patterns": fitting.sentence,
        "and next": fitting.with_next,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    books, marks = {name: Book(data, name) for name in BOOKS}, defaultdict(lambda: defaultdict(list))
    for name in BOOKS:
        pages = pages_of(data, f"terms/openstax-{name}")
        glossary, texts = glossary_of(pages), Texts.of(page["text"] for page in pages)
        model = fit(tuple(book for other, book in books.items() if other != name))
        rows = zip(glossary.values(), ours(texts, [*glossary], model), uses_of(texts, [*glossary]), strict=True)
        for entries, chosen, uses in (row for row in rows if len(row[2]) >= 3):
            for (method, text), part in product(answers(chosen, uses).items(), (name, "all")):
                marks[part][method].append((is_right(text, entries), bool(text), len(text)))
    print(f"{'':28}terms  given  right  right of given  characters")
    for part in *BOOKS, "all":
        for method, rows in marks[part].items():
            right, given, size = np.sum(rows, axis=0)
            print(f"{part:12}{method:16}{len(rows):5}{given:7}{right:7}{right / given:16.3f}{size / given:12.0f}")
    reviews = [page["text"] for page in pages_of(data, "reviews/skytrax-lounge")]
    given = ours(Texts.of(reviews), ordinary_phrases(reviews, set()), None)
    print(f"Reviews: a definition for {sum(map(bool, given))} of {len(given)} phrases")


if __name__ == "__main__":
    main()
