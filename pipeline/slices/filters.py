"""The options and filters that choose which pages are counted, and which rows are listed. None tags text again."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.names.use_bits import TYPES
from pipeline.addresses import host_of, site_of
from pipeline.errors import UserError
from pipeline.options import choice, flag, listed
from pipeline.store import database
from pipeline.store.columns import as_texts

SPELLINGS = {name: name for name in TYPES} | {"organization": "organisation", "people": "person"}


@dataclass(frozen=True)
class PageSlice:
    """A page is in the slice if it passes each test that is given."""

    domains: tuple[str, ...] = ()
    tlds: tuple[str, ...] = ()
    url_pattern: str = ""
    words: tuple[str, ...] = ()
    half: int | None = None
    """0 or 1, for that half of the sites or, if there is just one site, of the pages."""
    where: str = ""
    """The condition as it was typed. Once `chosen` is set, it is the key of the step that writes that table."""
    date_order: str = ""
    chosen: str = field(default="", repr=False)
    """The table of the pages that `where` holds for."""

    def __bool__(self) -> bool:
        return self != PageSlice()

    @property
    def needs_text(self) -> bool:
        """Whether `holds` needs the table of text. Otherwise the table of pages will do."""
        return bool(self.words)

    def check(self) -> None:
        if self.url_pattern:
            try:
                _matching(pa.nulls(1, pa.string()), self.url_pattern)
            except pa.ArrowInvalid as error:
                raise UserError(f"--url-pattern is no regular expression that RE2 takes. {error}") from None

    def domains_among(self, pages: pa.RecordBatch) -> list[str]:
        """Return the listed domains that some of these pages are from."""
        urls = pages["url"].to_pylist() if self.domains else []
        return sorted({ending for url in urls for ending in _endings(url)}.intersection(self.domains))

    def holds(self, pages: pa.RecordBatch) -> NDArray[np.bool_]:
        """Say which of some pages pass the tests other than `where`."""
        chosen = np.ones(len(pages), np.bool_)
        for wanted in map(set, filter(None, (self.domains, self.tlds))):
            chosen &= [not wanted.isdisjoint(_endings(url)) for url in pages["url"].to_pylist()]
        if self.half is not None:
            sites = [site_of(url) for url in pages["url"].to_pylist()]
            numbered, several = zip(sites, pages["page"].to_pylist(), strict=True), len(set(sites)) > 1
            chosen &= [
                (zlib.crc32(site.encode()) if site and several else page) % 2 == self.half for site, page in numbered
            ]
        if self.url_pattern:
            chosen &= _matching(pages["url"], self.url_pattern)
        if self.words:
            chosen &= _mentions(as_texts(pages["text"]), self.words)
        return chosen


def _mentions(texts: Texts, words: tuple[str, ...]) -> NDArray[np.bool_]:
    starts = _matcher(words).find(texts)[1]
    return np.diff(starts.searchsorted(texts.offsets)) > 0


@lru_cache(maxsize=1)
def _matcher(words: tuple[str, ...]) -> Any:
    from nlp.keywords import Matcher

    return Matcher(words, match_case=False)


def domains(flag: str, typed: Iterable[str]) -> tuple[str, ...]:
    """Return bare domains, from the ways that people write them: `.org`, `*.a.org`, `https://www.a.org/`."""
    hosts = {entry: host_of(entry if "//" in entry else f"//{entry.lstrip('*.')}") for entry in typed}
    for entry, host in hosts.items():
        if not host or " " in host:
            raise UserError(f"{flag} takes domains such as example.org, with commas between them, and got {entry!r}.")
    return tuple(sorted({host.removeprefix("www.") for host in hosts.values()}))


@dataclass(frozen=True)
class RowFilter:
    """A row is exported if it passes each test. `heads` and `excluded` hold keys."""

    min_count: int = 1
    min_sites: int = 1
    min_words: int = 1
    max_words: int = 0
    heads: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """A name must have one of these. Other rows pass."""
    always: tuple[str, ...] = ()
    """The keys of rows that pass whatever the tests say, and are listed wherever they rank."""

    def condition(self) -> str:
        """Return the tests as SQL over the ranked rows, or nothing if there are none."""
        words = "greatest(len(string_split(phrase, ' ')), 2 * (kind = 'phrase')::INTEGER)"
        # In "cost of living", the head comes before "of".
        head = "' ' || key || ' '"
        heads = (f"ends_with({head}, {_padded(key)}) AND NOT contains(key, ' of ')" for key in self.heads)
        heads_before_of = (f"contains({head}, {_padded(key + ' of')})" for key in self.heads)
        tests = {
            f"count >= {self.min_count:d}": self.min_count > 1,
            f"sites >= {self.min_sites:d}": self.min_sites > 1,
            f"{words} >= {self.min_words:d}": self.min_words > 1,
            f"{words} <= {self.max_words:d}": self.max_words,
            " OR ".join([*heads, *heads_before_of]): self.heads,
            f"NOT {_key_in(self.excluded)}": self.excluded,
            f"kind != 'name' OR type IN ({', '.join(map(database.literal, self.types))})": self.types,
        }
        passes = " AND ".join(f"({test})" for test, wanted in tests.items() if wanted)
        return f"({passes} OR {self.is_always()})" if passes and self.always else passes

    def is_always(self) -> str:
        return _key_in(self.always) if self.always else "false"

    def ranked_anew(self, rows: str, kind: str) -> str:
        """Return the SQL for those ranked rows of a kind that pass, with their ranks among themselves."""
        passing = f"{rows} WHERE kind = {database.literal(kind)} AND {self.condition() or 'true'}"
        return f"FROM (SELECT * REPLACE (row_number() OVER () AS rank) FROM ({passing}))"


def keys(typed: Iterable[str], keys_of: Callable[[str], Iterable[str]]) -> tuple[str, ...]:
    return tuple(sorted({key for entry in typed for key in keys_of(entry)}))


def _endings(url: str) -> list[str]:
    """Return an address's host and each domain above it: www.a.org, a.org and org."""
    labels = host_of(url).split(".")
    return [".".join(labels[first:]) for first in range(len(labels))]


