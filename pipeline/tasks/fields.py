"""The steps that read the fields of pages, which are planned only for a run that asks for some."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from pipeline.fields.condition import parse
from pipeline.fields.stored import NAMES_BESIDE
from pipeline.plan.stages import Chain, Stage
from pipeline.plan.steps import Step, table_step
from pipeline.readers.fields import plain
from pipeline.sources import Segment
from pipeline.sources.segment import digest
from pipeline.steps.skipped_files import repaired, retry


def fields_chain(names: Iterable[str], cache: str, skip_damaged: bool) -> Chain:
    """Return the chain of one stage, whose table for a segment is opened with `PageFields`."""
    own = {"own_fields": sorted({plain(name) for name in names} - {"url", "date"})}
    work = "pipeline.steps.read_fields:read_fields"
    stage = Stage("ReadFields", "fields", work, arguments=own, beside=(NAMES_BESIDE,))
    return Chain.up_to(stage, lambda options: options(), cache, skip_damaged)


def choosing(where: str, date_order: str, chain: Chain, segments: Sequence[Segment], lean: bool) -> Step:
    """Return the step that works out --where for the segments of a chain."""
    condition = parse(where)
    fields = fields_chain(condition.fields, chain.cache, chain.skip_damaged)
    retry(fields, segments)
    reads = [fields.steps(segment)[-1] for segment in segments]
    labels = [file.label for each in segments for file in each.files] if {"page", "file"} & {*condition.fields} else []
    inputs = digest([step.key for step in reads], repaired(fields, segments), labels)
    deciding = {"condition": condition, "date_order": date_order, "inputs": inputs}
    work, folder = "pipeline.steps.choose_pages:choose_pages", f"{chain.cache}/chosen"
    step = table_step("ChoosePages", folder, work, () if lean else reads, deciding, fields=fields, segments=segments)
    return replace(step, also_reads=partial(tuple, reads))
