"""The job that counts given keywords."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import luigi
import pyarrow as pa

from pipeline.errors import UserError
from pipeline.list_flags import entries
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.base import digest
from pipeline.tasks.counting import FindItems
from pipeline.tasks.exporting import Layout
from pipeline.tasks.match_job import MatchJob
from pipeline.tasks.parameters import Choice, Whole, held, results_in
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.segments import SegmentTask
from pipeline.tasks.text import StripBoilerplate
from pipeline.tasks.whole_pages import ReadText

_digest = lru_cache(maxsize=1)(digest)
"""Thousands of tasks hold the same thousands of keywords."""


class KeywordFlags(luigi.Task):
    match_case = luigi.BoolParameter(description="Tell Apple from apple")
    main_text = luigi.BoolParameter(description="Search only English pages, without their menus and footers")


class FindKeywords(KeywordFlags, FindItems):
    """Find every keyword in one pass over the text."""

    folder = "keywords"
    typed: tuple[str, ...] = held()

    def settings(self) -> object:
        return _digest(self.typed), self.match_case, unicodedata.unidata_version

    def requires(self) -> SegmentTask:
        return self.clone(StripBoilerplate if self.main_text else ReadText)

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.jobs.keywords.search import find_keywords

        return find_keywords(read(), self.typed, self.match_case)


class RankKeywords(KeywordFlags, RankItems):
    """Rank the keywords, with zeros for those never seen."""

    typed: tuple[str, ...] = held()

    def query(self, connection: Any, read: tables.Read, tally: Tally) -> str:
        from pipeline.jobs.keywords.search import add_unseen

        add_unseen(connection, self.typed, self.match_case)
        return super().query(connection, read, tally)


class KeywordSearch(KeywordFlags, MatchJob):
    """Count the pages and sites that name each of some keywords."""

    keywords = luigi.Parameter(default="", description="Words or phrases with commas between them, or a file of them")
    out = results_in("keywords")
    top = Whole(default=1_000_000, description="How many rows keywords.csv holds at most")
    rank_by = Choice("count", "pages", "sites", description="The order of the table")
    finder, ranker = FindKeywords, RankKeywords
    layout = Layout("keywords", {"keywords.csv": "item"}, ("keyword", "count", "pages", "sites"), "keyword")

    def check(self) -> None:
        self.typed = entries("--keywords", self.keywords)
        if not self.typed:
            raise UserError("Say what to search for, as in --keywords 'Amazon, AWS', or give a file of keywords.")

    def keys_of(self, typed: str) -> Iterable[str]:
        from nlp.keywords import keys

        return keys([typed], self.match_case)
