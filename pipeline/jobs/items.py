"""The road that most jobs take: find items on pages, count, merge, rank and export them."""

import abc
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from pipeline.executors.lithops import Lithops
from pipeline.fields.group_by import CRAWL, GroupBy
from pipeline.jobs.base import Job, Places
from pipeline.options import flag
from pipeline.plan import sizes
from pipeline.plan.stages import Chain, Stage
from pipeline.plan.steps import Plan, Step, table_step
from pipeline.report import REPORT
from pipeline.sources import Segment, Selection, Sources, resolve
from pipeline.sources.segment import digest
from pipeline.steps import skipped_files
from pipeline.steps.layout import Layout
from pipeline.steps.slices import PageSlice, RowFilter
from pipeline.store import storage, tables
from pipeline.store.results import RANKED
from pipeline.tasks import counting, exporting, grouping, ranking
from pipeline.tasks.grouping import GroupOptions
from pipeline.tasks.scale import ScaleOptions
from pipeline.tasks.slicing import PageOptions, RowOptions
from pipeline.tasks.text import FilterEnglish, LanguageOptions
from pipeline.tasks.whole_pages import ReadHtml


@dataclass(frozen=True)
class TableOptions:
    top: int = flag(10_000, "How many rows each CSV holds. all.parquet holds every row")


