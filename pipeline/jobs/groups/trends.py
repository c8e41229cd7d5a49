"""Find the rows that rise, fall, are new or spike over the periods, a block of rows at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.jobs.groups.series import LARGEST_SITE, PERIOD_SIZES, SERIES, TESTED
from pipeline.store import database
from pipeline.store.columns import as_array, as_batch, as_numbers, numbers_of, strings
from pipeline.store.tables import required

Numbers = NDArray[np.float64]
TRENDS = ("rising", "falling", "new", "spike")
NONE = -1
LEAST_CHANGE, LEAST_SPIKE = 1.5, 3
"""How many times the lower share the higher one must be."""
RAISED = 1.25
"""A spike lasts while the share is about this many times the mean, or more."""
BEYOND_DOUBT = 2
"""The z by which a spike must stand above both the time before it and the time after."""
ONE_STORY = 2
"""A phrase whose `crowding` is at least this is one story in the news: its pages cluster on the same days."""
LATE = 0.25
"""A rising phrase is new if it is absent from this share of the pages, the earliest."""
CELLS_AT_ONCE = 500_000
FOUND = required(
    ("item", pa.int64()), ("trend", pa.large_string()), ("z", pa.float64()), ("peak", pa.int32()), ("first", pa.int32())
)
WORDED = """
CREATE TABLE trends AS
SELECT phrase, kind, trend, round(z, 3) AS z, peaks.name AS peak, firsts.name AS first_seen, items.count, key,
    example, found.item, is_fragment
FROM totals JOIN found ON totals.item = found.item AND totals.number = found.peak JOIN items ON items.item = found.item
JOIN groups peaks ON peaks.number = peak JOIN groups firsts ON firsts.number = first
"""


class Found(NamedTuple):
    """For each phrase: its place in TRENDS or NONE, its z, and the numbers of two periods."""

    trend: NDArray[np.int64]
    z: Numbers
    peak: NDArray[np.int64]
    first_seen: NDArray[np.int64]


class Stretch(NamedTuple):
    """For each phrase, the pages that hold it in some periods, and all the pages of those."""

    held: Numbers
    pages: Numbers

    @property
    def share(self) -> Numbers:
        return self.held / np.maximum(self.pages, 1)

    def less(self, part: "Stretch") -> "Stretch":
        return Stretch(self.held - part.held, self.pages - part.pages)

    def against(self, other: "Stretch") -> Numbers:
        """Return the signed root of the likelihood ratio's statistic, which stays near normal for rare phrases too."""
        both = Stretch(self.held + other.held, self.pages + other.pages)
        gain = self._likelihood() + other._likelihood() - both._likelihood()
        return np.sign(self.share - other.share) * np.sqrt(2 * np.maximum(gain, 0))

    def _likelihood(self) -> Numbers:
        outcomes = self.held, self.pages - self.held
        return np.sum([each * np.log(np.maximum(each, 1) / np.maximum(self.pages, 1)) for each in outcomes], axis=0)


def least_z(tests: float) -> float:
    """Return the z that chance seldom gives in any of this many tests."""
    return max(3.0, float(np.sqrt(2 * np.log(tests))))


