"""Give the rows of a table of matches a sentence from each of their pages, as far as the report has room."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline import items
from pipeline.steps.evidence import sentences_at
from pipeline.steps.segment_views import register_counts
from pipeline.steps.trail import Trail
from pipeline.store import database
from pipeline.store.arrays import as_array, as_lists, as_numbers
from pipeline.store.columns import numbers_of, whole

FEWEST_PAGES, MOST_PAGES = 3, 500
"""Of one row."""
ROOM = 10_000
"""For sentences beyond each row's fewest, which is about a megabyte."""
PLACES = """
SELECT row, unnest(min(place, {most})) AS place
FROM (
    SELECT row, min((segment::BIGINT << {bits}) + occurrence) AS place
    FROM counts JOIN wanted USING (key) GROUP BY row, segment, page
) GROUP BY row ORDER BY ALL
"""


def pages_shown(rows: pa.Table) -> int:
    """Return the most pages that each row can have."""
    pages = numbers_of(rows["pages"]).clip(0, MOST_PAGES)
    rows_with_as_many = np.bincount(pages, minlength=MOST_PAGES + 1)[::-1].cumsum()[::-1]
    return FEWEST_PAGES + int(rows_with_as_many[FEWEST_PAGES + 1 :].cumsum().searchsorted(ROOM, "right"))


def with_more_sentences(rows: pa.Table, counts: Sequence[str], trail: Trail, memory: int) -> pa.Table:
    """Lengthen each row's `examples`, which keep their first places. `counts` must be by page."""
    examples, most = whole(rows["examples"]), pages_shown(rows)
    sizes = np.diff(as_numbers(examples.offsets))
    wanted = as_array(np.flatnonzero(sizes < numbers_of(rows["pages"]).clip(0, most)))
    if not len(wanted):
        return rows
    with database.connect(memory) as connection:
        register_counts(connection, counts[: len(trail.stages)])
        database.register(connection, "wanted", pa.table({"row": wanted, "key": rows["key"].take(wanted)}).to_reader)
        found = connection.sql(PLACES.format(most=most, bits=items.ROW_BITS)).to_arrow_table()
    owners = np.concatenate([np.repeat(np.arange(len(rows)), sizes), numbers_of(found["row"])])
    sentences = pa.concat_arrays([examples.flatten(), sentences_at(numbers_of(found["place"]), trail)])
    chosen = _first_of_each_page(owners, sentences.field("page"), most)
    firsts = owners[chosen].searchsorted(np.arange(len(rows) + 1))
    longer = as_lists(firsts, sentences.take(as_array(chosen)))
    return rows.set_column(rows.column_names.index("examples"), "examples", longer)


def _first_of_each_page(owners: NDArray[np.int64], pages: pa.Array, most: int) -> NDArray[np.int64]:
    """Return the numbers of the sentences to keep, by row."""
    numbered = as_numbers(pages.dictionary_encode().indices)
    chosen = np.sort(np.unique(owners * len(pages) + numbered, return_index=True)[1])
    chosen = chosen[owners[chosen].argsort(kind="stable")]
    return chosen[np.arange(len(chosen)) - owners[chosen].searchsorted(owners[chosen]) < most]
