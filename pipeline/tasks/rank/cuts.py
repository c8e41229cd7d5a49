"""Sort more rows than one task should: sort each part, cut the whole order into ranges, and give each range a task.

The first row of each row group of a sorted part is a sample of it. The samples say where to cut, and which row groups
a range needs.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from pipeline.store import database, tables
from pipeline.tasks.rank import ordering

SAMPLES, CUTS = "phrasemill_samples", "phrasemill_cuts"
GROUPS_PER_PART, FEWEST_GROUP_ROWS, MOST_GROUP_ROWS = 4, 256, 1 << 17


def sort_items(merged: Sequence[str], parts: int, rank_by: str, memory: int, threads: int, path: str) -> None:
    with database.viewing({"merged": merged}, memory, threads) as connection:
        write_sorted(
            ordering.in_order(connection, ordering.as_merged(connection), rank_by), merged, parts, rank_by, path
        )


def write_sorted(ordered: pa.RecordBatchReader, merged: Sequence[str], parts: int, rank_by: str, path: str) -> None:
    """Store the sorted rows of some merged tables, in row groups small enough to be cut among so many parts."""
    size = sum(map(tables.count_rows, merged)) // (GROUPS_PER_PART * parts)
    kinds, samples = Counter[str](), []
    with tables.writing(path, ordered.schema) as store:
        for batch in tables.in_groups(ordered, min(max(size, FEWEST_GROUP_ROWS), MOST_GROUP_ROWS)):
            samples.append([*_sample(batch, 0, rank_by), len(batch)])
            kinds.update(ordering.kinds_in(batch))
            store(batch)
        store.notes |= {ordering.KINDS: json.dumps(kinds), SAMPLES: json.dumps(samples)}


def choose_cuts(sorted_parts: Sequence[str], path: str) -> None:
    """Store, for each range, the samples at which it starts and ends, and which row groups of each part it needs."""
    sizes = dict(sorted(ordering.sizes(sorted_parts).items(), reverse=True))
    kinds, samples = list(sizes), [json.loads(tables.read_note(stored, SAMPLES)) for stored in sorted_parts]

    def order(sample: Sequence[Any]) -> tuple[int, float, str]:
        return kinds.index(sample[0]), -sample[1], sample[2]

    ordered = sorted((sample for listed in samples for sample in listed), key=order)
    cuts = [
        None,
        *(
            ordered[len(ordered) * part // len(sorted_parts)] if ordered else None
            for part in range(1, len(sorted_parts))
        ),
    ]
    parts = []
    for start, end in zip(cuts, [*cuts[1:], None], strict=True):
        firsts = [max(bisect_left(listed, order(start), key=order) - 1, 0) if start else 0 for listed in samples]
        ends = [bisect_left(listed, order(end), key=order) if end else len(listed) for listed in samples]
        skipped = sum(sample[3] for listed, first in zip(samples, firsts, strict=True) for sample in listed[:first])
        parts.append({"start": start, "end": end, "groups": list(zip(firsts, ends, strict=True)), "skipped": skipped})
    with tables.writing(path, pa.schema([("none", pa.int8())])) as store:
        store.notes[CUTS] = json.dumps({"sizes": sizes, "parts": parts})


def order_part(
    sorted_parts: Sequence[str], cuts: str, part: int, rank_by: str, memory: int, threads: int, path: str
) -> str:
    """Write one file of all.parquet."""
    chosen = json.loads(tables.read_note(cuts, CUTS))
    own = chosen["parts"][part]
    spans = [(stored, range(*groups)) for stored, groups in zip(sorted_parts, own["groups"], strict=True)]

    def rows_before(sample: Sequence[Any] | None, rows: pa.RecordBatch, default: int) -> int:
        return _rows_before(sample, rows, rank_by) if sample else default

    # Only the first row group from each part can start before the range does.
    openings = (tables.read_groups(stored, groups[:1], ["kind", rank_by, "phrase"]) for stored, groups in spans)
    earlier = own["skipped"] + sum(rows_before(own["start"], rows, 0) for rows in chain.from_iterable(openings))
    before = {}
    for kind, size in chosen["sizes"].items():
        before[kind], earlier = max(earlier, 0), earlier - size
    batches = (rows for stored, groups in spans for rows in tables.read_groups(stored, groups))
    in_range = (rows[rows_before(own["start"], rows, 0) : rows_before(own["end"], rows, len(rows))] for rows in batches)
    schema = tables.read_rows(sorted_parts[0], 0, 0).schema
    return ordering.rank_rows(schema, in_range, rank_by, memory, threads, path, before)


def _rows_before(sample: Sequence[Any], rows: pa.RecordBatch, rank_by: str) -> int:
    """Return how many of some sorted rows come before a sample."""

    def is_reached(row: int) -> bool:
        kind, figure, phrase = _sample(rows, row, rank_by)
        return (sample[0], sample[1], phrase) >= (kind, figure, sample[2])  # Kinds and figures descend.

    return bisect_left(range(len(rows)), True, key=is_reached)


def _sample(rows: pa.RecordBatch, row: int, rank_by: str) -> list[Any]:
    return [rows[name][row].as_py() for name in ("kind", rank_by, "phrase")]
