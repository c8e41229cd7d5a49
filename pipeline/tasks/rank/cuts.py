"""Sort more rows than one task should: sort each share, cut the order into stretches, and give each stretch a task.

The first row of each row group of a sorted share is a sample of it. The samples say where to cut, and which row groups
a stretch needs.
"""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from pipeline.store import database, storage, tables
from pipeline.tasks.rank import ordering

SAMPLES, CUTS = "phrasemill_samples", "phrasemill_cuts"
GROUPS_PER_PART, FEWEST_GROUP_ROWS, MOST_GROUP_ROWS = 4, 256, 1 << 17


def sort_items(merged: Sequence[str], parts: int, rank_by: str, memory: int, threads: int, path: str) -> None:
    with ordering.viewed(merged, "merged", memory, threads) as connection:
        write_sorted(
            ordering.in_order(connection, ordering.as_merged(connection), rank_by), merged, parts, rank_by, path
        )


def write_sorted(ordered: pa.RecordBatchReader, merged: Sequence[str], parts: int, rank_by: str, path: str) -> None:
    """Store the rows that were made of some merged tables, to be cut among so many parts."""
    size = sum(map(tables.count_rows, merged)) // (GROUPS_PER_PART * parts)
    kinds, samples = Counter[str](), []
    with storage.writing(path) as draft, tables.parquet_writer(draft, ordered.schema) as writer:
        for batch in tables.in_groups(ordered, min(max(size, FEWEST_GROUP_ROWS), MOST_GROUP_ROWS)):
            samples.append([*(batch[name][0].as_py() for name in ("kind", rank_by, "phrase")), len(batch)])
            kinds.update(ordering.kinds_in(batch))
            writer.write_batch(batch)
        writer.add_key_value_metadata({ordering.KINDS: json.dumps(kinds), SAMPLES: json.dumps(samples)})


def choose_cuts(shares: Sequence[str], path: str) -> None:
    """Store, for each part, the places where it starts and ends, and the row groups of each share that may reach it."""
    sizes = dict(sorted(ordering.sizes(shares).items(), reverse=True))
    kinds, samples = list(sizes), [json.loads(tables.read_note(share, SAMPLES.encode())) for share in shares]

    def order(sample: Sequence[Any]) -> tuple[int, float, str]:
        return kinds.index(sample[0]), -sample[1], sample[2]

    ordered = sorted((sample for listed in samples for sample in listed), key=order)
    cuts = [None, *(ordered[len(ordered) * part // len(shares)] if ordered else None for part in range(1, len(shares)))]
    parts = []
    for start, end in zip(cuts, [*cuts[1:], None], strict=True):
        firsts = [max(bisect_left(listed, order(start), key=order) - 1, 0) if start else 0 for listed in samples]
        ends = [bisect_left(listed, order(end), key=order) if end else len(listed) for listed in samples]
        skipped = sum(sample[3] for listed, first in zip(samples, firsts, strict=True) for sample in listed[:first])
        parts.append({"start": start, "end": end, "groups": list(zip(firsts, ends, strict=True)), "skipped": skipped})
    with storage.writing(path) as draft, tables.parquet_writer(draft, pa.schema([("none", pa.int8())])) as writer:
        writer.add_key_value_metadata({CUTS: json.dumps({"sizes": sizes, "parts": parts})})


def order_part(shares: Sequence[str], cuts: str, part: int, rank_by: str, memory: int, threads: int, path: str) -> str:
    """Write one part of all.parquet."""
    chosen = json.loads(tables.read_note(cuts, CUTS.encode()))
    own = chosen["parts"][part]
    spans = zip(shares, own["groups"], strict=True)
    batches = (batch for stored, groups in spans for batch in tables.read_groups(stored, range(*groups)))
    too_early, in_time = _before(own["start"], rank_by) or "false", _before(own["end"], rank_by) or "true"
    with database.connect(memory, threads) as connection:
        rows = ordering.registered(connection, tables.read_rows(shares[0], 0, 0).schema, batches)
        connection.execute(f"CREATE TABLE near AS {rows}")
        earlier = own["skipped"] + connection.sql(f"SELECT count(*) FROM near WHERE {too_early}").fetchall()[0][0]
        before = {}
        for kind, size in chosen["sizes"].items():
            before[kind], earlier = max(earlier, 0), earlier - size
        ordered = ordering.in_order(connection, f"FROM near WHERE NOT ({too_early}) AND ({in_time})", rank_by)
        return ordering.write(ordered, path, before)


def _before(place: Sequence[Any] | None, rank_by: str) -> str:
    """Return the SQL that says whether a row comes before a kind, a figure and a phrase."""
    if place is None:
        return ""
    kind, figure = map(database.literal, place[:2])
    phrase = f"decode(unhex('{place[2].encode().hex()}'))"  # A match may hold a NUL, which would end the query.
    same_kind = f'"{rank_by}" > {figure} OR "{rank_by}" = {figure} AND phrase < {phrase}'
    return f"kind > {kind} OR kind = {kind} AND ({same_kind})"
