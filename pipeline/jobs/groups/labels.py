"""Label every page of a run with its group. For any period the label is the day, so one day's news can be seen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import UserError
from pipeline.jobs.groups import PERIODS, GroupBy, naming_group_by
from pipeline.jobs.groups.counting import LABELS
from pipeline.plan.stages import ConfiguredStage
from pipeline.readers.fields import plain
from pipeline.readers.inputs import Segment
from pipeline.slices import choose_pages
from pipeline.slices.choose_pages import fields_read, holds
from pipeline.slices.page_fields import LISTED, PageFields, check_known, known_fields
from pipeline.store import tables
from pipeline.store.columns import as_array, only_where, strings
from pipeline.tally import NO_DATE, Tally, listed


def label_pages(fields: ConfiguredStage, segments: Sequence[Segment], by: GroupBy, date_order: str, path: str) -> str:
    """Write the table of LABELS."""
    paths, tally = fields_read(fields, segments), Tally()
    if by.period not in PERIODS:
        check_known("--group-by", by.fields, paths, f" It also takes {', '.join(PERIODS)}, or a condition.")

    def batches() -> Iterator[pa.RecordBatch]:
        for segment, own in zip(segments, paths, strict=True):
            found = PageFields(own, segment, date_order)
            labels = _labels(by, found, segment, tally)
            tally.totals.update(pages=len(labels), pages_labelled=len(labels) - labels.null_count)
            groups = pc.floor_temporal(labels, unit=by.period) if by.period in PERIODS else labels
            texts = (pc.fill_null(each.cast(pa.large_string()), strings([""])[0]) for each in (labels, groups))
            columns = [*choose_pages.chosen_batch(segment.key, found.pages).columns, *texts]
            yield pa.record_batch(columns, LABELS)
        if by.period in PERIODS and tally.totals["pages"] and not tally.totals["pages_labelled"]:
            raise _no_dates(by, paths, tally)

    tables.write(path, LABELS, batches(), tally)
    return str(tally)


def _labels(by: GroupBy, found: PageFields, segment: Segment, tally: Tally) -> pa.Array:
    if by.test:
        with naming_group_by():
            tests = by.test, replace(by.test, sql=f"NOT ({by.test.sql})")
            true, false = (holds(test, found, segment, tally if test is by.test else Tally()) for test in tests)
        labels = strings(["", by.name, f"not ({by.name})"]).take(as_array(true + 2 * false.astype(np.int8)))
        return only_where(labels, pc.binary_length(labels).cast(pa.bool_()))
    if by.period in PERIODS:
        has_dates = found.texts("date").null_count < len(found.pages)
        values, odd, unread = found.dates("date" if has_dates else by.name)
    else:
        values, odd, unread = found.typed(by.name)
    if pa.types.is_timestamp(values.type):
        tally.drop("dates", NO_DATE, unread, odd)
        return values.cast(pa.date32())
    # Numbers stay as they were written, since 1.1 and 1.10 may be two versions. But 4.0 is 4.
    written = only_where(found.texts(by.name), pc.is_valid(values))
    if pa.types.is_floating(values.type):
        return pc.replace_substring_regex(written, r"^(-?\d+)[.,]00?$", r"\1")
    return pc.utf8_lower(written) if pa.types.is_boolean(values.type) else written


def _no_dates(by: GroupBy, paths: Sequence[str], tally: Tally) -> UserError:
    cause = f"no date can be read, such as {odd!r}" if (odd := tally.examples.get(NO_DATE)) else "no page has a date"
    cure = "Name the field that holds the dates with --date-field"
    if by.name in map(plain, known_fields(paths)):
        cure += f""", or give --group-by '"{by.name}"' for the column of that name"""
    return UserError(f"--group-by {by.name}: {cause}. {cure}. The fields are {listed(known_fields(paths), LISTED)}.")
