"""Take the first rows of each kind that pass a filter: from one file, or from each part and then from their tops."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline import items
from pipeline.steps import ranking
from pipeline.steps.slices import RowFilter
from pipeline.store import database, storage, tables
from pipeline.store.arrays import as_array
from pipeline.store.columns import rows_of_kind, whole

PASSING = "phrasemill_passing"
Top = tuple[pa.Table, dict[str, int]]
"""The first rows, each kind's together and ranked from 1, and how many rows of each kind pass."""


def top_of(ranked: str, top: int, wanted: RowFilter) -> Top:
    passing = ranking.sizes([ranked])
    if not wanted.condition():
        firsts = (span[:top] for span in ranking.spans(ranked).values())
        tops = [tables.read_rows(ranked, span.start, span.stop) for span in firsts]
    else:
        with ranking.viewed([ranked], "ranked") as connection:
            rows = f"FROM ranked WHERE {wanted.condition()}"
            passing = dict(connection.sql(f"SELECT kind, count(*) {rows} GROUP BY kind ORDER BY kind DESC").fetchall())
            queries = (f"{rows} AND kind = {database.literal(kind)} ORDER BY rank LIMIT {top:d}" for kind in passing)
            tops = [connection.sql(query).to_arrow_table() for query in queries]
    return _renumbered(tops or [tables.read_rows(ranked, 0, 0)]), passing


def _renumbered(tops: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(rows.set_column(0, "rank", as_array(np.arange(len(rows)) + 1)) for rows in tops)


def top_of_part(ranked: str, top: int, wanted: RowFilter, path: str) -> None:
    _write(*top_of(ranked, top, wanted), path)


def merge_tops(tops: Sequence[str], top: int, path: str) -> None:
    """The parts are in order, so the first rows of a kind are those of the first parts that have any."""
    passing, kept = Counter[str](), dict[str, list[pa.Table]]()
    for rows, of_part in map(read, tops):
        for kind in of_part:
            if passing[kind] < top:
                kept.setdefault(kind, []).append(rows_of_kind(rows, kind).slice(0, top - passing[kind]))
        passing.update(of_part)
    _write(_renumbered([pa.concat_tables(pieces) for pieces in kept.values()] or [read(tops[0])[0]]), passing, path)


def pick_merged(rows: str, merged: Sequence[str], keys: Sequence[str], path: str) -> None:
    """Store those merged rows whose key is in one of the columns `keys` of the rows to export."""
    exported = tables.read_whole(rows)
    wanted = pa.concat_arrays([whole(exported[name]).cast(pa.large_string()) for name in keys])
    batches = (batch.filter(pc.is_in(batch["key"], wanted)) for part in merged for batch in tables.read(part))
    tables.write(path, items.TOTALS, batches)


def read(path: str) -> Top:
    return tables.read_whole(path), json.loads(tables.read_note(path, PASSING.encode()))


def _write(rows: pa.Table, passing: Mapping[str, int], path: str) -> None:
    with storage.writing(path) as draft, tables.parquet_writer(draft, rows.schema) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata({PASSING: json.dumps(passing)})
