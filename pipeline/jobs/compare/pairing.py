"""Pair the phrases of two runs, and compare them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from pipeline.jobs import log_odds
from pipeline.slices.filters import RowFilter
from pipeline.store import database

SIDES = ("focus", "reference")
USES = "count"
"""The column of all.parquet that a side's count is: `count`, or `total` for uses inside longer phrases too."""
COLUMNS = (
    "phrase",
    "z",
    "ratio",
    *(f"{side}_{unit}" for unit in ("count", "pages", "sites") for side in SIDES),
    "kind",
)
SENTENCES = {
    f"{side}_example{ending}": f"{side}_sentence.{field}"
    for side in SIDES
    for ending, field in (("", "text"), ("_page", "page"))
}
"""The CSV's last columns, each with its SQL."""
COMPARE = """
CREATE TABLE compared AS
WITH
-- Whether a word is a name, a noun or both is each run's own decision. So Apple and apple are two rows only if no run
-- that has the word gave it a single row.
apart AS (SELECT key, true AS apart FROM both_sides GROUP BY key HAVING count(*) = 2 * count(DISTINCT in_focus)),
paired AS (
    SELECT arg_max(phrase, {shown}) AS phrase, arg_max(kind, {shown}) AS kind, key, {sums},
        sum(count) AS count, focus_sites + reference_sites AS sites{type}
    FROM both_sides LEFT JOIN apart USING (key)
    GROUP BY key, kind = 'name' AND apart IS NOT NULL
)
SELECT *, {z} AS z,
    round((focus_{unit} / {focus} + {one_more}) / (reference_{unit} / {reference} + {one_more}), 4) AS ratio
FROM paired WHERE {passes}
"""
SHOWN = "(in_focus, count, kind)"
TOWARD_FOCUS = "z DESC, focus_count - reference_count DESC, phrase, kind, key"
TOWARD_REFERENCE = "z, focus_count - reference_count, phrase, kind, key"
VIEWS = {
    "focus": ("z > 0", TOWARD_FOCUS),
    "reference": ("z < 0", TOWARD_REFERENCE),
    "new": ("reference_count = 0", TOWARD_FOCUS),
    "gone": ("focus_count = 0", TOWARD_REFERENCE),
}


class Comparison:
    """The tested phrases, in a database that spills to disk."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    def rows(self, view: str = "", columns: Sequence[str] = COLUMNS) -> Iterator[pa.RecordBatch]:
        """Yield every row of one of VIEWS, or else every row at all, the highest z first."""
        yield from self._select(columns, *VIEWS.get(view, ("true", TOWARD_FOCUS))).to_arrow_reader(100_000)

    def top(self, view: str, rows: int, columns: Sequence[str] = COLUMNS) -> pa.Table:
        """Return the first rows of one of VIEWS."""
        return self._select(columns, *VIEWS[view]).limit(rows).to_arrow_table()

    def size(self, view: str = "") -> int:
        condition = VIEWS[view][0] if view else "true"
        return self.connection.execute(f"SELECT count(*) FROM compared WHERE {condition}").fetchall()[0][0]

    def leading(self, side: str, rows: int) -> pa.Table:
        """Return the `key` and `kind` of those that a side has, among the first rows of all the VIEWS."""
        tops = (f"(FROM compared WHERE {test} ORDER BY {order} LIMIT {rows:d})" for test, order in VIEWS.values())
        query = f"SELECT DISTINCT key, kind FROM ({' UNION ALL '.join(tops)}) WHERE {side}_count > 0"
        return self.connection.sql(query).to_arrow_table()

    def add_sentences(self, side: str, found: pa.Table) -> None:
        """Give the rows a column such as `focus_sentence`, from a table of `key`, `kind` and `sentence`."""
        database.register(self.connection, "found", found.to_reader)
        joined = f"SELECT compared.*, sentence AS {side}_sentence FROM compared LEFT JOIN found USING (key, kind)"
        self.connection.execute(f"CREATE OR REPLACE TABLE compared AS {joined}")

    def _select(self, columns: Sequence[str], condition: str, order: str) -> Any:
        return self.connection.sql(f"SELECT {', '.join(columns)} FROM compared WHERE {condition} ORDER BY {order}")


@contextmanager
def compare(focus: Sequence[str], reference: Sequence[str], unit: str, wanted: RowFilter) -> Iterator[Comparison]:
    """Compare the files of two all.parquet over `unit`, sites or pages. The filter tests both sides together."""
    with database.viewing({"focus_rows": focus, "reference_rows": reference}) as connection:
        sides = (
            f"SELECT * REPLACE ({USES} AS count), {side == 'focus'} AS in_focus FROM {side}_rows WHERE {USES} > 0"
            for side in SIDES
        )
        connection.execute(f"CREATE VIEW both_sides AS {' UNION ALL BY NAME '.join(sides)}")
        sizes = dict(connection.sql(f"SELECT in_focus, sum({unit}) FROM both_sides GROUP BY ALL").fetchall())
        sums = ", ".join(_joined(name, side) for side in SIDES for name in ("count", "pages", "sites"))
        totals = {side: f"{sizes[side == 'focus']}::DOUBLE" for side in SIDES}
        passes, typed = wanted.condition() or "true", ", arg_max(type, (in_focus, count)) AS type" * bool(wanted.types)
        z, one_more = log_odds.z(f"focus_{unit}", f"reference_{unit}", *totals.values()), f"1 / {sum(sizes.values())}"
        connection.execute(
            COMPARE.format(
                sums=sums, shown=SHOWN, unit=unit, passes=passes, type=typed, z=z, one_more=one_more, **totals
            )
        )
        yield Comparison(connection)


def _joined(name: str, side: str) -> str:
    """Return the SQL for one side's figure, where that side may have two rows and the other side one.

    A page or a site may hold both rows, so theirs lie between the larger figure and the sum. The point nearest to the
    other side's figure is taken, which claims no difference that may not be there.
    """
    own, other = (f"if(in_focus {test} {side == 'focus'}, {name}, 0)" for test in ("=", "!="))
    figure = f"sum({own})" if name == "count" else f"least(greatest(max({own}), sum({other})), sum({own}))"
    return f"{figure}::BIGINT AS {side}_{name}"
