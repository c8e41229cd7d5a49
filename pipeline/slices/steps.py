"""The steps that read the fields of pages. They are planned only for a run that asks for some."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pipeline.plan.retrying import retry_skipped
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Step, table_step
from pipeline.readers.fields import plain
from pipeline.readers.inputs import Segment
from pipeline.slices.condition import parse


class FieldSteps(NamedTuple):
    """Plans the steps that read the fields of some segments."""

    segments: Sequence[Segment]
    cache: str
    skip_damaged: bool
    lean: bool

    def choosing(self, where: str, date_order: str) -> Step:
        """Return the step that works out --where."""
        condition, work = parse(where), "pipeline.slices.choose_pages:choose_pages"
        return self.step(
            "ChoosePages", "chosen", work, condition.fields, {"condition": condition, "date_order": date_order}
        )

    def step(self, name: str, folder: str, work: str, names: Sequence[str], key_arguments: Mapping[str, Any]) -> Step:
        """Return a step that writes one table from the fields with these `names`."""
        own = {"own_fields": sorted({plain(each) for each in names} - {"url", "date"})}
        stage = Stage(
            "ReadFields", "fields", "pipeline.slices.page_fields:read_fields", arguments=own, side_tables=("names",)
        )
        fields = stage.configured(lambda options: options(), self.cache, self.skip_damaged)
        repaired = retry_skipped(fields, self.segments)
        reads = [fields.steps(segment)[-1] for segment in self.segments]
        labels = [segment.labels for segment in self.segments] if {"page", "file"} & {*names} else []
        needs, inputs = () if self.lean else reads, ([step.key for step in reads], repaired, labels)
        arguments = {"fields": fields, "segments": self.segments}
        step = table_step(name, f"{self.cache}/{folder}", work, needs, key_arguments, inputs, **arguments)
        return replace(step, also_reads=partial(tuple, reads), checks_flags=True)