class ItemJob(Job):
    """A job names its finder and its layout, and has an option `rank_by`."""

    page_options: ClassVar[tuple[type, ...]] = (Places, Selection, PageOptions, ScaleOptions)
    """Those that decide what is found and counted."""
    options: ClassVar[tuple[type, ...]] = (*page_options, TableOptions, RowOptions)
    """A job whose rows are the items that its finder finds can add `GroupOptions`."""
    layout: Layout
    counter = "CountItems"
    ranker = "RankItems", "pipeline.steps.ranking:rank_items"
    exporter = "ExportTables", "pipeline.steps.export_tables:export_tables"
    """Each is a name for the scheduler's UI, and the work."""
    reads_counts = True
    """Whether a step after the merge reads each segment's counts. If none does, --lean can delete them."""
    evidence_keys: tuple[str, ...] = ("key",)
    """The columns of a ranked row that hold the keys of the merged rows that give its examples."""
    by_page = False
    """Whether the export needs the counts of each page."""

    @abc.abstractmethod
    def finder(self) -> Stage:
        """Return the stage that finds the items, or raise `UserError` if the job's own options cannot work."""

    def keys_of(self, typed: str) -> Iterable[str]:
        """Return the keys that a user may mean by an entry of --head or --exclude."""
        return typed, typed.casefold()

    def row_filter(self) -> RowFilter:
        return self[RowOptions].filter(self.keys_of)

    def export_settings(self) -> dict[str, Any]:
        """Return further arguments for the exporter, which decide what it writes."""
        return {}

    def files(self) -> tuple[str, ...]:
        return *self.layout.tables, *self.layout.extra_files, *grouping.files(self.group_by), RANKED, REPORT

    @cached_property
    def group_by(self) -> GroupBy | None:
        typed = self[GroupOptions].group_by.strip()
        return GroupBy.parse(typed) if typed else None

    def plan(self) -> Plan:
        pages, rows = self[PageOptions].slice(), self.row_filter()
        chain, sources = self.chain(pages), self.sources()
        if self.group_by:
            grouping.check(sources.segments, self[ScaleOptions].lean)
        counts = self.counts(chain, sources.segments)
        groups, by_group = grouping.steps(self.group_by, self[PageOptions].date_order, counts)
        ranked, is_large = self.ranked(counts), _is_large(counts)
        tops = ranking.tops(counts, ranked, self.values["top"], rows, self.evidence_keys) if is_large else []
        deciding = {
            **self.about(sources, counts),
            "layout": self.layout,
            "rows": rows,
            "domains": pages.domains,
            **self.export_settings(),
        }
        parts = [f"{RANKED}/part-{number:03}.parquet" for number in range(len(ranked))] if ranked[1:] else [RANKED]
        (name, work), written = self.exporter, {part: step.path for part, step in zip(parts, ranked, strict=True)}
        files = [each for file in self.files() for each in (parts if file == RANKED else [file])]
        headline = f"{self.name} on {sources.summary}"
        arguments: dict[str, Any] = {"counts": counts, "tops": [step.path for step in tops], **self.machine(1)}
        needs = [*by_group, *ranked, *tops]
        plan = exporting.export_plan(
            name, work, headline, self.cache, files, needs, deciding, written, groups=groups, **arguments
        )
        return exporting.reading(plan, counts)

    def about(self, sources: Sources, counts: counting.Counts) -> dict[str, Any]:
        """Return what every export is told of the run."""
        labels = [[file.label for file in segment.files] for segment in sources.segments]
        return {
            "record": self.record() | {"sources": sources.record},
            "passed_over": sources.tally.to_json(),
            "shown_from": digest(labels, len(counts.with_text)),
        }

    def sources(self, *not_pages: str) -> Sources:
        first = self.finder().lineage()[0]
        english_only = first is FilterEnglish and self[LanguageOptions].detector != "none"
        selection = replace(self[Selection], html=first is ReadHtml, english_only=english_only)
        return resolve(selection, [self.out, self.cache, *not_pages])

    def chain(self, pages: PageSlice) -> Chain:
        last = counting.counter(self.counter, self.finder(), pages, self.by_page)
        return Chain.up_to(last, self.__getitem__, self.cache, self[Selection].skip_damaged)

    def counts(self, chain: Chain, segments: Sequence[Segment]) -> counting.Counts:
        lithops = self.prepare(chain, segments)
        by_crawl = self.group_by is not None and self.group_by.period == CRAWL
        return counting.count_and_merge(chain, segments, self[ScaleOptions], lithops, self.reads_counts, by_crawl)

    def prepare(self, chain: Chain, segments: Sequence[Segment]) -> Lithops | None:
        """Refuse a run that cannot be done, and return what runs its stages if that is not this machine."""
        scale = self[ScaleOptions]
        lithops = scale.lithops(self.cache, segments)
        if not scale.no_space_check and not storage.is_s3(self.cache):
            pages = (tables.beside(chain.table(-2, each).whole, "pages") for each in segments)  # Even --lean keeps it.
            unfinished = [each for each, path in zip(segments, pages, strict=True) if not storage.exists(path)]
            sizes.check_space(self.cache, unfinished, scale.lean)
        skipped_files.retry(chain, segments)
        return lithops

    @property
    def rank_by(self) -> str:
        return self.values.get("rank_by", "score")

    def ranked(self, counts: counting.Counts) -> list[Step]:
        """Return the step that writes each file of all.parquet."""
        return self.ranking_in_parts(counts) if _is_large(counts) else [self.ranking(counts)]

    def ranking(self, counts: counting.Counts, *needs: Step, **deciding: Any) -> Step:
        """Return the step that writes all.parquet as one file."""
        name, work = self.ranker
        deciding["rank_by"] = self.rank_by
        arguments = {"merged": counts.merged, **self.machine(1)}
        return table_step(name, f"{counts.chain.cache}/ranked", work, (*counts.merges, *needs), deciding, **arguments)

    def ranking_in_parts(self, counts: counting.Counts) -> list[Step]:
        """Return the step that writes each file of a large run's all.parquet. A job with few rows needs just one."""
        shares, rank_by = ranking.shares(counts), self.rank_by
        work, machine = "pipeline.steps.ranking_in_parts:sort_items", self.machine(len(shares))
        deciding = {"parts": len(shares), "rank_by": rank_by}
        in_order = [
            ranking.step(
                "SortItems", counts, work, share.merges, deciding, share.number, merged=share.merged, **machine
            )
            for share in shares
        ]
        return ranking.in_order(counts, in_order, rank_by, **machine)

    def machine(self, tasks: int) -> dict[str, Any]:
        """Return the memory and the threads for each of some tasks that run side by side."""
        return {"memory": self[ScaleOptions].memory, "threads": self[ScaleOptions].threads(tasks)}


def _is_large(counts: counting.Counts) -> bool:
    return sizes.size_of(counts.segments) > sizes.RANKED_IN_ONE_FILE
