"""The ranked rows that pass a run's filters. A large run takes the first of each part, and then the first of those."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.slices.filters import RowFilter
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_mask, numbers_of, rows_of_kind, strings, whole
from pipeline.tasks import schemas
from pipeline.tasks.rank import ordering

PASSING = "phrasemill_passing"
Top = tuple[pa.Table, dict[str, int]]
"""The first rows, each kind's together and ranked from 1, and how many rows of each kind pass."""
ROWS_AT_ONCE = 200_000


def passing_rows(
    ranked: str, wanted: RowFilter, kind: str, top: int, listed: bool, columns: list[str] | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield those rows of a kind that pass a filter and are `listed` in a table of `top` rows, or those that are not.

    They are ranked from 1 among all that pass. `columns`, if given, start with `rank`.
    """
    if not (wanted.condition() or wanted.always):
        span = ordering.spans(ranked).get(kind, range(0))
        own = span[:top] if listed else span[top:]
        for first in own[::ROWS_AT_ONCE]:
            rows = tables.read_rows(ranked, first, min(first + ROWS_AT_ONCE, own.stop), columns)
            yield from _ranked_from(rows, first - span.start + 1).to_batches()
        return
    chosen = ", ".join(map(_quoted, columns)) if columns else "*"
    test = f"WHERE (rank <= {top:d} OR {wanted.is_always()}) = {listed}"
    with database.viewing({"ranked": [ranked]}) as connection:
        query = f"SELECT {chosen} {wanted.ranked_anew('FROM ranked', kind)}"
        query += f" LIMIT {top:d}" if listed and not wanted.always else f" {test}"
        yield from connection.sql(query).to_arrow_reader(ROWS_AT_ONCE)


def top_of(ranked: str, top: int, wanted: RowFilter) -> Top:
    passing = ordering.sizes([ranked])
    if wanted.condition():
        with database.viewing({"ranked": [ranked]}) as connection:
            query = f"SELECT kind, count(*) FROM ranked WHERE {wanted.condition()} GROUP BY kind ORDER BY kind DESC"
            passing = dict(connection.sql(query).fetchall())
    batches = [batch for kind in passing for batch in passing_rows(ranked, wanted, kind, top, listed=True)]
    return pa.Table.from_batches(batches) if batches else tables.read_rows(ranked, 0, 0), passing


def _ranked_from(rows: pa.Table, first: int) -> pa.Table:
    ranks = numbers_of(rows["rank"])
    return rows.set_column(0, "rank", as_array(ranks - ranks[:1] + first))


def top_of_part(ranked: str, top: int, wanted: RowFilter, path: str) -> None:
    _write(*top_of(ranked, top, wanted), path)


def merge_tops(tops: Sequence[str], top: int, wanted: RowFilter, path: str) -> None:
    """The parts are in order, so the first rows of a kind are those of the first parts that have any."""
    passing, kept = Counter[str](), dict[str, list[pa.Table]]()
    always = strings(wanted.always)
    for rows, of_part in map(read, tops):
        for kind in of_part:
            own = _ranked_from(rows_of_kind(rows, kind), passing[kind] + 1)
            is_first = as_mask(numbers_of(own["rank"]) <= top)
            kept.setdefault(kind, []).append(own.filter(pc.or_(is_first, pc.is_in(own["key"], always))))
        passing.update(of_part)
    _write(
        pa.concat_tables(
            [rows for pieces in kept.values() for rows in pieces] or [read(tops[0])[0]], promote_options="permissive"
        ),
        passing,
        path,
    )


def pick_merged(rows: str, merged: Sequence[str], keys: Sequence[str], path: str) -> None:
    """Store those merged rows whose key is in one of the columns `keys` of the rows to export."""
    exported = tables.read_whole(rows)
    wanted = pa.concat_arrays([whole(exported[name]).cast(pa.large_string()) for name in keys])
    batches = (batch.filter(pc.is_in(batch["key"], wanted)) for part in merged for batch in tables.read(part))
    tables.write(path, schemas.TOTALS, batches)


def read(path: str) -> Top:
    return tables.read_whole(path), json.loads(tables.read_note(path, PASSING))


def _write(rows: pa.Table, passing: Mapping[str, int], path: str) -> None:
    with tables.writing(path, rows.schema) as store:
        for batch in rows.to_batches():
            store(batch)
        store.notes[PASSING] = json.dumps(passing)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
