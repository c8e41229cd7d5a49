"""Index the lists, and score the items that share lists with some given ones. docs/other-questions.md has the score."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pipeline import database, items, storage
from pipeline.errors import UserError
from pipeline.stages.views import TLD, register_segments

BETWEEN = " • "
"""Parts the items in a list's key and spelling. No item holds a bullet."""
HELPERS = 4
"""This many of the first round's best items join the given ones for the second."""
ENOUGH_KNOWN, PRIOR_SITES = 3, 5

LISTS = f"""
-- Sites that hold copies of one sentence are one source.
CREATE TABLE lists AS
SELECT key, min(spelling) AS spelling, min(site) AS site, arg_min(count, site) AS count
FROM (
    SELECT key, site, min(spelling) AS spelling, sum(count)::BIGINT AS count, min(sentence) AS sentence
    FROM counts GROUP BY ALL
) GROUP BY key, sentence;
CREATE VIEW listed AS
SELECT key, count(*) AS all_sites
FROM (SELECT DISTINCT key, site FROM (SELECT unnest(string_split(key, '{BETWEEN}')) AS key, site FROM lists))
GROUP BY key
"""
SCORES = f"""
CREATE OR REPLACE TABLE related AS
WITH
shared AS (
    SELECT key AS list, site, count, string_split(key, '{BETWEEN}') AS keys, list_intersect(keys, {{known}}) AS known,
        string_split(spelling, '{BETWEEN}') AS spellings
    FROM lists WHERE {{holds_known}}
),
members AS MATERIALIZED (
    SELECT *, len(known) - list_contains(known, key)::INTEGER AS others,
        -- In whole numbers, so that a sum does not depend on its order.
        round(1e6 * pow(least(others / {ENOUGH_KNOWN}, 1), 2) * least(sqrt(4 * others / (size - 1)), 1))::BIGINT AS vote
    FROM (
        SELECT list, site, count, known, len(keys) AS size, unnest(keys) AS key, unnest(spellings) AS spelling
        FROM shared
    )
    WHERE others > 0 AND NOT list_contains({{given}}, key)
),
voted AS (
    SELECT key, sum(vote) / 1e6 AS votes, sum(count)::BIGINT AS count, count(*) AS sites,
        max(struct_pack(count, site), 5) FILTER (NOT starts_with(site, '{items.NO_ADDRESS}')) AS top_sites
    FROM (SELECT key, site, max(vote) AS vote, sum(count)::BIGINT AS count FROM members GROUP BY ALL) GROUP BY key
),
spelled AS (
    SELECT key, max(struct_pack(count, spelling), 5) AS variants
    FROM (SELECT key, spelling, sum(count)::BIGINT AS count FROM members GROUP BY ALL) GROUP BY key
),
domains AS (
    SELECT key, max(struct_pack(count, tld), 5) FILTER (tld != '') AS top_tlds
    FROM (SELECT key, {TLD} AS tld, sum(count)::BIGINT AS count FROM members GROUP BY ALL) GROUP BY key
),
shown AS (
    SELECT key, max(struct_pack(given := list_has_any(known, {{given}}), vote, shortness := -size, list)).list AS list
    FROM members GROUP BY key
)
SELECT variants[1].spelling AS phrase, round(100 * votes * votes / (all_sites + {PRIOR_SITES}), 4) AS score, count,
    sites, all_sites, key, list, top_sites[1].site AS top_site, round(top_sites[1].count / count, 3) AS top_site_share,
    variants, top_sites, top_tlds
FROM voted JOIN spelled USING (key) JOIN domains USING (key) JOIN shown USING (key) JOIN listed USING (key) ORDER BY key
"""


def index(counts: Sequence[str], lists: str, listed: str, memory: int) -> None:
    """Write a table of each site's lists, and one of how many sites list each item."""
    with database.connect(memory) as connection:
        register_segments(connection, "counts", counts, items.COUNTS)
        connection.execute(LISTS)
        for name, path in ("lists", lists), ("listed", listed):
            with storage.writing(path) as draft:
                connection.execute(f"COPY (FROM {name}) TO {database.literal(draft)} (FORMAT parquet)")


def relate(connection: Any, lists: str, listed: str, given: Mapping[str, Iterable[str]]) -> None:
    """Make the table `related`. `given` holds each phrase that was typed, with the keys that it may mean."""
    with storage.reading(lists) as local_lists, storage.reading(listed) as local_listed:
        for name, path in ("lists", local_lists), ("listed", local_listed):
            connection.execute(f"CREATE VIEW {name} AS {database.parquet([path])}")
        keys = _listed_keys(connection, given)
        _score(connection, keys, keys)
        best = f"SELECT key FROM related WHERE sites > 1 ORDER BY score DESC, key LIMIT {HELPERS}"
        if helpers := [key for (key,) in connection.execute(best).fetchall()]:
            _score(connection, keys, keys + helpers)


def _score(connection: Any, given: list[str], known: list[str]) -> None:
    holds_known = " OR ".join(f"contains(key, {database.literal(key)})" for key in known)
    connection.execute(SCORES.format(given=_sql_list(given), known=_sql_list(known), holds_known=holds_known))


def _listed_keys(connection: Any, given: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the keys of the given phrases, and refuse a phrase that is in no list."""
    possible = _sql_list(key for keys in given.values() for key in keys)
    found = {key for (key,) in connection.execute(f"SELECT key FROM listed WHERE key IN {possible}").fetchall()}
    if unknown := [phrase + _hint(connection, phrase) for phrase, keys in given.items() if found.isdisjoint(keys)]:
        raise UserError(
            f"No list on these pages holds {'; '.join(unknown)}. "
            "Check the spelling in --to, try other examples, or read more pages."
        )
    return sorted(found)


def _hint(connection: Any, phrase: str) -> str:
    likeness = f"jaro_winkler_similarity(key, {database.literal(phrase.casefold())})"
    query = f"SELECT key FROM listed WHERE {likeness} > 0.9 ORDER BY all_sites DESC, key LIMIT 1"
    return f" (did you mean {nearest[0]}?)" if (nearest := connection.execute(query).fetchone()) else ""


def _sql_list(keys: Iterable[str]) -> str:
    return f"[{', '.join(map(database.literal, keys))}]"
