"""Go through all the ranked rows that pass a run's filters, where the CSV files take only the first."""

from collections.abc import Iterator, Mapping

import pyarrow as pa

from pipeline.steps.slices import RowFilter
from pipeline.store import database, storage

ROWS_AT_ONCE = 200_000


def rows(ranked: str, wanted: RowFilter, kind: str, columns: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
    """Yield those of one kind in order, ranked from 1. `columns` gives each wanted column its new name."""
    chosen = ", ".join(
        f"{'row_number() OVER ()' if name == 'rank' else _quoted(name)} AS {_quoted(heading)}"
        for name, heading in columns.items()
    )
    condition = f"kind = {database.literal(kind)} AND {wanted.condition() or 'true'}"
    with storage.reading(ranked) as local, database.connect() as connection:
        query = f"SELECT {chosen} FROM ({database.parquet([local])} WHERE {condition})"
        yield from connection.sql(query).to_arrow_reader(ROWS_AT_ONCE)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
