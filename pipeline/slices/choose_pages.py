"""The table of the pages that --where holds for."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.plan import steps
from pipeline.plan.stages import ConfiguredStage, download_path
from pipeline.readers.inputs import Segment, short_key
from pipeline.slices.comparisons import WRITTEN, Fitting
from pipeline.slices.condition import Condition, confined
from pipeline.slices.field_types import Typed
from pipeline.slices.page_fields import PageFields, check_known
from pipeline.store import database, storage, tables
from pipeline.store.columns import as_array
from pipeline.tally import NO_DATE, Tally

_QUOTING = "Write a date as '2020-04-03' and text as 'text', in single quotes."
_NO_TRUTH = "--where must be true or false of a page. Compare the field with something, as in `a > 0`."
CHOSEN = tables.required(("segment", pa.int64()), ("page", pa.int64()))
"""`segment` is the `short_key` of the page's segment."""


def choose_pages(
    fields: ConfiguredStage, segments: Sequence[Segment], condition: Condition, date_order: str, path: str
) -> str:
    """Write the table of chosen pages."""
    paths, tally = fields_read(fields, segments), Tally()
    check_known("--where", condition.fields, paths, " Text goes in single quotes.")

    def batches() -> Iterator[pa.RecordBatch]:
        for segment, own in zip(segments, paths, strict=True):
            found = PageFields(own, segment, date_order)
            pages = found.pages[holds(condition, found, segment, tally)]
            tally.totals["pages_chosen"] += len(pages)
            yield chosen_batch(segment.key, pages)

    tables.write(path, CHOSEN, batches(), tally)
    return str(tally)


def fields_read(fields: ConfiguredStage, segments: Sequence[Segment]) -> list[str]:
    """Return each segment's table of fields. Write any that is missing, as all are with --lean."""
    for segment in segments:
        download = download_path(fields.cache, segment)
        with storage.workspace([download], download.__eq__):
            steps.run_missing(fields.steps(segment)[-1])
    return [fields.table(segment).path for segment in segments]


def holds(condition: Condition, found: PageFields, segment: Segment, tally: Tally) -> NDArray[np.bool_]:
    """Say which of a segment's pages meet a condition."""
    import duckdb

    typed = {name: found.typed(name) for name in condition.fields}
    for _, odd, unread in typed.values():
        tally.drop("dates", NO_DATE, unread, odd)
    columns = {"row": as_array(np.arange(len(found.pages)))}
    for number, (name, (values, *_)) in enumerate(typed.items()):
        columns |= {f"f{number}": values, f"{WRITTEN}f{number}": found.texts(name)}
    table, met = pa.table(columns), np.zeros(len(found.pages), np.bool_)
    with confined() as connection:
        database.register(connection, "pages", lambda: table.to_reader(1 << 16))
        try:
            sql = Fitting(connection, typed, found.date_order, segment.label).sql(condition.sql)
            [(_, kind, *_)] = connection.execute(f"DESCRIBE SELECT {sql} FROM pages").fetchall()
            if kind not in ("BOOLEAN", '"NULL"') and not any(map(pa.types.is_null, table.schema.types)):
                raise UserError(_NO_TRUTH)
            met[connection.execute(f'SELECT "row" FROM pages WHERE {sql}').fetchnumpy()["row"]] = True
        except duckdb.Error as error:
            raise _explained(error, typed, segment) from None
    return met


def _explained(error: Exception, typed: dict[str, Typed], segment: Segment) -> UserError:
    kinds = {
        "bool": "true or false",
        "int64": "numbers",
        "double": "numbers",
        "timestamp[us]": "dates",
        "null": "nothing",
    }
    held = [
        f"{name!r} holds {kinds.get(str(values.type)) or 'text' + f', such as {odd[:40]!r}' * bool(odd)}"
        for name, (values, odd, _) in typed.items()
    ]
    cause = (
        str(error).partition("\n")[0].partition(": ")[2].partition(" - an explicit")[0].partition(" when casting")[0]
    )
    has_text = any(odd and not unread for _, odd, unread in typed.values())
    cure = " To take text that is no number as missing, use TRY_CAST(field AS DOUBLE)." * has_text
    where = f"In {segment.label}, {'; '.join(held)}. " * bool(held)
    return UserError(f"--where cannot be worked out ({cause[:200]}). {where}{_QUOTING}{cure}")


def chosen_batch(segment_key: str, pages: NDArray[np.int64]) -> pa.RecordBatch:
    return pa.record_batch([as_array(np.full(len(pages), short_key(segment_key))), as_array(pages)], CHOSEN)
