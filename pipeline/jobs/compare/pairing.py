"""Pair the phrases of two runs, and compare them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from nlp.english.written_forms import written_forms
from nlp.keywords import Matcher
from pipeline.jobs import log_odds
from pipeline.jobs.compare.sides import IS_USED, LOST_WORK, Side
from pipeline.run import Run
from pipeline.slices.filters import RowFilter
from pipeline.store import database
from pipeline.store.columns import as_texts, strings

SIDES = ("focus", "reference")
MOST_CHECKED = 100_000
"""Of what one side alone uses, so many rows are looked for in the text of the other."""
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
LATER_COLUMNS = "SELECT NULL::BIGINT AS total, NULL::TEXT AS type LIMIT 0"
"""The first release wrote all.parquet without these."""
PAIR = """
-- Whether a word is a name, a noun or both is each run's own decision. So Apple and apple are two rows only if every
-- run that uses the word gave it two.
CREATE TABLE keys AS
SELECT key, count(*) = 2 * any_value(users) AS apart
FROM both_sides JOIN (
    SELECT key, count(*) AS users
    FROM (SELECT DISTINCT key FROM focus_uses UNION ALL SELECT DISTINCT key FROM reference_uses) GROUP BY key
) USING (key)
GROUP BY key;

CREATE TABLE paired AS
SELECT shown.*, {figures}
FROM (
    SELECT key, kind = 'name' AND apart AS as_name, arg_max(phrase, {shown}) AS phrase, arg_max(kind, {shown}) AS kind,
        arg_max(type, {shown}) AS type
    FROM both_sides JOIN keys USING (key) GROUP BY key, as_name
) shown
LEFT JOIN ({focus}) focus USING (key, as_name) LEFT JOIN ({reference}) reference USING (key, as_name)
"""
SHOWN = "(in_focus, count, kind)"
FIGURES = "count", "least_pages", "most_pages", "least_sites", "most_sites"
COMPARE = """
CREATE TABLE compared AS
SELECT * EXCLUDE (count, sites), {z} AS z,
    round((focus_{unit} / {focus} + {one_more}) / (reference_{unit} / {reference} + {one_more}), 4) AS ratio
FROM (
    SELECT phrase, kind, key, type, focus_count, reference_count, focus_place, reference_place, {nearest},
        focus_count + reference_count AS count, focus_sites + reference_sites AS sites,
        least(focus_count, reference_count) = 0 AS is_only
    FROM paired
)
WHERE {passes}
"""
NEAREST = """
least(greatest(round((reference_least_{unit} + reference_most_{unit}) / 2 * {focus} / {reference}), focus_least_{unit}),
    focus_most_{unit})::BIGINT AS focus_{unit},
least(greatest(round(focus_{unit} * {reference} / {focus}), reference_least_{unit}),
    reference_most_{unit})::BIGINT AS reference_{unit}
"""
"""Where a side has only bounds, the figure nearest to the other's rate is taken, so no difference is made up."""
TOWARD_FOCUS = "z DESC, focus_count - reference_count DESC, phrase, kind, key"
TOWARD_REFERENCE = "z, focus_count - reference_count, phrase, kind, key"
VIEWS = {
    "focus": ("z > 0", TOWARD_FOCUS),
    "reference": ("z < 0", TOWARD_REFERENCE),
    "new": ("is_only AND focus_count > 0", TOWARD_FOCUS),
    "gone": ("is_only AND reference_count > 0", TOWARD_REFERENCE),
}


