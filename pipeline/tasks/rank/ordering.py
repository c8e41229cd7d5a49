"""Sort rows by kind and figure, and write them as all.parquet."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import numbered
from nlp.arrays.spans import FIRST_BYTES
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_flags, as_numbers, as_texts, values_at, whole
from pipeline.store.spill import held_within, pop_each

Query = Callable[[Any], str]
"""Returns the SQL that makes the rows to rank, given a database with the view `merged`."""
GROUP_ROWS, SORTED_BYTES_PER_MEGABYTE = 1 << 15, 100_000
KINDS = "phrasemill_kinds"
"""The note in the file's footer that gives the number of rows of each kind, in their order."""

WRITER_OPTIONS: dict[str, Any] = {
    "use_dictionary": ["kind", "type", "count", "pages", "sites", "total"],
    "column_encoding": {"rank": "DELTA_BINARY_PACKED"},
    "write_statistics": ["rank", "kind"],
    "store_schema": False,
    "compression": "zstd",
}
"""Users open all.parquet with their own tools, so it keeps to common encodings, and to Parquet's own types."""


def as_merged(connection: Any) -> str:
    return "SELECT phrase, count, pages, sites, 'item' AS kind, key, variants FROM merged"


def rank_items(
    merged: Sequence[str], rank_by: str, memory: int, threads: int, path: str, query: Query = as_merged
) -> str:
    """Write all.parquet as one file."""
    with database.viewing({"merged": merged}, memory, threads) as connection:
        return write(in_order(connection, query(connection), rank_by), path)


def _registered(connection: Any, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> str:
    """Return the SQL that reads those of some batches' rows that have a kind. It can run once.

    DuckDB trusts the schema, and Parquet gives a dictionary of large strings back as one of small strings.
    """
    as_declared = (batch.cast(schema) for batch in batches)
    database.register(connection, "batches", lambda: pa.RecordBatchReader.from_batches(schema, as_declared))
    return "FROM batches WHERE kind IS NOT NULL"


def in_order(connection: Any, rows: str, rank_by: str) -> pa.RecordBatchReader:
    """Return the rows of a query, with each kind's together. Ties break on the phrase."""
    return connection.sql(f'FROM ({rows}) ORDER BY kind DESC, "{rank_by}" DESC, phrase').to_arrow_reader(GROUP_ROWS)


def rank_rows(
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    rank_by: str,
    memory: int,
    threads: int,
    path: str,
    before: Mapping[str, int] | None = None,
) -> str:
    """Sort rows, and write them as all.parquet, or as one file of it if `before` is given."""
    with ordered(schema, batches, rank_by, memory, threads) as rows:
        return write(rows, path, before)


@contextmanager
def ordered(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], rank_by: str, memory: int, threads: int
) -> Iterator[pa.RecordBatchReader]:
    """Give rows in the order of `in_order`, less any that have no kind. DuckDB sorts them only if they must spill."""
    held, fits = held_within(rest := iter(batches), memory * SORTED_BYTES_PER_MEGABYTE)
    if fits:
        types = zip(schema.names, schema.types, strict=True)
        columns = {name: pa.chunked_array([rows[name] for rows in held] or [pa.nulls(0, kind)]) for name, kind in types}
        held.clear()
        yield _sorted(columns, rank_by).to_reader()
        return
    with database.connect(memory, threads) as connection:
        yield in_order(connection, _registered(connection, schema, chain(pop_each(held), rest)), rank_by)


def _sorted(columns: dict[str, pa.ChunkedArray], rank_by: str) -> pa.Table:
    """Sort rows a column at a time. Each is taken out of `columns`, so that the next can reuse its memory."""
    columns |= {name: whole(columns[name]) for name in ("kind", rank_by, "phrase")}
    order = _order(columns["kind"], as_numbers(columns[rank_by]), columns["phrase"].cast(pa.large_string()))
    return pa.table({name: _plain_values(whole(columns.pop(name)), order) for name in list(columns)})


def _plain_values(column: pa.Array, rows: NDArray[np.int64]) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return column.dictionary.take(_plain_values(column.indices, rows))
    if (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)) and not column.null_count:
        return as_array(as_numbers(column).take(rows))
    return values_at(column, rows)


