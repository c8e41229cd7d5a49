"""The road that most jobs take: find items on pages, count, merge, rank and export them."""

import abc
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from pipeline import addresses
from pipeline.code_hash import digest
from pipeline.export.layout import Layout
from pipeline.jobs import base, groups
from pipeline.jobs.base import Job, Places
from pipeline.jobs.groups import GroupOptions, check, steps
from pipeline.jobs.groups.group_by import CRAWL, GroupBy
from pipeline.options import flag
from pipeline.plan import sizes, stages
from pipeline.plan.lithops import Lithops
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import Chain, Stage
from pipeline.plan.steps import Plan, Step
from pipeline.readers.inputs import Segment
from pipeline.report import REPORT
from pipeline.slices.filters import PageOptions, PageSlice, RowFilter, RowOptions
from pipeline.sources.resolution import Sources, resolve
from pipeline.sources.selection import Selection
from pipeline.store import storage, tables
from pipeline.store.results import RANKED
from pipeline.tasks import merge, rank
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
    exporter = "ExportTables", "pipeline.jobs.table_export:export_tables"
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
        return *self.layout.tables, *self.layout.extra_files, *groups.files(self.group_by), RANKED, REPORT

    @cached_property
    def group_by(self) -> GroupBy | None:
        typed = self[GroupOptions].group_by.strip()
        return GroupBy.parse(typed) if typed else None

    def plan(self) -> Plan:
        pages, rows = self[PageOptions].slice(), self.row_filter()
        chain, sources = self.chain(pages), self.sources()
        if self.group_by:
            check(sources.segments, self[ScaleOptions].lean)
        counts = self.counts(chain, sources.segments)
        groups, by_group = steps(self.group_by, self[PageOptions].date_order, counts)
        ranked, is_large = self.ranking(counts), _is_large(counts)
        tops = _top_steps(self.merged(counts), ranked, self.values["top"], rows, self.evidence_keys) if is_large else []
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
        arguments: dict[str, Any] = {
            "counts": counts,
            "tops": [step.path for step in tops],
            **self[ScaleOptions].machine(),
        }
        needs = [*by_group, *ranked, *tops]
        plan = base.export_plan(
            name, work, headline, self.cache, files, needs, deciding, written, groups=groups, **arguments
        )
        return base.with_inputs(plan, counts)

    def about(self, sources: Sources, counts: merge.Counts) -> dict[str, Any]:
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
        last = merge.counter(self.counter, self.finder(), pages, self.by_page)
        return Chain.up_to(last, self.__getitem__, self.cache, self[Selection].skip_damaged)

    def counts(self, chain: Chain, segments: Sequence[Segment]) -> merge.Counts:
        lithops = self.prepare(chain, segments)
        by_crawl = self.group_by is not None and self.group_by.period == CRAWL
        return merge.count_and_merge(chain, segments, self[ScaleOptions], lithops, self.reads_counts, by_crawl)

    def prepare(self, chain: Chain, segments: Sequence[Segment]) -> Lithops | None:
        """Refuse a run that cannot be done, and return what runs its stages if that is not this machine."""
        scale = self[ScaleOptions]
        lithops = scale.lithops(self.cache, segments)
        if not scale.no_space_check and not addresses.is_s3(self.cache):
            pages = (
                tables.side_table(chain.table(-2, each).whole, "pages") for each in segments
            )  # Even --lean keeps it.
            unfinished = [each for each, path in zip(segments, pages, strict=True) if not storage.exists(path)]
            sizes.check_space(self.cache, unfinished, scale.lean)
        stages.retry(chain, segments)
        return lithops

    @property
    def rank_by(self) -> str:
        return self.values.get("rank_by", "score")

    def merged(self, counts: merge.Counts) -> rank.Merged:
        return rank.Merged(counts.merges, self.cache, sizes.size_of(counts.segments), self[ScaleOptions])

    def ranking(self, counts: merge.Counts) -> list[Step]:
        """Return the step that writes each file of all.parquet."""
        return rank.item_steps(self.merged(counts), self.rank_by)


def _is_large(counts: merge.Counts) -> bool:
    return sizes.size_of(counts.segments) > sizes.RANKED_IN_ONE_FILE


def _top_steps(
    merged: rank.Merged, ranked: Sequence[Step], top: int, rows: RowFilter, keys: Sequence[str]
) -> list[Step]:
    """Return the step that gathers the rows to export, and then those that pick out their merged rows.

    `keys` are the columns that say which merged rows give a row its evidence.
    """
    module, wanted = "pipeline.export.top_rows", {"top": top, "wanted": rows}
    of_parts = [
        merged.step("TopOfPart", f"{module}:top_of_part", [part], wanted, number, ranked=part.path)
        for number, part in enumerate(ranked)
    ]
    first = merged.step("MergeTops", f"{module}:merge_tops", of_parts, wanted, tops=[step.path for step in of_parts])
    work, asked = f"{module}:pick_merged", {"keys": tuple(keys)}
    return [first] + [
        merged.step("PickEvidence", work, [first, *part.steps], asked, number, rows=first.path, merged=part.paths)
        for number, part in enumerate(merged.parts())
    ]