def _key_in(keys: Iterable[str]) -> str:
    return f"key IN (SELECT unnest([{', '.join(map(database.literal, keys))}]))"


def _padded(key: str) -> str:
    return database.literal(f" {key} ")


def _matching(column: pa.Array, pattern: str) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    return np.array(pc.match_substring_regex(column, pattern).to_pylist(), np.bool_)


@dataclass(frozen=True)
class PageOptions:
    HEADING = "Slices"
    only_sites: tuple[str, ...] = listed("Count only pages of these domains: a list, or a file")
    only_tlds: tuple[str, ...] = listed("Count only pages under these endings, such as org,co.uk")
    url_pattern: str = flag("", "Count only pages whose address has this regular expression")
    mentioning: tuple[str, ...] = listed("Count only pages that hold one of these words or phrases")
    where: str = flag("", "Count only pages whose fields meet this SQL condition, such as `rating <= 2`")
    date_order: str = choice("auto", "dmy", "mdy", help="How to read 03/04/2020, if no other date in its file shows")

    def slice(self) -> PageSlice:
        chosen = PageSlice(
            domains("--only-sites", self.only_sites),
            domains("--only-tlds", self.only_tlds),
            self.url_pattern,
            tuple(sorted(self.mentioning)),
            where=self.where,
            date_order=self.date_order if self.where else "",
        )
        chosen.check()
        return chosen


@dataclass(frozen=True)
class RowOptions:
    HEADING = "Slices"
    min_count: int = flag(1, "List only rows that were found this many times or more")
    min_sites: int = flag(1, "List only rows that were found on this many sites or more")
    min_words: int = flag(1, "List only rows of this many words or more")
    max_words: int = flag(0, "List only rows of at most this many words")
    head: tuple[str, ...] = listed("List only kinds of these nouns: `insurance` gives car insurance")
    exclude: tuple[str, ...] = listed("Rows to leave out, in any spelling: a list, or a file")

    def filter(self, keys_of: Callable[[str], Iterable[str]]) -> RowFilter:
        if 0 < self.max_words < self.min_words:
            raise UserError("--max-words is less than --min-words, so no row could be listed.")
        limits = self.min_count, self.min_sites, self.min_words, self.max_words
        return RowFilter(*limits, keys(self.head, keys_of), keys(self.exclude, keys_of))


@dataclass(frozen=True)
class TypeOptions:
    HEADING = "Slices"
    types: tuple[str, ...] = listed(f"List only names of these types: {', '.join(TYPES)}")

    def chosen(self) -> tuple[str, ...]:
        found = {typed: SPELLINGS.get(typed.lower().removesuffix("s"), "") for typed in self.types}
        if unknown := [typed for typed, name in found.items() if not name]:
            raise UserError(f"--types knows no type {unknown[0]!r}. Choose among {', '.join(TYPES)}.")
        return tuple(sorted(set(found.values())))
