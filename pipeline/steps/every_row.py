"""Go through all the ranked rows that pass a run's filters, where the CSV files take only the first."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from pipeline.steps import ranking
from pipeline.steps.slices import RowFilter
from pipeline.store import database, storage, tables

ROWS_AT_ONCE = 200_000


def rows(ranked: str, wanted: RowFilter, kind: str, top: int, columns: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
    """Yield those of one kind, ranked from 1 and the listed ones first. `columns` gives each column its new name."""
    if wanted.condition() or wanted.always:
        return _filtered(ranked, wanted, kind, top, columns)
    return (batch.rename_columns(dict(columns)) for batch in _of_kind(ranked, kind, list(columns)))


def _of_kind(ranked: str, kind: str, columns: list[str]) -> Iterator[pa.RecordBatch]:
    span = ranking.spans(ranked).get(kind, range(0))
    for first in span[::ROWS_AT_ONCE]:
        rows = tables.read_rows(ranked, first, min(first + ROWS_AT_ONCE, span.stop), columns)
        yield from rows.combine_chunks().to_batches()


def _filtered(
    ranked: str, wanted: RowFilter, kind: str, top: int, columns: Mapping[str, str]
) -> Iterator[pa.RecordBatch]:
    chosen = ", ".join(f"{_quoted(name)} AS {_quoted(heading)}" for name, heading in columns.items())
    order = f"ORDER BY rank > {top:d} AND NOT {wanted.is_always()}, rank" if wanted.always else ""
    with storage.reading(ranked) as local, database.connect() as connection:
        query = f"SELECT {chosen} {wanted.ranked_anew(database.parquet([local]), kind)} {order}"
        yield from connection.sql(query).to_arrow_reader(ROWS_AT_ONCE)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