def find(held: Numbers, pages: Numbers, crowding: Numbers, tested: int) -> Found:
    """`held` has a row for each phrase and a column for each period, which has `pages` pages in all.

    `crowding` says how many of a phrase's pages are worth one, since they are of the same day. `tested` is the
    number of phrases in the whole run.
    """
    rows, periods = np.arange(len(held)), len(pages)
    held_before, pages_before = np.pad(held.cumsum(axis=1), ((0, 0), (1, 0))), np.pad(pages.cumsum(), (1, 0))

    def stretch(first: NDArray[np.int64] | int, end: NDArray[np.int64] | int) -> Stretch:
        size = np.broadcast_to(pages_before[end] - pages_before[first], len(rows))
        return Stretch(held_before[rows, end] - held_before[rows, first], size)

    always = stretch(0, periods)
    expected = always.share[:, None] * pages_before

    # A lasting change is tested where the pages so far differ most from what an even share would give.
    turn = np.abs(held_before - expected)[:, 1:-1].argmax(axis=1) + 1
    early, late = stretch(0, turn), stretch(turn, periods)
    change = late.against(early)
    lasting, bar = change / np.sqrt(crowding), least_z(tested * min(periods, 2 * np.sqrt(periods)))
    start = stretch(0, pages_before.searchsorted(early.pages / 2))
    end = stretch(pages_before.searchsorted(always.pages - late.pages / 2, "right") - 1, periods)
    rises = (lasting >= bar) & _lasts(late, end, np.maximum(early.share, start.share))
    falls = (lasting <= -bar) & _lasts(early, start, np.maximum(late.share, end.share))

    # A spike is tested on the run of periods that has the most pages beyond a raised share.
    excess = held_before - RAISED * expected
    closes = (excess - np.minimum.accumulate(excess, axis=1)).argmax(axis=1)
    opens = np.where(np.arange(periods + 1) <= closes[:, None], excess, np.inf).argmin(axis=1)
    before, during, after = stretch(0, opens), stretch(opens, closes), stretch(closes, periods)
    height = during.against(always.less(during))
    stands_out = (height >= least_z(tested * 3 * periods)) & (
        during.share >= LEAST_SPIKE * np.maximum(before.share, after.share)
    )
    has_passed = _is_low(before, during, after) & _is_low(after, during, before)
    spikes = stands_out & (has_passed | ((crowding >= ONE_STORY) & ~rises & ~falls))

    first_seen = (held > 0).argmax(axis=1)
    is_new = rises & ((early.held == 0) | (pages_before[first_seen] >= LATE * always.pages))
    trend = np.select(
        [spikes, is_new, rises, falls], list(map(TRENDS.index, ("spike", "new", "rising", "falling"))), NONE
    )
    # A period of very few pages is drawn to the mean, or one page there would be the peak.
    prior = np.median(pages) / 4
    peak = ((held + prior * always.share[:, None]) / (pages + prior)).argmax(axis=1)
    return Found(trend, np.where(spikes, height, lasting), peak, first_seen)


def _lasts(high: Stretch, far_half: Stretch, low: Numbers) -> NDArray[np.bool_]:
    """Say where a share is clearly higher on one side of the turn, even in the half that is far from it."""
    is_higher = np.minimum(high.share, far_half.share) >= LEAST_CHANGE * low
    return is_higher & (LEAST_SPIKE * far_half.share >= high.share)


def _is_low(side: Stretch, spike: Stretch, other_side: Stretch) -> NDArray[np.bool_]:
    """Say where one side of a spike is more than a short lull in a lasting change."""
    is_settled = (2 * side.pages >= spike.pages) | (side.share <= LEAST_CHANGE * other_side.share)
    return is_settled & (spike.against(side) >= BEYOND_DOUBT)


def strongest(connection: Any, top: int) -> tuple[pa.Table, int]:
    """Return the first rows that have a trend, with an `example` from the peak, and how many have one."""
    found = pa.Table.from_batches(_found_trends(connection), FOUND)
    database.register(connection, "found", found.to_reader)
    connection.execute(WORDED)
    return connection.sql(f"FROM trends ORDER BY abs(z) DESC, item LIMIT {top:d}").to_arrow_table(), len(found)


def _found_trends(connection: Any) -> Iterator[pa.RecordBatch]:
    connection.execute(LARGEST_SITE)
    if len(pages := numbers_of(connection.sql(PERIOD_SIZES).to_arrow_table()["pages"])) < 2:
        return
    # What it takes to be a trend does not depend on the filters, so that they only leave rows out.
    [(tested,)] = connection.sql(f"SELECT count(*) {TESTED}").fetchall()
    for rows in _whole_items(connection.sql(SERIES).to_arrow_reader(1 << 16), max(CELLS_AT_ONCE // len(pages), 1)):
        item, number, figure, same_day_excess = map(as_numbers, rows.columns)
        items, row = np.unique(item, return_inverse=True)
        held = np.zeros((len(items), len(pages)))
        held[row, number] = figure
        crowding = 1 + np.maximum(np.bincount(row, same_day_excess) / np.maximum(held.sum(axis=1), 1), 0)
        trend, *others = find(held, pages, crowding, tested)
        has = trend != NONE
        names = strings(TRENDS).take(as_array(trend[has]))
        yield as_batch(FOUND, items[has], names, *(column[has] for column in others))


def _whole_items(ordered: pa.RecordBatchReader, most: int) -> Iterator[pa.RecordBatch]:
    """Yield batches that each hold all the rows of at most this many items."""
    rest = None
    for batch in ordered:
        rest = pa.concat_batches([rest, batch]) if rest else batch
        starts = np.flatnonzero(np.diff(as_numbers(rest["item"]), prepend=-1))[::most].tolist()
        yield from (rest[start:end] for start, end in pairwise(starts))
        rest = rest[starts[-1] :]
    if rest:
        yield rest
