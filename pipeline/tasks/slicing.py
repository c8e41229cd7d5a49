"""The flags that choose a slice."""

from collections.abc import Callable, Iterable

import luigi

from pipeline.errors import UserError
from pipeline.list_flags import entries
from pipeline.steps import slices
from pipeline.tasks.parameters import Whole


class SliceFlags(luigi.Task):
    """Each list has commas between its entries, or is a file of them."""

    help_group = "Slices"
    only_sites = luigi.Parameter(default="", description="Count only pages of these domains: a list, or a file")
    only_tlds = luigi.Parameter(default="", description="Count only pages under these endings, such as org,co.uk")
    url_pattern = luigi.Parameter(default="", description="Count only pages whose address has this regular expression")
    mentioning = luigi.Parameter(default="", description="Count only pages that hold one of these words or phrases")
    min_count = Whole(default=1, description="List only rows that were found this many times or more")
    min_sites = Whole(default=1, description="List only rows that were found on this many sites or more")
    min_words = Whole(default=1, description="List only rows of this many words or more")
    max_words = Whole(default=0, description="List only rows of at most this many words")
    head = luigi.Parameter(default="", description="List only kinds of these nouns: `insurance` gives car insurance")
    exclude = luigi.Parameter(default="", description="Rows to leave out, in any spelling: a list, or a file")

    def page_slice(self) -> slices.PageSlice:
        chosen = slices.PageSlice(
            slices.domains("--only-sites", entries("--only-sites", self.only_sites)),
            slices.domains("--only-tlds", entries("--only-tlds", self.only_tlds)),
            self.url_pattern,
            tuple(sorted(entries("--mentioning", self.mentioning))),
        )
        chosen.check()
        return chosen

    def row_filter(self, keys_of: Callable[[str], Iterable[str]]) -> slices.RowFilter:
        if 0 < self.max_words < self.min_words:
            raise UserError("--max-words is less than --min-words, so no row could be listed.")
        heads, excluded = entries("--head", self.head), entries("--exclude", self.exclude)
        limits = self.min_count, self.min_sites, self.min_words, self.max_words
        return slices.RowFilter(*limits, slices.keys(heads, keys_of), slices.keys(excluded, keys_of))
