"""The job that finds more of a kind, from the lists on pages."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import luigi
import pyarrow as pa

from nlp import weights
from nlp.tagging import installed
from pipeline.errors import UserError
from pipeline.list_flags import entries
from pipeline.pages import Page
from pipeline.readers import Document
from pipeline.sources import Segment
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.base import CachedTask, StoredFile
from pipeline.tasks.counting import FindItems
from pipeline.tasks.exporting import ExportTables, Layout
from pipeline.tasks.item_job import ItemJob
from pipeline.tasks.merging import MergeCounts
from pipeline.tasks.parameters import Choice, held, results_in
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.text import FilterEnglish

MOST_GIVEN = 100


def keys_of(typed: str) -> Iterable[str]:
    from nlp.english.lexicon import possible_keys

    return possible_keys(typed) | possible_keys(re.sub(r"(?i)^the ", "", typed))


class ReadLists(FilterEnglish):
    """Keep the English pages, with each list of their HTML as one more line."""

    folder = "english-lists"
    version = FilterEnglish.version + 1

    def pages_of(self, documents: Iterator[Document], segment: Segment, tally: Tally) -> Iterator[Page]:
        from pipeline.jobs.related.list_finding import with_list_lines

        return with_list_lines(documents, tally)


class FindLists(FindItems):
    """Find the lists in sentences, between bullets and in runs of short lines."""

    folder = "lists"
    version = FindItems.version + 2

    def settings(self) -> object:
        return installed.engine_version("fast", ""), weights.checksum("lexicon")

    def requires(self) -> ReadLists:
        return self.clone(ReadLists)

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.jobs.related.list_finding import find_lists

        return find_lists(read())


class IndexLists(CachedTask):
    """Gather the lists of all segments. It is the last task that every question shares."""

    folder = "list-index"
    version = 2
    merges: tuple[MergeCounts, ...] = held()
    memory = luigi.IntParameter(significant=False)

    def identity(self) -> object:
        return [merge.key for merge in self.merges]

    def requires(self) -> tuple[MergeCounts, ...]:
        """The merges know how the counts are made, in a small run and in a large one."""
        return self.merges

    def output(self) -> list[StoredFile]:
        return [StoredFile(f"{self.cache}/{self.folder}/{self.key}.{name}.parquet") for name in ("lists", "listed")]

    def run(self) -> None:
        from pipeline.jobs.related.list_votes import index

        lists, listed = self.output()
        counts = [target.path for task in self.merges[0].counts for target in task.output()]
        index(counts, lists.path, listed.path, self.memory)


class RankRelated(RankItems):
    """Score what shares lists with the given phrases."""

    version = RankItems.version + 1
    given: tuple[str, ...] = held()

    def settings(self) -> object:
        return super().settings(), sorted(self.given)

    def requires(self) -> tuple[Any, ...]:
        return *self.merges, self.clone(IndexLists)

    def query(self, connection: Any, read: tables.Read, tally: Tally) -> str:
        from pipeline.jobs.related.list_votes import relate

        lists, listed = self.requires()[-1].output()
        relate(connection, lists.path, listed.path, {phrase: keys_of(phrase) for phrase in self.given})
        connection.execute("CREATE OR REPLACE VIEW merged AS FROM related")
        return "SELECT *, 'item' AS kind FROM merged"


class ExportRelated(ExportTables):
    """Write the related phrases, each with the list that speaks most for it."""

    def with_evidence(self, rows: pa.Table) -> pa.Table:
        of_lists = super().with_evidence(pa.table({"key": rows["list"], "kind": rows["kind"]}))
        for name in "example", "example_url", "examples":
            rows = rows.append_column(name, of_lists[name])
        return rows

    def write(self) -> dict[str, Any]:
        return super().write() | {"shown": ["phrase", self.ranked.rank_by]}


class RelatedPhrases(ItemJob):
    """Find more things of the same kind as some examples."""

    to = luigi.Parameter(default="", description="Examples of the kind, with commas between them, or a file of them")
    out = results_in("related")
    rank_by = Choice("score", "sites", "count", description="The order of the table")
    finder, ranker, exporter = FindLists, RankRelated, ExportRelated
    layout = Layout(
        "related phrases",
        {"related.csv": "item"},
        ("rank", "phrase", "score", "count", "sites", "all_sites"),
        title="Related phrases",
    )

    def check(self) -> None:
        self.given = entries("--to", self.to)
        if not 0 < len(self.given) <= MOST_GIVEN:
            raise UserError(f"Give from 1 to {MOST_GIVEN} examples of a kind, as in --to 'France, Germany'.")

    def keys_of(self, typed: str) -> Iterable[str]:
        return keys_of(typed)
