"""Export a table of matches, the matching addresses, and the counts by top-level domain."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline import pages
from pipeline.errors import without_html
from pipeline.export.evidence import sentences_at
from pipeline.jobs.table_export import Extras, TableExport
from pipeline.report import Chart
from pipeline.run import Run
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_batch, as_lists, as_numbers, numbers_of, whole
from pipeline.store.csv_files import write_csv
from pipeline.tasks import schemas
from pipeline.tasks.count.counts import TLD_SQL, register_counts

NAMED = pa.schema(
    [("segment", pa.int32()), ("page", pa.int64()), *((name, pa.large_string()) for name in ("url", "site", "name"))]
)
BARS = 20
ROWS_AT_ONCE = 100_000
FOUND = f"""
CREATE TABLE found AS SELECT segment, page, site, key, count FROM counts;
CREATE TABLE sites AS
SELECT site, {TLD_SQL} AS tld, count(*) AS pages
FROM (SELECT DISTINCT site, segment, page FROM found) GROUP BY site
"""
BY_PAGE = """
SELECT url, site, phrase AS "{label}", count, name AS page
FROM (SELECT segment, page, key, sum(count)::BIGINT AS count FROM found GROUP BY ALL)
JOIN exported USING (key) JOIN pages USING (segment, page) ORDER BY segment, pages.page, rank
"""
BY_TLD = """
SELECT tld, phrase AS "{label}", count, pages, sites
FROM (
    SELECT key, tld, sum(count)::BIGINT AS count, count(DISTINCT (segment::BIGINT << 40) + page) AS pages,
        count(DISTINCT site) AS sites
    FROM found JOIN sites USING (site) GROUP BY ALL
) JOIN exported USING (key) ORDER BY rank, count DESC, tld
"""
TOP_TLDS = f"SELECT '.' || tld, sum(pages) FROM sites WHERE tld != '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {BARS}"
FEWEST_PAGES, MOST_PAGES = 3, 500
"""How many pages the report shows for one row."""
ROOM = 10_000
"""How many sentences the report holds beyond FEWEST_PAGES for each row. They take about a megabyte."""
PLACES = """
SELECT row, unnest(min(place, {most})) AS place
FROM (
    SELECT row, min((segment::BIGINT << {bits}) + occurrence) AS place
    FROM counts JOIN wanted USING (key) GROUP BY row, segment, page
) GROUP BY row ORDER BY ALL
"""


class MatchExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        return with_more_sentences(super().with_evidence(rows), self.run)

    def extras(self, rows: pa.Table) -> Extras:
        if self.tally.totals["pages_read"] and self.tally.totals.get("pages_html") == 0:
            raise without_html("--source")
        by_page, by_tld = self.export.files["addresses.csv"], self.export.files["tlds.csv"]
        reach = write_matching_pages(by_page, by_tld, self.run, rows, self.layout.label)
        chart = Chart("Top-level domains", reach.top_tlds, "Pages with any match")
        return Extras(
            [chart] if chart.bars else [],
            {"pages_matched": reach.pages, "sites_matched": reach.sites},
            [f"sites with any match: {reach.sites:,}; pages: {reach.pages:,}."] if reach.pages else [],
            [f"An opened row has sentences from up to {pages_shown(rows):,} pages. addresses.csv lists them all."],
        )


def export_matches(**arguments: Any) -> None:
    MatchExport(**arguments).write()


class Reach(NamedTuple):
    """How many pages and sites have any match."""

    pages: int
    sites: int
    top_tlds: list[tuple[str, int]]
    """The top-level domains with the most such pages."""


def _named(run: Run) -> Iterator[pa.RecordBatch]:
    for number, segment in enumerate(run.segments):
        for rows in tables.read(run.tables(segment).pages):
            numbers = np.full(len(rows), number), rows["page"]
            yield as_batch(NAMED, *numbers, rows["url"], rows["site"], pages.names(rows, segment.labels))


def write_matching_pages(by_page: str, by_tld: str, run: Run, rows: pa.Table, label: str) -> Reach:
    """Write the two CSVs for the exported `rows`. The counts must be by page."""
    with database.connect(run.scale.memory) as connection:
        register_counts(connection, list(map(run.counts, run.segments)))
        named = partial(_named, run)
        database.register(connection, "pages", lambda: pa.RecordBatchReader.from_batches(NAMED, named()))
        database.register(connection, "exported", rows.select(["rank", "key", "phrase"]).to_reader)
        connection.execute(FOUND)
        for path, query in (by_page, BY_PAGE), (by_tld, BY_TLD):
            result = connection.sql(query.format(label=label.replace('"', '""')))
            write_csv(path, result.to_arrow_reader(ROWS_AT_ONCE), result.columns)
        totals = connection.execute("SELECT coalesce(sum(pages), 0), count(*) FROM sites").fetchone()
        return Reach(totals[0], totals[1], connection.execute(TOP_TLDS).fetchall())


def pages_shown(rows: pa.Table) -> int:
    """Return the most pages that each row can have."""
    pages = numbers_of(rows["pages"]).clip(0, MOST_PAGES)
    rows_with_as_many = np.bincount(pages, minlength=MOST_PAGES + 1)[::-1].cumsum()[::-1]
    return FEWEST_PAGES + int(rows_with_as_many[FEWEST_PAGES + 1 :].cumsum().searchsorted(ROOM, "right"))


def with_more_sentences(rows: pa.Table, run: Run) -> pa.Table:
    """Lengthen each row's `examples`, which keep their first places. The counts must be by page."""
    examples, most = whole(rows["examples"]), pages_shown(rows)
    sizes = np.diff(as_numbers(examples.offsets))
    wanted = as_array(np.flatnonzero(sizes < numbers_of(rows["pages"]).clip(0, most)))
    if not len(wanted):
        return rows
    with database.connect(run.scale.memory) as connection:
        register_counts(connection, list(map(run.counts, run.with_text)))
        database.register(connection, "wanted", pa.table({"row": wanted, "key": rows["key"].take(wanted)}).to_reader)
        found = connection.sql(PLACES.format(most=most, bits=schemas.ROW_BITS)).to_arrow_table()
    owners = np.concatenate([np.repeat(np.arange(len(rows)), sizes), numbers_of(found["row"])])
    sentences = pa.concat_arrays([examples.flatten(), sentences_at(numbers_of(found["place"]), run)])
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