class Comparison:
    """The tested phrases, in a database that spills to disk."""

    def __init__(self, connection: Any, sides: Sequence[Side]) -> None:
        self.connection, self.sides = connection, sides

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
        """Return the `key`, `kind` and `occurrence` of those that a side has, among the first rows of the VIEWS."""
        tops = (f"(FROM compared WHERE {test} ORDER BY {order} LIMIT {rows:d})" for test, order in VIEWS.values())
        columns = f"DISTINCT key, kind, {side}_place AS occurrence"
        query = f"SELECT {columns} FROM ({' UNION ALL '.join(tops)}) WHERE {side}_count > 0"
        return self.connection.sql(query).to_arrow_table()

    def add_sentences(self, side: str, found: pa.Table) -> None:
        """Give the rows a column such as `focus_sentence`, from a table of `key`, `kind` and `sentence`."""
        database.register(self.connection, "found", found.to_reader)
        joined = f"SELECT compared.*, sentence AS {side}_sentence FROM compared LEFT JOIN found USING (key, kind)"
        self.connection.execute(f"CREATE OR REPLACE TABLE compared AS {joined}")

    def check_only(self, view: str, other: Run) -> None:
        """Take out of the view `new` or `gone` what the other run's text holds, be it as a verb or in a menu."""
        rows = self.top(view, MOST_CHECKED, ["key", "phrase"]).to_pylist()
        forms = [(row["key"], form) for row in rows for form in written_forms(row["phrase"]) | {row["key"]}]
        if forms:
            matcher, is_written = Matcher([form for _, form in forms], match_case=False), np.zeros(len(forms), np.bool_)
            for pages in other.text():
                is_written[matcher.find(as_texts(pages.whole))[0]] = True
            written = pa.table({"key": strings(key for key, _ in compress(forms, is_written))})
            database.register(self.connection, "written", written.to_reader)
            self.connection.execute("UPDATE compared SET is_only = false WHERE key IN (FROM written)")

    def _select(self, columns: Sequence[str], condition: str, order: str) -> Any:
        return self.connection.sql(f"SELECT {', '.join(columns)} FROM compared WHERE {condition} ORDER BY {order}")


@contextmanager
def compare(sides: Sequence[Side], unit: str, wanted: RowFilter) -> Iterator[Comparison]:
    """Compare the focus and the reference over `unit`, sites or pages. The filter tests both sides together."""
    with database.viewing({f"{side.name}_file": side.ranked_files for side in sides}) as connection:
        for side in SIDES:
            connection.execute(f"CREATE VIEW {side}_rows AS FROM {side}_file UNION ALL BY NAME ({LATER_COLUMNS})")
        rows = (f"SELECT *, {side == 'focus'} AS in_focus FROM {side}_rows WHERE {IS_USED}" for side in SIDES)
        connection.execute(f"CREATE VIEW both_sides AS {' UNION ALL BY NAME '.join(rows)}")
        sides = [side.count_uses(connection) for side in sides]
        figures = [f"coalesce({side}.{name}, 0)::BIGINT AS {side}_{name}" for side in SIDES for name in FIGURES]
        figures += [f"{side}.example AS {side}_place" for side in SIDES]
        of_sides = {side.name: side.figures() for side in sides}
        connection.execute(PAIR.format(figures=", ".join(figures), shown=SHOWN, **of_sides))
        sizes = {each: _sizes(connection, each) for each in ("pages", "sites")}
        focus, reference = sizes[unit].values()
        connection.execute(
            COMPARE.format(
                nearest=", ".join(NEAREST.format(unit=each, **sizes[each]) for each in sizes),
                z=log_odds.z(f"focus_{unit}", f"reference_{unit}", focus, reference),
                one_more=f"1 / ({focus} + {reference})",
                passes=wanted.condition() or "true",
                unit=unit,
                **sizes[unit],
            )
        )
        compared = Comparison(connection, sides)
        for view, other in zip(("gone", "new"), sides, strict=True):
            if other.run:
                with suppress(*LOST_WORK):
                    compared.check_only(view, other.run)
        yield compared


def _sizes(connection: Any, unit: str) -> dict[str, str]:
    """Return the SQL for each side's size: the sum of the pages, or sites, that hold each of its whole phrases."""
    sizes = {side: connection.sql(f"SELECT sum({unit}) FROM {side}_rows WHERE count > 0").fetchall() for side in SIDES}
    return {side: f"{size or 1}::DOUBLE" for side, [(size,)] in sizes.items()}
