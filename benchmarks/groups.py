"""Whether --group-by finds what was in the news, finds no trend in shuffled dates, and what it costs.

python -m benchmarks.groups DATA [--copies 10] [--memory 500]
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import duckdb

from benchmarks.running import luigi
from models.training.corpora import records
from pipeline.store.database import MEMORY

KNOWN = {
    "2013": ["sequester"],
    "2014": ["Ebola"],
    "2015": ["Donald Trump", "Jeb Bush", "Hillary Clinton", "Ben Carson", "Bernie Sanders"],
}
SHUFFLED = ("year", "month", "week", "day")
UNEQUAL = """
SELECT count(*) FROM '{0}/all.parquet'
FULL JOIN (SELECT key, kind, sum(count) AS added FROM '{0}/all_groups.parquet' GROUP BY ALL) USING (key, kind)
WHERE coalesce(added, 0) < total OR total IS NULL
"""
DOUBLED = """
WITH halves AS (SELECT "group", "group" > (SELECT quantile_disc("group", 0.5) FROM sizes) AS late, pages FROM sizes),
shares AS (
    SELECT sum(held.pages) AS pages,
        sum(held.pages * late::INT) / (SELECT sum(pages) FROM halves WHERE late) AS after,
        sum(held.pages * (NOT late)::INT) / (SELECT sum(pages) FROM halves WHERE NOT late) AS before
    FROM '{0}/all_groups.parquet' held JOIN halves USING ("group") GROUP BY key, kind
)
SELECT count(*) FILTER (greatest(after, before) >= 2 * least(after, before)), count(*) FROM shares WHERE pages >= 5
"""


def with_chance_fields(rows: list[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    """Rows with no `date` are dated by the column that --group-by names, so one tagging serves every shuffle."""
    draw, dates = random.Random(seed), [row["date"] for row in rows]
    columns: dict[str, Any] = {period: draw.sample(dates, len(dates)) for period in SHUFFLED}
    days = sorted(set(dates))
    columns["quarter"] = map(dict(zip(days, draw.sample(days, len(days)), strict=True)).get, dates)
    columns |= {f"of_{size}": draw.sample([at % size for at in range(len(rows))], len(rows)) for size in (2, 10_000)}
    return [
        {"text": row["text"], **dict(zip(columns, values, strict=True))}
        for row, *values in zip(rows, *columns.values(), strict=True)
    ]


def write_copies(corpus: Path, folder: Path, copies: int) -> int:
    """Return the number of pages that were written."""
    rows = [row for row in records(*corpus.glob("*.jsonl.gz")) if row.get("date")]
    folder.mkdir()
    for copy in range(copies):
        (folder / f"{copy}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in with_chance_fields(rows, copy)))
    return len(rows) * copies


def known_news(out: Path) -> str:
    groups = duckdb.sql(f"""SELECT "group"::TEXT, phrase, rank FROM '{out}/groups.csv'""").fetchall()
    ranks = {(year, phrase): rank for year, phrase, rank in groups}
    trends = dict(duckdb.sql(f"SELECT phrase, trend FROM '{out}/trends.csv'").fetchall())
    lines = [
        f"{year}: {each} has rank {ranks.get((year, each))}, {trends.get(each)}"
        for year in KNOWN
        for each in KNOWN[year]
    ]
    return "\n".join([*lines, f"real dates, by year: {dict(Counter(trends.values()))}"])


def by_chance(out: Path, by: str) -> str:
    duckdb.sql(
        f"""CREATE OR REPLACE VIEW sizes AS SELECT "group"::TEXT AS "group", pages FROM '{out}/group_sizes.csv'"""
    )
    [(size,)], [(unequal,)] = (
        duckdb.sql(query).fetchall() for query in ("SELECT count(*) FROM sizes", UNEQUAL.format(out))
    )
    line = f"{size:,} groups, {unequal} rows lose uses"
    if by.startswith("of_"):
        return line
    trends = Counter(trend for (trend,) in duckdb.sql(f"SELECT trend FROM '{out}/trends.csv'").fetchall())
    [(doubled, tested)] = duckdb.sql(DOUBLED.format(out)).fetchall()
    return (
        f"{line}; {'whole days' if by == 'quarter' else 'pages'} shuffled: {dict(trends) or 'no trend'} "
        f"in {tested:,} rows, of which {doubled:,} double or halve between the halves"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--copies", type=int, default=1, help="how many times to give each page, in a file each time")
    parser.add_argument("--memory", type=int, default=MEMORY)
    given = parser.parse_args()
    # A command's peak memory starts at that of its parent, so anything large is done in another process.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as aside:
        scratch, out = Path(name), Path(name, "results")
        luigi(scratch, "--source", given.data / "news", "--group-by", "year")
        print(aside.submit(known_news, out).result())
        for corpus in "news", "reviews":
            pages = aside.submit(write_copies, given.data / corpus, scratch / corpus, given.copies).result()
            flags = "--source", corpus, "--memory", given.memory
            cost = luigi(scratch, *flags)
            print(
                f"{corpus}, {pages:,} pages, a first run with no groups: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB"
            )
            for by in "of_2", "of_10000", *SHUFFLED, "quarter":
                cost = luigi(scratch, *flags, "--group-by", by)
                found = aside.submit(by_chance, out, by).result()
                print(f"  {by}: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB, {found}", flush=True)


if __name__ == "__main__":
    main()
