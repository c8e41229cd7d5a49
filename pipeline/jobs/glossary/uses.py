"""Give each entry its count, from the uses of its ranked rows, and its definition, from the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of, members, numbered, paired
from nlp.definitions.choosing import Definitions
from nlp.definitions.mentions import Mentions, Terms
from nlp.english.lexicon import fold
from pipeline.export.sentences import readable
from pipeline.jobs.glossary.entries import Entry, Ranked, RankedRows
from pipeline.run import CountedText, Run
from pipeline.store.columns import as_array, as_texts, strings

MOST_JOINING_WORDS = 3
"""As in "is short for"."""


def add_uses(entries: Sequence[Entry], listed: Collection[Entry], ranked: RankedRows, run: Run) -> None:
    """Give entries their counts, and the listed ones their definitions."""
    search, found = _TextSearch(entries), Definitions()
    is_listed = np.array([entry in listed for entry in entries], np.bool_)
    for batch in run.text():
        mentions, name = search.find(batch), batch.name.to_pylist().__getitem__
        found.read(as_texts(batch.text), mentions.only(is_listed[mentions.term]), name)
        found.read_lists(as_texts(batch.whole), search.terms, name)
    used = _count_uses(entries, ranked, search, run)
    for number, entry in enumerate(entries):
        # A term that is no noun phrase, such as "quantity supplied" or a reviewer's verb, can only be searched for.
        has_row = any(not acronym for _, acronym in ranked.counted_for(entry))
        counts = used if has_row else search.counts
        entry.count, entry.pages = int(counts.times[number]), int(counts.pages[number])
        # The model of definitions was trained on mentions, whatever their part of speech.
        definition = found.of(number, int(search.counts.times[number]))
        if definition and _says_more(definition.sentence, entry):
            entry.definition, entry.page = readable(strings([definition.sentence, definition.page])).to_pylist()


class _Counts:
    """How many times each entry was seen, and on how many pages."""

    def __init__(self, size: int) -> None:
        self.times, self.pages = np.zeros((2, size), np.int64)

    def add(self, entries: NDArray[np.int64], pages: NDArray[np.int64]) -> None:
        """Add all that was seen on some pages."""
        self.times += np.bincount(entries, minlength=len(self.times))
        self.pages += np.bincount(entries.take(numbered(paired(entries, pages))[1]), minlength=len(self.times))


class _TextSearch:
    """Finds where the words of entries stand.

    An acronym that several entries share goes to the one that its page spells out most often, or else to the first.
    """

    def __init__(self, entries: Sequence[Entry]) -> None:
        owners, spellings = defaultdict(list), defaultdict(list)
        for number, entry in enumerate(entries):
            for acronym in entry.acronyms:
                owners[fold(acronym)].append(number)
                spellings[fold(acronym)].append(acronym)
        self.shared = {acronym: own for acronym, own in owners.items() if own[0] != own[-1]}
        """By the acronym's key, since "PDF" and "pdf" are one ranked row."""
        self.terms = Terms(
            [
                [*_as_written(entry), *(each for each in entry.acronyms if fold(each) not in self.shared)]
                for entry in entries
            ]
        )
        self.counts = _Counts(len(entries))
        self._acronyms = Terms([spellings[acronym] for acronym in self.shared])
        self._meanings: dict[tuple[str, int, int], int] = {}
        """By acronym, segment and page, where the entry that is meant is not the first."""

    def find(self, batch: CountedText) -> Mentions:
        texts, acronyms, pages = as_texts(batch.text), list(self.shared), batch.page.tolist()
        plain, shared = self.terms.find(texts), self._acronyms.find(texts)
        long_forms = plain.only(np.isin(plain.term, [entry for own in self.shared.values() for entry in own]))
        spelled_out = Counter(zip(long_forms.text.tolist(), long_forms.term.tolist(), strict=True))
        meant = []
        for text, number in zip(shared.text.tolist(), shared.term.tolist(), strict=True):
            owners = self.shared[acronyms[number]]
            times = [spelled_out[text, entry] for entry in owners]
            meant.append(owners[times.index(max(times))])
            if meant[-1] != owners[0]:
                self._meanings[acronyms[number], batch.segment, pages[text]] = meant[-1]
        shared = shared._replace(term=np.array(meant, np.int64))
        mentions = Mentions(*map(np.concatenate, zip(plain, shared, strict=True)))
        self.counts.add(mentions.term, mentions.text)
        return mentions

    def meant(self, acronym: str, segment: int, page: int) -> int:
        """Return the entry that a shared acronym stands for on a page that has been searched."""
        return self._meanings.get((acronym, segment, page), self.shared[acronym][0])


def _count_uses(entries: Sequence[Entry], ranked: RankedRows, search: _TextSearch, run: Run) -> _Counts:
    """Count the uses of each entry's rows. An occurrence that holds two of them counts once."""
    rows, claims = {}, defaultdict(list)
    for number, entry in enumerate(entries):
        for row, acronym in ranked.counted_for(entry):
            rows[id(row)] = row
            claims[id(row)].append((number, fold(acronym)))
    claimants = np.array([number for own in claims.values() for number, _ in own], np.int64)
    acronyms = [acronym for own in claims.values() for _, acronym in own]
    is_shared = np.array(
        [len(own) > 1 and each in search.shared for own in claims.values() for _, each in own], np.bool_
    )
    firsts, counts = firsts_of(np.array(list(map(len, claims.values())), np.int64)), _Counts(len(entries))
    for uses in run.uses(_as_table(rows.values())):
        use, claim = members(firsts, uses.row)
        owners, pages, is_meant = claimants.take(claim), uses.page.take(use), np.ones(len(use), np.bool_)
        for at in np.flatnonzero(is_shared.take(claim)).tolist():
            is_meant[at] = search.meant(acronyms[claim[at]], uses.segment, int(pages[at])) == owners[at]
        owners, pages = owners[is_meant], pages[is_meant]
        distinct = numbered(paired(owners, uses.numbers.take(use[is_meant])))[1]
        counts.add(owners.take(distinct), pages.take(distinct))
    return counts


def _as_table(rows: Collection[Ranked]) -> pa.Table:
    texts = {name: strings(row[name] for row in rows) for name in ("key", "kind")}
    return pa.table(texts | {"count": as_array(np.array([row["count"] for row in rows], np.int64))})


def _as_written(entry: Entry) -> list[str]:
    """Return an entry's spellings, and each with quotes around its first word, since the chunker drops those."""
    spellings = [entry.term, *entry.spellings]
    parted = [each.split(" ", 1) for each in spellings if " " in each]
    return spellings + [f"{left}{first}{right} {rest}" for first, rest in parted for left, right in ('""', "“”")]


def _says_more(sentence: str, entry: Entry) -> bool:
    """A sentence that only spells an acronym out defines nothing."""
    named = " ".join([entry.term, *entry.spellings, *entry.acronyms])
    own, words = (set(re.findall(r"\w+", text.casefold())) for text in (named, sentence))
    return not entry.acronyms or len(words - own) > MOST_JOINING_WORDS
