"""Read the text once more, to count each entry's uses and to find its definition."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.definitions.choosing import Definitions
from nlp.definitions.mentions import Mentions, Terms
from pipeline.export.sentences import readable
from pipeline.jobs.glossary.entries import Entry
from pipeline.run import CountedText
from pipeline.store.columns import as_texts, strings

MOST_JOINING_WORDS = 3
"""As in "is short for"."""


class Uses:
    """Terms are numbered as they are given. An acronym that several have goes to the one that its page spells out,
    and otherwise to the first."""

    def __init__(self, terms: Sequence[tuple[Sequence[str], Sequence[str]]]) -> None:
        """Each term is its spellings and its acronyms."""
        owners = defaultdict(list)
        for number, (_, acronyms) in enumerate(terms):
            for acronym in acronyms:
                owners[acronym].append(number)
        self._shared = {acronym: own for acronym, own in owners.items() if own[1:]}
        self.terms = Terms([[*long, *(each for each in short if each not in self._shared)] for long, short in terms])
        self._acronyms = Terms([[acronym] for acronym in self._shared])
        self.counts, self.pages = np.zeros((2, len(terms)), np.int64)

    def count(self, texts: Texts) -> Mentions:
        plain, shared = self.terms.find(texts), self._acronyms.find(texts)
        mentions = Mentions(
            *map(np.concatenate, zip(plain, shared._replace(term=self._meant(plain, shared)), strict=True))
        )
        size = len(self.counts)
        self.counts += np.bincount(mentions.term, minlength=size)
        self.pages += np.bincount(np.unique(mentions.text * size + mentions.term) % max(size, 1), minlength=size)
        return mentions

    def _meant(self, plain: Mentions, shared: Mentions) -> NDArray[np.int64]:
        owners = list(self._shared.values())
        rivals = plain.only(np.isin(plain.term, [term for own in owners for term in own]))
        spelled_out = Counter(zip(rivals.text.tolist(), rivals.term.tolist(), strict=True))
        asked = zip(shared.text.tolist(), shared.term.tolist(), strict=True)
        return np.array([max(owners[each], key=lambda term: spelled_out[text, term]) for text, each in asked], np.int64)


def add_uses(entries: Sequence[Entry], listed: Collection[Entry], batches: Iterable[CountedText]) -> None:
    """Give entries their counts, and the listed ones their definitions."""
    uses, found = Uses([(_as_written(entry), entry.acronyms) for entry in entries]), Definitions()
    is_listed = np.array([entry in listed for entry in entries], np.bool_)
    for batch in batches:
        texts, name = as_texts(batch.text), batch.name.to_pylist().__getitem__
        mentions = uses.count(texts)
        found.read(texts, mentions.only(is_listed[mentions.term]), name)
        found.read_lists(as_texts(batch.whole), uses.terms, name)
    for number, entry in enumerate(entries):
        entry.count, entry.pages = int(uses.counts[number]), int(uses.pages[number])
        definition = found.of(number, entry.count)
        if definition and _says_more(definition.sentence, entry):
            entry.definition, entry.page = readable(strings([definition.sentence, definition.page])).to_pylist()


def _as_written(entry: Entry) -> list[str]:
    """A spelling leaves out any quotes around its first word."""
    spellings = [entry.term, *entry.spellings]
    parted = [each.split(" ", 1) for each in spellings if " " in each]
    return spellings + [f"{left}{first}{right} {rest}" for first, rest in parted for left, right in ('""', "“”")]


def _says_more(sentence: str, entry: Entry) -> bool:
    """A sentence that only spells an acronym out defines nothing."""
    named = " ".join([entry.term, *entry.spellings, *entry.acronyms])
    own, words = (set(re.findall(r"\w+", text.casefold())) for text in (named, sentence))
    return not entry.acronyms or len(words - own) > MOST_JOINING_WORDS
