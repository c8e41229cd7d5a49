"""The steps that read the fields of pages, which are planned only for a run that asks for some."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pipeline.code_hash import digest
from pipeline.plan.stages import Chain, Stage, repaired, retry
from pipeline.plan.steps import Step, table_step
from pipeline.readers.fields import plain
from pipeline.readers.inputs import Segment
from pipeline.slices.condition import parse
from pipeline.slices.page_fields import NAMES_BESIDE


def fields_chain(names: Iterable[str], cache: str, skip_damaged: bool) -> Chain:
    """Return the chain of one stage, whose table for a segment is opened with `PageFields`."""
    own = {"own_fields": sorted({plain(name) for name in names} - {"url", "date"})}
    work = "pipeline.slices.page_fields:read_fields"
    stage = Stage("ReadFields", "fields", work, arguments=own, beside=(NAMES_BESIDE,))
    return Chain.up_to(stage, lambda options: options(), cache, skip_damaged)


def choosing(where: str, date_order: str, chain: Chain, segments: Sequence[Segment], lean: bool) -> Step:
    """Return the step that works out --where for the segments of a chain."""
    condition, work = parse(where), "pipeline.slices.choose_pages:choose_pages"
    deciding = {"condition": condition, "date_order": date_order}
    return on_fields("ChoosePages", "chosen", work, condition.fields, deciding, chain, segments, lean)


def on_fields(
    name: str,
    folder: str,
    work: str,
    names: Sequence[str],
    deciding: Mapping[str, Any],
    chain: Chain,
    segments: Sequence[Segment],
    lean: bool,
) -> Step:
    """Return a step that writes one table from some fields of all the pages of a run."""
    fields = fields_chain(names, chain.cache, chain.skip_damaged)
    retry(fields, segments)
    reads = [fields.steps(segment)[-1] for segment in segments]
    labels = [file.label for each in segments for file in each.files] if {"page", "file"} & {*names} else []
    deciding = {**deciding, "inputs": digest([step.key for step in reads], repaired(fields, segments), labels)}
    needs, folder = () if lean else reads, f"{chain.cache}/{folder}"
    step = table_step(name, folder, work, needs, deciding, fields=fields, segments=segments)
    return replace(step, also_reads=partial(tuple, reads), checks_flags=True)
