"""The table of the pages that --where holds for."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.plan import steps
from pipeline.plan.stages import ConfiguredStage, download_path
from pipeline.readers.inputs import Segment, short_key
from pipeline.slices.condition import Condition, confined
from pipeline.slices.field_types import Typed
from pipeline.slices.page_fields import PageFields, check_known
from pipeline.store import database, storage, tables
from pipeline.store.columns import as_array, is_text
from pipeline.tally import NO_DATE, Tally

_QUOTING = "Write a date as '2020-04-03' and text as 'text', in single quotes."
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
    for name, bound in condition.compared_by_size:
        values, odd, _ = typed[name]
        if is_text(values) and not odd.isdigit():  # Codes such as 02134 do have the order of their digits.
            raise UserError(
                f"--where compares {name!r} with {bound!r}, but in {segment.label} it has text such as {odd[:40]!r}. "
                "To take such values as missing, name a field of dates with --date-field and ask for `date`, "
                "or use TRY_CAST(field AS DOUBLE)."
            )
    errors = []
    # `zip LIKE '9%'` means the field as it was written, whatever its type.
    for as_text in (some for size in (0, 1, 2) for some in combinations(typed, size)):
        columns = [found.texts(name) if name in as_text else values for name, (values, *_) in typed.items()]
        try:
            return _evaluated(condition, columns, len(found.pages))
        except duckdb.Error as error:
            errors.append(error)
            if "No function matches" not in str(errors[0]):
                break
    raise _explained(errors[0], typed, segment)


def _evaluated(condition: Condition, columns: list[pa.Array], count: int) -> NDArray[np.bool_]:
    if not condition.needs_time:
        columns = [each.cast(pa.date32()) if pa.types.is_timestamp(each.type) else each for each in columns]
    names = ["row", *(f"f{number}" for number in range(len(columns)))]
    table, met = pa.table([as_array(np.arange(count)), *columns], names), np.zeros(count, np.bool_)
    with confined() as connection:
        database.register(connection, "pages", lambda: table.to_reader(1 << 16))
        [(_, kind, *_)] = connection.execute(f"DESCRIBE SELECT {condition.sql} FROM pages").fetchall()
        if kind not in ("BOOLEAN", '"NULL"') and not any(pa.types.is_null(each.type) for each in columns):
            raise UserError("--where must be true or false of a page. Compare the field with something, as in `a > 0`.")
        met[connection.execute(f'SELECT "row" FROM pages WHERE {condition.sql}').fetchnumpy()["row"]] = True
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
