"""Count each side's uses of both sides' phrases: in the run's cached work, or else as far as all.parquet tells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from nlp.arrays.grouping import paired
from pipeline.errors import UserError
from pipeline.jobs.cell_counts import EXAMPLE, NO_SITE, count_by_cell, pages_and_sites
from pipeline.run import Run
from pipeline.store import database, results
from pipeline.store.columns import as_array, as_mask
from pipeline.uses import ROWS_AT_ONCE, KeyFinder, keys_inside

LOST_WORK = OSError, ValueError, UserError
"""What reading a run raises if part of its work has been cleaned away or damaged, or another version wrote it."""
EXACT = f"""
SELECT key, name = 1 AND apart AS as_name, sum(count) AS count, {EXAMPLE} AS example,
    sum(if(apart, pages, key_pages)) AS least_pages, least_pages AS most_pages,
    count(DISTINCT cell) AS least_sites, least_sites AS most_sites
FROM {{side}}_uses JOIN keys USING (key) GROUP BY key, as_name
"""
IS_USED = "coalesce(total, count) > 0"
OWN_ROWS = f"""
SELECT key, kind = 'name' AS name, count, total, if(count > 0, pages, 0) AS pages, if(count > 0, sites, 0) AS sites
FROM {{side}}_rows WHERE {IS_USED}
"""
BOUNDS = """
SELECT key, name AND apart AS as_name, coalesce(sum(total), sum(count)) AS uses,
    NULL::BIGINT AS example, max(pages) AS least_pages, least(sum(pages), uses, {pages}) AS most_pages,
    max(sites) AS least_sites, least(sum(sites), most_pages) AS most_sites
FROM {side}_uses JOIN keys USING (key) GROUP BY key, as_name
"""
"""One page may hold a phrase's own row and several longer ones, so its pages lie between their most and their sum."""


@dataclass(frozen=True)
class Side:
    name: str
    ranked_files: Sequence[str]
    pages: int
    run: Run | None = None
    """Its work, if a cache holds that of every page."""

    @classmethod
    def open(cls, name: str, described: dict[str, Any], cache: str) -> "Side":
        side = cls(name, results.ranked_in(described["folder"]), described["pages_mined"])
        if not cache:
            return side
        try:
            run = Run.read(cache, f"{cache}/{results.EXPORTS}/{described['hash']}")
            pages = sum(np.count_nonzero(run.pages(segment).pages) for segment in run.segments)
        except LOST_WORK:
            return side
        return replace(side, run=run) if pages == side.pages else side

    def count_uses(self, connection: Any) -> "Side":
        """Make a table such as `focus_uses`. Return the side, without its run if that work turns out to be lost."""
        if self.run:
            try:
                _store(connection, f"{self.name}_uses", self._in_occurrences(connection, self.run))
                return self
            except LOST_WORK:
                pass
        _store(connection, f"{self.name}_uses", self._in_longer_rows(connection))
        connection.execute(f"INSERT INTO {self.name}_uses BY NAME {OWN_ROWS.format(side=self.name)}")
        return replace(self, run=None)

    def figures(self) -> str:
        """Return the SQL for each row's figures, given the table `keys`, which says which keys have two rows."""
        if self.run:
            return EXACT.format(side=self.name)
        return f"SELECT * RENAME (uses AS count) FROM ({BOUNDS.format(side=self.name, pages=self.pages)})"

    def _in_occurrences(self, connection: Any, run: Run) -> Iterator[pa.RecordBatch]:
        """Yield COUNTS whose cells are sites. A page with no address is a site of its own."""
        connection.execute(f"CREATE OR REPLACE VIEW ranked AS FROM {self.name}_rows")
        finder = KeyFinder(connection)
        for number, segment in enumerate(run.segments):
            pages, sites = pages_and_sites(run.tables(segment))
            cells = np.where(sites == NO_SITE, (paired(pages, np.array([number])) >> 2).astype(np.int64), sites)
            for keys, uses in finder.uses(run.occurrences(segment), number):
                yield count_by_cell(keys, uses, cells.take(pages.searchsorted(uses.page)))

    def _in_longer_rows(self, connection: Any) -> Iterator[pa.RecordBatch]:
        """Yield the figures of each ranked row, once for each key inside it."""
        query = f"SELECT key, phrase, count, NULL::BIGINT AS total, pages, sites FROM work.{self.name}_rows"
        with connection.cursor() as reading:  # A connection drops its open result when it runs the next query.
            for rows in reading.sql(f"{query} WHERE count > 0").to_arrow_reader(ROWS_AT_ONCE):
                inside, keys = keys_inside(rows)
                figures = rows.drop_columns(["key", "phrase"]).take(as_array(inside.owners))
                yield figures.append_column("key", keys).append_column("name", as_mask(inside.for_name))


def _store(connection: Any, table: str, batches: Iterator[pa.RecordBatch]) -> None:
    for number, batch in enumerate(batches):
        database.register(connection, "more", pa.Table.from_batches([batch]).to_reader)
        verb = f"INSERT INTO {table}" if number else f"CREATE OR REPLACE TABLE {table} AS"
        connection.execute(f"{verb} FROM more")
