"""Read the fields of a segment's pages. Only a run that asks for fields does so, and no text is kept."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa

from pipeline import pages
from pipeline.fields import stored
from pipeline.readers.page_names import safe_name
from pipeline.readers.reading import Document, Rows
from pipeline.steps import reading
from pipeline.steps.stage_run import StageRun
from pipeline.store import tables
from pipeline.store.arrays import as_mask
from pipeline.store.columns import strings


def read_fields(run: StageRun, own_fields: Sequence[str]) -> None:
    known: dict[str, None] = {}
    schema = stored.schema(own_fields)

    def batches() -> Iterator[pa.RecordBatch]:
        yield from _batches(reading.contents(run, own_fields=own_fields, known_fields=known), own_fields, schema)
        tables.write(stored.names_beside(run.path), stored.NAMES, [pa.record_batch([strings(known)], stored.NAMES)])

    run.store(schema, batches())


def _batches(found: Iterable[Document | Rows], own: Sequence[str], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for kind, run in groupby(found, type):
        if kind is Document:
            documents = (each.as_page(b"") for each in run if isinstance(each, Document))
            yield from (_with_own(batch, [None] * len(own), False, schema) for batch in pages.batches(documents))
        for rows in (each for each in run if isinstance(each, Rows)):
            size = len(rows.contents)
            numbers, files = range(rows.number, rows.number + size), [rows.file] * size
            batch = pages.from_columns(
                numbers, rows.urls, [b""] * size, rows.ids, files, rows.places(), rows.dates, [None] * size
            )
            yield _with_own(batch, [rows.own_fields.get(name) for name in own], rows.decimal_commas, schema)


def _with_own(
    batch: pa.RecordBatch, own: list[Sequence[str] | None], decimal_commas: bool, schema: pa.Schema
) -> pa.RecordBatch:
    columns = [
        pa.nulls(len(batch), pa.large_string()) if texts is None else strings(map(_safe, texts)) for texts in own
    ]
    commas = as_mask(np.full(len(batch), decimal_commas))
    return pa.record_batch([*batch.select(stored.COMMON).columns, commas, *columns], schema)


def _safe(value: str) -> str:
    """A field may hold an address, whose secrets must stay out of the cache too."""
    value = value.strip()
    return safe_name(value) if "://" in value[:12] and " " not in value else value
