"""Pick the keyphrases of each page of a segment, from its cached occurrences."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.spans import has_space
from nlp.names.use_bits import TENTATIVE
from nlp.ranking import keyphrases
from nlp.ranking.termhood import KINDS, kinds_of
from pipeline.pages import NAME_COLUMNS, PAGES
from pipeline.plan.stages import StageContext
from pipeline.slices.filters import PageSlice, RowFilter
from pipeline.store import database, parallel, tables
from pipeline.store.columns import (
    as_array,
    as_batch,
    as_numbers,
    as_texts,
    numbers_of,
    strings,
    whole,
)
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.count.kept_pages import in_slice

KEYPHRASES = tables.required(
    ("page", pa.int64()),
    ("rank", pa.int64()),
    *((name, pa.large_string()) for name in ("phrase", "kind")),
    ("score", pa.float64()),
    ("count", pa.int64()),
    ("key", pa.large_string()),
)
PICKED = pa.schema([*KEYPHRASES, *map(PAGES.field, NAME_COLUMNS)])
"""The stage's table. It has the columns that name each page, since --lean keeps no other table."""


def pick_keyphrases(context: StageContext, pages: PageSlice, rows: RowFilter, per_page: int) -> None:
    """Store each page's best phrases. Pages are independent, so repeated lines and pages are not dropped."""
    own, tally = context.tables, context.tally
    chosen, listed = in_slice(own, pages), own.pages
    every_page = np.concatenate(
        [np.empty(0, np.int64), *(numbers_of(each["page"]) for each in tables.read(listed, ["page"]))]
    )
    tally.drop("pages", "outside the slice", len(chosen) - chosen.sum())
    tally.totals.update(pages_mined=int(chosen.sum()), occurrences=0, pages_with_keyphrases=0)
    for each in tables.read(listed, ["url"]) if pages.domains else ():
        tally.listed_domains = sorted({*tally.listed_domains, *pages.domains_among(each)})

    def pick(block: occurrences.Block) -> tuple[int, pa.RecordBatch | None]:
        kept = np.flatnonzero(chosen.take(every_page.searchsorted(as_numbers(block.occurrences["page"]))))
        firm = np.count_nonzero(as_numbers(block.occurrences["flags"]).take(kept) & TENTATIVE == 0)
        return int(firm), _picked(block, kept, rows, per_page) if len(kept) else None

    def batches() -> Iterator[pa.RecordBatch]:
        for found, picked in parallel.mapped(pick, occurrences.blocks(own.occurrences), min(context.threads, 2)):
            tally.totals["occurrences"] += found
            if picked:
                tally.totals["pages_with_keyphrases"] += int(np.count_nonzero(as_numbers(picked["rank"]) == 1))
                yield _with_names(picked, listed)

    context.store(PICKED, batches())


def _picked(block: occurrences.Block, kept: NDArray[np.int64], rows: RowFilter, per_page: int) -> pa.RecordBatch:
    page, spelling, flags = (as_numbers(column).take(kept) for column in block.occurrences.columns)
    spellings = block.spellings["spelling"]
    found = keyphrases.candidates(page, spelling, flags, as_texts(block.keys), as_texts(spellings))
    spaced, scores = has_space(as_texts(spellings)), found.scores()
    kinds = kinds_of(found.is_name, spaced.take(found.spelling))

    def described(own: NDArray[np.int64], ranks: NDArray[np.int64]) -> pa.RecordBatch:
        phrase, key = (column.take(as_array(found.spelling[own])) for column in (spellings, block.keys))
        kind = strings(KINDS).take(as_array(kinds[own]))
        return as_batch(KEYPHRASES, found.page[own], ranks, phrase, kind, scores[own], found.uses[own], key)

    passing = np.arange(len(scores))
    if rows.condition():
        passing = _passing(described(passing, passing), rows)
    best, ranks = keyphrases.best(found.page[passing], scores[passing], per_page)
    return described(passing[best], ranks)


def _passing(candidates: pa.RecordBatch, rows: RowFilter) -> NDArray[np.int64]:
    """Return the `rank` of each candidate that passes the filters on rows."""
    with database.connect() as connection:
        database.register(connection, "candidates", pa.Table.from_batches([candidates]).to_reader)
        query = f"SELECT rank FROM (SELECT *, 1 AS sites FROM candidates) WHERE {rows.condition()} ORDER BY rank"
        return numbers_of(connection.sql(query).to_arrow_table()["rank"])


def _with_names(picked: pa.RecordBatch, listed: str) -> pa.RecordBatch:
    groups = tables.groups_holding(listed, "page", as_numbers(picked["page"]))
    pages = pa.Table.from_batches(tables.read_groups(listed, groups, ["page", *NAME_COLUMNS]))
    named = pages.take(pc.index_in(picked["page"], whole(pages["page"])))
    return pa.record_batch([*picked.columns, *(whole(named[name]) for name in NAME_COLUMNS)], schema=PICKED)
