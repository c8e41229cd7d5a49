"""The bases of jobs that read pages. A `RunJob` plans a `Run`. An `ItemJob` also exports its ranked rows as tables."""

import abc
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

from pipeline.addresses import is_s3
from pipeline.errors import UserError
from pipeline.export.layout import Layout
from pipeline.jobs.base import Job, Places, export_plan
from pipeline.options import flag
from pipeline.plan import sizes
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import DOWNLOADS, ConfiguredStage, SegmentTables, Stage
from pipeline.plan.steps import Plan, Step
from pipeline.readers.inputs import Segment
from pipeline.report import REPORT
from pipeline.run import Run
from pipeline.slices.filters import PageOptions, PageSlice, RowFilter, RowOptions
from pipeline.sources.resolution import Sources, resolve
from pipeline.sources.selection import Selection
from pipeline.store import storage
from pipeline.store.results import RANKED
from pipeline.tasks import rank
from pipeline.tasks.count import counter
from pipeline.tasks.merge import Mining
from pipeline.tasks.text import FilterEnglish, LanguageOptions
from pipeline.tasks.whole_pages import ReadHtml

if TYPE_CHECKING:
    from pipeline.jobs.groups import GroupBy
    from pipeline.plan.lithops import Lithops


@dataclass(frozen=True)
class TableOptions:
    top: int = flag(10_000, "How many rows each CSV holds. all.parquet holds every row")


@dataclass(frozen=True)
class GroupOptions:
    group_by: str = flag(
        "",
        "Also count each group of pages: by any field, or site, file, year, quarter, month, week, day or crawl, "
        "or by a condition such as `rating <= 2`",
    )


class RunJob(Job):
    """A job that finds items on pages. It names its finder, plans a `Run`, and exports what it likes from that."""

    page_options: ClassVar[tuple[type, ...]] = (Places, Selection, PageOptions, ScaleOptions)
    """The options that decide what is found and counted."""
    counter = "CountItems"
    """The counting stage's name in the scheduler's UI."""
    reads_counts = True
    """Whether a step after the merge reads each segment's counts. If none does, --lean can delete them."""
    by_page = False
    """Whether the export needs the counts of each page."""

    @abc.abstractmethod
    def finder(self) -> Stage:
        """Return the stage that finds the items, or raise `UserError` if the job's own options cannot work."""

    def keys_of(self, typed: str) -> Iterable[str]:
        """Return the keys that a user may mean by an entry of --head or --exclude."""
        return typed, typed.casefold()

    def not_pages(self) -> list[str]:
        """Return the paths that are never mined, even if they lie in a folder of the source."""
        return [self.out, self.cache]

    @cached_property
    def sources(self) -> Sources:
        first = self.finder().lineage()[0]
        english_only = first is FilterEnglish and self[LanguageOptions].detector != "none"
        return resolve(replace(self[Selection], html=first is ReadHtml, english_only=english_only), self.not_pages())

    def last_stage(self, pages: PageSlice) -> Stage:
        """Return the stage that follows the finder, and reads the pages of a slice."""
        return counter(self.counter, after=self.finder(), arguments={"pages": pages, "by_page": self.by_page})

    def mining(self, pages: PageSlice, segments: Sequence[Segment], scale: ScaleOptions) -> Mining:
        skip_damaged, choosing, repaired = self[Selection].skip_damaged, None, []
        if pages.where:
            from pipeline.slices.steps import FieldSteps

            choosing = FieldSteps(segments, self.cache, skip_damaged, scale.lean).choosing(
                pages.where, pages.date_order
            )
            pages = replace(pages, where=choosing.key, chosen=choosing.path)
        stage = replace(self.last_stage(pages), runs_alone=choosing is not None)
        last = stage.configured(self.__getitem__, self.cache, skip_damaged)
        if skip_damaged:
            from pipeline.plan.retrying import retry_skipped

            repaired = retry_skipped(last, segments, choosing)
        return Mining(last, segments, scale, None, choosing, repaired, self.reads_counts)

    def run(self, merged: bool = True, crawls: Sequence[str] = ()) -> Run:
        """Plan the run up to its merge or, if it is not `merged`, its last stage. Refuse one that cannot be done."""
        pages, scale = self[PageOptions].slice(), self[ScaleOptions]
        lithops = self._lithops()
        mining = replace(self.mining(pages, self.sources.segments, scale), lithops=lithops, crawls=crawls)
        if not scale.no_space_check and not is_s3(self.cache):
            sizes.check_space(self.cache, _unread(mining.last.lineage()[0], mining.segments), scale.lean)
        return replace(Run.planned(mining, merged), passed_over=self.sources.tally)

    def export_plan(
        self,
        name: str,
        work: str,
        run: Run,
        key_arguments: Mapping[str, Any],
        needs: Sequence[Step] = (),
        written: Mapping[str, str] | None = None,
        **arguments: Any,
    ) -> Plan:
        """Return the plan that ends in an export of a run. Its work gets the `export`, the `run` and its `record`."""
        record = self.record() | {"sources": self.sources.record}
        labels = [segment.labels for segment in run.segments]
        shown = labels, len(run.with_text), run.passed_over.to_json(), run.rows, run.repaired
        files = [each for file in self.files() for each in (written or () if file == RANKED else [file])]
        plan = export_plan(
            name,
            work,
            f"{self.name} on {self.sources.summary}",
            self.cache,
            files,
            (*needs, *run.last_steps),
            {"record": record, **key_arguments},
            written,
            shown,
            run=run,
            **arguments,
        )
        return with_inputs(plan, run)

    def _lithops(self) -> "Lithops | None":
        """Return what runs the stages, if that is not this machine."""
        if (scale := self[ScaleOptions]).executor != "lithops":
            if scale.lithops_config:
                raise UserError("--lithops-config does nothing without --executor lithops. Add that, or leave it out.")
            return None
        from pipeline.plan.lithops import Lithops

        lithops = Lithops(scale.lithops_config and os.path.abspath(scale.lithops_config), scale.concurrency)
        lithops.check(self.cache, self.sources.segments)
        return lithops