def _order(kinds: pa.Array, figures: NDArray[Any], phrases: pa.LargeStringArray) -> NDArray[np.int64]:
    """Return the rows that have a kind, in order.

    Each row is packed into one integer: the place of its kind and figure, the first bits of its phrase, and its number.
    Whole phrases are compared only among rows whose first two parts tie.
    """
    kinds = kinds.dictionary_encode()
    of_kind = pc.rank(kinds.dictionary, "descending").take(kinds.indices)
    rows = np.flatnonzero(as_flags(of_kind.is_valid())[1])
    figures = figures.take(rows)
    numbers, firsts = numbered(figures.astype(np.float64, copy=False).view(np.uint64))
    of_figure = np.empty(len(firsts), np.uint64)
    of_figure[figures.take(firsts).argsort()[::-1]] = np.arange(len(firsts))
    places = (as_numbers(of_kind.drop_null()) - np.uint64(1)) * np.uint64(len(firsts)) + of_figure.take(numbers)

    place_bits, row_bits = max(int(places.max(initial=0)).bit_length(), 1), len(kinds).bit_length()
    starts = _first_bytes(phrases).take(rows) >> place_bits + row_bits
    packed = places << 64 - place_bits | starts << row_bits | rows.view(np.uint64)
    packed.sort()
    order, prefixes = packed.view(np.int64) & (1 << row_bits) - 1, packed >> row_bits

    is_tied = np.zeros(len(rows) + 1, np.bool_)
    is_tied[1:-1] = prefixes[1:] == prefixes[:-1]
    tied = np.flatnonzero(is_tied[1:] | is_tied[:-1])
    ties = pa.record_batch({"prefix": as_array(prefixes.take(tied)), "phrase": values_at(phrases, order.take(tied))})
    order[tied] = order[tied[as_numbers(pc.sort_indices(ties, [("prefix", "ascending"), ("phrase", "ascending")]))]]
    return order


def _first_bytes(texts: pa.LargeStringArray) -> NDArray[np.uint64]:
    """Return the first eight bytes of each text, padded with zeros, as a number that sorts as they do."""
    data, offsets = as_texts(texts)
    from_each_byte = np.ndarray(len(data) + 1, np.uint64, np.append(data, np.zeros(8, np.uint8)), strides=(1,))
    return (from_each_byte[offsets[:-1]] & FIRST_BYTES.take(np.diff(offsets), mode="clip")).byteswap()


def write(ordered: pa.RecordBatchReader, path: str, before: Mapping[str, int] | None = None) -> str:
    """Number the rows and store them. `before` has the rows of each kind that earlier files of all.parquet hold.

    The row groups are of one size, so that the file does not depend on how the rows were batched.
    """
    kinds: Counter[str] = Counter()
    schema = ordered.schema.insert(0, pa.field("rank", pa.int64()))
    with tables.writing(path, schema, hold=schema.names if before is None else (), **WRITER_OPTIONS) as store:
        for batch in tables.in_groups(ordered, GROUP_ROWS):
            ranks = []
            for kind, size in kinds_in(batch).items():
                first = kinds[kind] + (before or {}).get(kind, 0) + 1
                ranks.append(np.arange(first, first + size))
                kinds[kind] += size
            store(batch.add_column(0, "rank", as_array(np.concatenate(ranks))))
        store.notes[KINDS] = json.dumps(kinds)
    return f"{kinds.total():,} rows ranked"


def kinds_in(rows: pa.RecordBatch) -> dict[str, int]:
    """Count some sorted rows by kind."""
    kinds = rows["kind"]
    if kinds[0] == kinds[-1]:
        return {kinds[0].as_py(): len(kinds)}
    return {pair["values"]: pair["counts"] for pair in kinds.value_counts().to_pylist()}


def sizes(ranked: Sequence[str]) -> dict[str, int]:
    """Return how many rows there are of each kind, in their order, given the files of all.parquet."""
    return dict(sum((Counter(json.loads(tables.read_note(path, KINDS))) for path in ranked), Counter()))


def spans(ranked: str) -> dict[str, range]:
    """Return where the rows of each kind lie in one file."""
    own = sizes([ranked])
    return {kind: range(end - own[kind], end) for kind, end in zip(own, accumulate(own.values()), strict=True)}
