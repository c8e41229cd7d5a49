"""Turn texts with labelled names into the windows of words that the name model's two networks learn from."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.training import corpora, labelled_names, name_passages
from nlp.arrays.texts import Texts
from nlp.chunking import phrases
from nlp.chunking.grammar import DEFAULT, compile_grammar
from nlp.english import traits
from nlp.names import titles
from nlp.tagging import vocabulary
from nlp.tagging.engines import FastEngine, Tagged
from nlp.tagging.name_model import windows

NO_NAME, PERSON, ORGANISATION, PLACE, OTHER = range(5)
_LABELS = {
    PERSON: "PER person writer musicalartist politician scientist researcher",
    ORGANISATION: "ORG organisation politicalparty band university group corporation",
    PLACE: "LOC location country",
}
TYPE_OF = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
"""Any other label is OTHER."""
SETS = {"uner-ewt-train": False, "btc-train": False, "crossner": True, "wnut17-train": True}
"""Whether each set labels names of the type OTHER."""
_TITLES = "|".join(map(re.escape, sorted(labelled_names.entries(labelled_names.TITLES), key=len, reverse=True)))
LEADING_TITLES = re.compile(f"(?:(?:{_TITLES}) (?=\\w))*")


class Example(NamedTuple):
    words: list[int]
    classes: int
    """A bit for each class that may be right."""
    source: str
    name: str


def labelled(data: Path, work: Path) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for name in SETS:
        yield name, list(corpora.records(data / f"names/{name}.jsonl.gz"))
    passages = name_passages.taught(work)
    yield "taught", passages
    yield "composed", name_passages.composed(passages)


class Examples:
    """The examples of both networks. Their words are numbers in `words`, which holds folded forms with traits."""

    def __init__(self) -> None:
        self.words: dict[tuple[str, int], int] = {}
        self.types: list[Example] = []
        self.titles: list[Example] = []
        self._engine = FastEngine()

    def add(self, source: str, records: list[dict[str, Any]]) -> None:
        texts = Texts.of(record["text"] for record in records)
        names, focus = [], []
        for record, origin in zip(records, texts.offsets.tolist(), strict=False):
            text = record["text"]
            spans = [record.get("focus", (0, len(text))), *(_untitled(text, *each) for each in record["entities"])]
            whole, *spans = ([origin + len(text[:at].encode()) for at in span] for span in spans)
            names += [
                (*span, TYPE_OF.get(each[2], OTHER)) for span, each in zip(spans, record["entities"], strict=True)
            ]
            focus.append(whole)
        for tagged in self._engine.tag(texts):
            self._add_piece(source, tagged, np.array(sorted(names)), np.array(focus))

    def _add_piece(self, source: str, tagged: Tagged, names: NDArray[Any], focus: NDArray[Any]) -> None:
        known, (distinct, places) = self._engine.vocabulary, np.unique(tagged.words, return_inverse=True)
        forms = [known.forms[start:end].tobytes().decode() for start, end in known.spans[distinct, vocabulary.FOLDED]]
        described = zip(forms, known.traits[distinct].tolist(), strict=True)
        words = np.array([self.words.setdefault(word, len(self.words)) for word in described], np.int32)[places]
        firsts, ends = tagged.ends.searchsorted(names[:, 0], "right"), tagged.starts.searchsorted(names[:, 1])
        spans = {(first, end): kind for first, end, kind in zip(firsts, ends, names[:, 2], strict=True) if first < end}
        owner, kinds = np.full(len(words) + 1, -1), np.zeros(len(words) + 1, int)
        for (first, end), kind in spans.items():
            owner[first:end], kinds[first:end] = first, kind
        in_focus = tagged.starts < focus[focus[:, 0].searchsorted(tagged.ends) - 1, 1]
        in_focus &= tagged.ends > focus[0, 0]

        def examples(classes: dict[tuple[int, int], int]) -> Iterator[Example]:
            chosen = [span for span in classes if in_focus[span[0] : span[1]].all()]
            seen = windows(words, tagged.openings, np.array(chosen, np.int32).reshape(-1, 2)).tolist()
            for (first, end), row in zip(chosen, seen, strict=True):
                yield Example(row, classes[first, end], source, " ".join(forms[at] for at in places[first:end]))

        classes = {span: 1 << kind for span, kind in spans.items()}
        for first, end in phrases.chunk(tagged.tags, tagged.openings, compile_grammar(DEFAULT)).tolist():
            if not kinds[end - 1] and tagged.traits[end - 1] & traits.CAPITALISED:
                classes[first, end] = 1 << NO_NAME | (not SETS.get(source, True)) << OTHER
        self.types += examples(classes)
        roles = {(first, end): _role(owner, kinds, first, end) for first, end in titles.candidates(tagged).tolist()}
        self.titles += examples({span: 1 << role for span, role in roles.items()})


def _untitled(text: str, start: int, end: int, label: str) -> tuple[int, int]:
    """Return a name's span. Some sets take a title for part of a person's name, and some do not."""
    leading = LEADING_TITLES.match(text, start, end)
    return leading.end() if leading and TYPE_OF.get(label) == PERSON else start, end


def _role(owner: NDArray[Any], kinds: NDArray[Any], first: int, end: int) -> int:
    """Return what a token is to those after it. `owner` holds the first token of each token's name, or -1."""
    following = next((token for token in range(first + 1, end) if kinds[token]), first)
    if following == first or kinds[following] != PERSON or owner[following] != following:
        return titles.JOINED
    if not kinds[first]:
        return titles.TITLE
    return titles.BEFORE_PERSON if following == first + 1 and kinds[first] != PERSON else titles.JOINED


def thinned(examples: list[Example], most: int) -> list[Example]:
    """Keep `most` uses of each name in each source, so that a few common ones do not crowd out the rest."""
    kept, uses = [], Counter[tuple[str, str]]()
    for example in random.Random(0).sample(examples, len(examples)):
        uses[example.source, example.name] += 1
        if uses[example.source, example.name] <= most:
            kept.append(example)
    return kept
