"""The options that choose a slice. Each list has commas between its entries, or is a file of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.options import choice, flag, listed
from pipeline.steps import slices


@dataclass(frozen=True)
class PageOptions:
    HEADING = "Slices"
    only_sites: tuple[str, ...] = listed("Count only pages of these domains: a list, or a file")
    only_tlds: tuple[str, ...] = listed("Count only pages under these endings, such as org,co.uk")
    url_pattern: str = flag("", "Count only pages whose address has this regular expression")
    mentioning: tuple[str, ...] = listed("Count only pages that hold one of these words or phrases")
    where: str = flag("", "Count only pages whose fields meet this SQL condition, such as `rating <= 2`")
    date_order: str = choice("auto", "dmy", "mdy", help="How to read 03/04/2020, if no other date in its file shows")

    def slice(self) -> slices.PageSlice:
        chosen = slices.PageSlice(
            slices.domains("--only-sites", self.only_sites),
            slices.domains("--only-tlds", self.only_tlds),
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

    def filter(self, keys_of: Callable[[str], Iterable[str]]) -> slices.RowFilter:
        if 0 < self.max_words < self.min_words:
            raise UserError("--max-words is less than --min-words, so no row could be listed.")
        limits = self.min_count, self.min_sites, self.min_words, self.max_words
        return slices.RowFilter(*limits, slices.keys(self.head, keys_of), slices.keys(self.exclude, keys_of))
