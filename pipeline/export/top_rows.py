"""Go through all the ranked rows that pass a run's filters, where the CSV files take only the first."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.slices.filters import RowFilter
from pipeline.store import database, storage, tables
from pipeline.store.columns import as_array, as_mask, numbers_of, rows_of_kind, strings, whole
from pipeline.tasks import schemas
from pipeline.tasks.rank import ordering

PASSING = "phrasemill_passing"
Top = tuple[pa.Table, dict[str, int]]
"""The first rows, each kind's together and ranked from 1, and how many rows of each kind pass."""
ROWS_AT_ONCE = 200_000


def top_of(ranked: str, top: int, wanted: RowFilter) -> Top:
    passing = ordering.sizes([ranked])
    if not wanted.condition() and not wanted.always:
        firsts = (span[:top] for span in ordering.spans(ranked).values())
        tops = [_ranked_from(tables.read_rows(ranked, span.start, span.stop), 1) for span in firsts]
    else:
        with ordering.viewed([ranked], "ranked") as connection:
            rows = f"FROM ranked WHERE {wanted.condition() or 'true'}"
            passing = dict(connection.sql(f"SELECT kind, count(*) {rows} GROUP BY kind ORDER BY kind DESC").fetchall())
            listed = f"WHERE rank <= {top:d} OR {wanted.is_always()}" if wanted.always else f"LIMIT {top:d}"
            queries = (f"FROM ({wanted.ranked_anew('FROM ranked', kind)} {listed}) ORDER BY rank" for kind in passing)
            tops = [connection.sql(query).to_arrow_table() for query in queries]
    return pa.concat_tables(tops or [tables.read_rows(ranked, 0, 0)]), passing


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
    _write(pa.concat_tables([rows for pieces in kept.values() for rows in pieces] or [read(tops[0])[0]]), passing, path)


def pick_merged(rows: str, merged: Sequence[str], keys: Sequence[str], path: str) -> None:
    """Store those merged rows whose key is in one of the columns `keys` of the rows to export."""
    exported = tables.read_whole(rows)
    wanted = pa.concat_arrays([whole(exported[name]).cast(pa.large_string()) for name in keys])
    batches = (batch.filter(pc.is_in(batch["key"], wanted)) for part in merged for batch in tables.read(part))
    tables.write(path, schemas.TOTALS, batches)


def read(path: str) -> Top:
    return tables.read_whole(path), json.loads(tables.read_note(path, PASSING.encode()))


def _write(rows: pa.Table, passing: Mapping[str, int], path: str) -> None:
    with storage.writing(path) as draft, tables.parquet_writer(draft, rows.schema) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata({PASSING: json.dumps(passing)})


def every_row(
    ranked: str, wanted: RowFilter, kind: str, top: int, columns: Mapping[str, str]
) -> Iterator[pa.RecordBatch]:
    """Yield those of one kind, ranked from 1 and the listed ones first. `columns` gives each column its new name."""
    if wanted.condition() or wanted.always:
        return _filtered(ranked, wanted, kind, top, columns)
    return (batch.rename_columns(dict(columns)) for batch in _of_kind(ranked, kind, list(columns)))


def _of_kind(ranked: str, kind: str, columns: list[str]) -> Iterator[pa.RecordBatch]:
    span = ordering.spans(ranked).get(kind, range(0))
    for first in span[::ROWS_AT_ONCE]:
        rows = tables.read_rows(ranked, first, min(first + ROWS_AT_ONCE, span.stop), columns)
        yield from rows.combine_chunks().to_batches()


def _filtered(
    ranked: str, wanted: RowFilter, kind: str, top: int, columns: Mapping[str, str]
) -> Iterator[pa.RecordBatch]:
    chosen = ", ".join(f"{_quoted(name)} AS {_quoted(heading)}" for name, heading in columns.items())
    order = f"ORDER BY rank > {top:d} AND NOT {wanted.is_always()}, rank" if wanted.always else ""
    with storage.open_local(ranked) as local, database.connect() as connection:
        query = f"SELECT {chosen} {wanted.ranked_anew(database.parquet([local]), kind)} {order}"
        yield from connection.sql(query).to_arrow_reader(ROWS_AT_ONCE)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
