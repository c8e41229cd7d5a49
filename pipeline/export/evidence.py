"""Add to the exported rows what shows where they come from: spellings, sites and sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup, firsts_of
from nlp.arrays.spans import hash_texts
from pipeline.export.sentences import LONGEST_ITEM, concat_sentences, cut_sentences
from pipeline.run import Run
from pipeline.store import parallel, tables
from pipeline.store.columns import (
    as_array,
    as_flags,
    as_lists,
    as_mask,
    as_numbers,
    as_texts,
    firsts,
    numbers_of,
    only_where,
    strings,
    taken,
    whole,
)
from pipeline.tasks import schemas
from pipeline.tasks.chunk.occurrences import places
from pipeline.tasks.text import page_tables

LISTS = ("variants", "top_sites", "top_tlds")
MERGED = ["hash", "name", "count", "top_site", "example", "examples", *LISTS]


def add_evidence(rows: pa.Table, run: Run, in_context: bool = False, longest: int = LONGEST_ITEM) -> pa.Table:
    """Return ranked rows with LISTS, `examples` and the CSV's columns of evidence. An item never seen gets nulls."""
    found = _merged_rows(rows, run.merged, run.scale.threads(1))
    examples = _examples(found, run, in_context, longest)
    first = firsts(examples)
    top = pc.coalesce(pc.struct_field(firsts(whole(found["top_sites"])), "count"), found["count"])
    share = pc.round(pc.divide(top.cast(pa.float64()), found["count"]), 3)
    added = {
        "example": pc.struct_field(first, "text"),
        "example_url": pc.struct_field(first, "url"),
        "top_site": found["top_site"],
        "top_site_share": only_where(whole(share), pc.is_valid(whole(found["top_site"]))),
        "example_page": pc.struct_field(first, "page"),
        "examples": examples,
    }
    return pa.table({name: rows[name] for name in rows.column_names} | added | {name: found[name] for name in LISTS})


def _merged_rows(rows: pa.Table, merged: Sequence[str], threads: int) -> pa.Table:
    """Return the merged row of each ranked one. The merged tables are streamed, since they may be of any size."""
    keys, wanted = whole(rows["key"]).cast(pa.large_string()), Lookup(len(rows))
    numbers, _ = wanted.number(hash_texts(as_texts(keys)))

    def with_wanted_key(batch: pa.RecordBatch) -> pa.RecordBatch:
        return batch.take(as_array(np.flatnonzero(wanted.find(as_numbers(batch["hash"])))))

    batches = (batch for path in merged for batch in tables.read(path, MERGED))
    chosen = list(parallel.mapped(with_wanted_key, batches, threads))
    found = pa.Table.from_batches(chosen) if chosen else tables.read_rows(merged[0], 0, 0, MERGED)
    # A key that has two rows, as Apple and apple do, has one of the kind `name`. A lone row serves both kinds.
    owners, names = wanted.find(numbers_of(found["hash"])) - 1, numbers_of(found["name"])
    places = np.full((wanted.size, 2), -1)
    places[owners, 1 - names] = np.arange(len(found))
    places[owners, names] = np.arange(len(found))
    place = places[numbers, as_flags(pc.equal(whole(rows["kind"]), strings(["name"])[0]))[1].view(np.uint8)]
    return found.take(only_where(as_array(place), as_mask(place >= 0)))


def _examples(found: pa.Table, run: Run, in_context: bool, longest: int) -> pa.LargeListArray:
    """Return each row's list of sentences. A row with a single source has no list, only its `example`."""
    listed, best = whole(found["examples"]), whole(found["example"])
    alone = pc.and_(pc.is_null(listed), pc.is_valid(best))
    owners = np.concatenate([as_numbers(pc.list_parent_indices(listed)), as_numbers(pc.indices_nonzero(alone))])
    packed = np.concatenate([as_numbers(pc.list_flatten(listed)), as_numbers(best.filter(alone))])
    has_text = packed >> schemas.ROW_BITS < len(run.with_text)
    owners, packed = owners[has_text].astype(np.int64), packed[has_text]
    texts = sentences_at(packed[owners.argsort(kind="stable")], run, in_context, longest)
    return as_lists(firsts_of(np.bincount(owners, minlength=len(found))), texts)


def sentences_at(
    places: NDArray[np.int64], run: Run, in_context: bool = False, longest: int = LONGEST_ITEM
) -> pa.StructArray:
    """Return the SENTENCE of each of some occurrences, given as `segment << items.ROW_BITS | occurrence`."""
    wanted, numbers = np.unique(places, return_inverse=True)
    found = concat_sentences(_sentences(wanted, run, in_context, longest))
    return taken(pa.RecordBatch.from_struct_array(found), numbers).to_struct_array()


def _sentences(wanted: NDArray[np.int64], run: Run, in_context: bool, longest: int) -> Iterator[pa.StructArray]:
    segments, rows = np.divmod(wanted, 1 << schemas.ROW_BITS)
    for number in np.flatnonzero(np.bincount(segments)).tolist():
        text, lines, occurrences, _ = run.tables(segment := run.segments[number])
        found = places(occurrences, rows[slice(*segments.searchsorted([number, number + 1]))])
        pages = parallel.ahead(page_tables.read_text(text, lines, found[0]), run.scale.threads(1))
        yield from cut_sentences(pages, found, segment.labels, in_context, longest)


def with_examples(rows: pa.Table, run: Run, in_context: bool = False) -> pa.Table:
    """Add the evidence of rows of all.parquet. One that never stands alone has only a longer phrase's sentences."""
    stands_alone, keys = pc.is_null(whole(rows["within"])), pc.coalesce(rows["within"], rows["key"])
    found = add_evidence(pa.table({"key": keys, "kind": rows["kind"]}), run, in_context)
    added = {name: found[name] for name in found.column_names if name != "key"}
    added |= {name: only_where(whole(found[name]), stands_alone) for name in (*LISTS, "top_site", "top_site_share")}
    return pa.table({name: rows[name] for name in rows.column_names} | added)