def _unread(first: ConfiguredStage, segments: Sequence[Segment]) -> list[Segment]:
    return [each for each in segments if not storage.exists(SegmentTables(first.table(each).whole).pages)]


def with_inputs(plan: Plan, *runs: Run) -> Plan:
    """Return a plan whose last step also reads all the tables of some runs on the same segments."""
    assert plan.last is not None
    return replace(
        plan,
        last=replace(plan.last, also_reads=partial(_kept_steps, runs)),
        segment_folders=frozenset({DOWNLOADS, *(folder for run in runs for folder in run.folders.values())}),
        segment_keys=frozenset(key for each in runs[0].segments for key in (each.key, each.download_key)),
        is_brief=sizes.size_of(runs[0].segments) <= sizes.BRIEF,
    )


def _kept_steps(runs: Iterable[Run]) -> list[Step]:
    return [step for run in runs for step in run.kept_steps()]


class ItemJob(RunJob):
    """A job that ranks its items, and exports them as its `layout` says. It has an option `rank_by`."""

    options: ClassVar[tuple[type, ...]] = (*RunJob.page_options, TableOptions, RowOptions)
    """A job whose rows are the items that its finder finds can add `GroupOptions`."""
    layout: Layout
    exporter = "ExportTables", "pipeline.jobs.table_export:export_tables"
    """A name for the scheduler's UI, and the work."""
    evidence_keys: tuple[str, ...] = ("key",)
    """The columns of a ranked row that hold the keys of the merged rows that give its examples."""
    has_total = False
    """Whether its items are also used inside longer ones, as phrases are. Groups count those uses too."""

    def row_filter(self) -> RowFilter:
        return self[RowOptions].filter(self.keys_of)

    def ranking(self, run: Run) -> list[Step]:
        """Return the step that writes each file of all.parquet."""
        return rank.item_steps(run.to_rank(), self.values["rank_by"])

    def export_settings(self) -> dict[str, Any]:
        """Return further arguments for the exporter, which decide what it writes."""
        return {}

    def files(self) -> tuple[str, ...]:
        of_groups = self.group_by.files if self.group_by else ()
        return *self.layout.tables, *self.layout.extra_files, *of_groups, RANKED, REPORT

    @cached_property
    def group_by(self) -> "GroupBy | None":
        if not (typed := self[GroupOptions].group_by.strip()):
            return None
        from pipeline.jobs.groups import GroupBy

        return GroupBy.parse(typed)

    def plan(self) -> Plan:
        rows, by = self.row_filter(), self.group_by
        merged = self.run(crawls=by.crawls(self.sources.segments) if by else ())
        ranking = self.ranking(merged)
        run = replace(merged.ranked_by(ranking), rows=rows)
        inside, date_order = self.has_total, self[PageOptions].date_order
        groups, by_group = by.steps(run if inside else merged, date_order, inside) if by else (None, [])
        tops = _top_steps(merged.to_rank(), run, self.values["top"], self.evidence_keys)
        parts = [f"{RANKED}/part-{number:03}.parquet" for number in range(len(ranking))] if ranking[1:] else [RANKED]
        return self.export_plan(
            *self.exporter,
            run,
            {"layout": self.layout, **self.export_settings()},
            [*by_group, *tops],
            dict(zip(parts, run.ranked_files, strict=True)),
            tops=[step.path for step in tops],
            groups=groups,
        )


def _top_steps(merged: rank.Merged, run: Run, top: int, keys: Sequence[str]) -> list[Step]:
    """In a large run, return the step that gathers the rows to export, and those that pick out their merged rows."""
    if not merged.is_large:
        return []
    module, wanted = "pipeline.export.top_rows", {"top": top, "wanted": run.rows}
    of_parts = [
        merged.step("TopOfPart", f"{module}:top_of_part", [part], wanted, number, ranked=part.path)
        for number, part in enumerate(run.last_steps)
    ]
    first = merged.step("MergeTops", f"{module}:merge_tops", of_parts, wanted, tops=[step.path for step in of_parts])
    work, asked = f"{module}:pick_merged", {"keys": tuple(keys)}
    return [first] + [
        merged.step("PickEvidence", work, [first, *part.steps], asked, number, rows=first.path, merged=part.paths)
        for number, part in enumerate(merged.parts())
    ]
