"""Index the lists, and score the items that share lists with some given ones. See docs/reference/related.md."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from nlp.lists.forms import BETWEEN, COMMAS_ONLY, DOUBT, JOINED, LINES
from nlp.lists.likeness import likeness
from pipeline.errors import UserError
from pipeline.store import database, storage
from pipeline.store.columns import as_array, strings
from pipeline.tasks import schemas
from pipeline.tasks.count.counts import TLD_SQL, register_counts

ADDED_EXAMPLES = (3, 6)
"""How many of the best items so far join the given ones as examples, in the second round and in the third."""
HELPER_WEIGHT, ENOUGH_KNOWN, NEAR_PLACES, PRIOR_SITES = 0.5, 3, 4, 5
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
FROM (SELECT DISTINCT key, site FROM (SELECT unnest(string_split(key, '{BETWEEN}')[2:]) AS key, site FROM lists))
GROUP BY key
"""
VOTES = f"""
CREATE OR REPLACE TABLE shared AS
SELECT row_number() OVER (ORDER BY list, site) AS list_id, * FROM (
    SELECT key AS list, site, count, split_part(key, '{BETWEEN}', 1) AS form,
        string_split(key, '{BETWEEN}')[2:] AS keys, string_split(spelling, '{BETWEEN}') AS spellings
    FROM lists WHERE {{may_hold_known}}
) WHERE list_has_any(keys, {{known}});

CREATE OR REPLACE TABLE members AS
WITH
placed AS MATERIALIZED (
    SELECT *, regexp_matches(spelling, '\\p{{{{Lu}}}}[^ ]*$') AS capital FROM (
        SELECT list_id, form, unnest(keys) AS key, unnest(spellings) AS spelling, generate_subscripts(keys, 1) AS place
        FROM shared
    )
),
usual AS (
    -- Each example has an equal say, so beside "bananas", "Apple" in a sentence is another sense of "apples".
    SELECT avg(share) > 500 AS capital FROM (
        SELECT 1000 * count_if(capital) // count(*) AS share
        FROM placed WHERE form = '{JOINED}' AND list_contains({{given}}, key) GROUP BY key
    )
),
known AS (
    SELECT placed.*, list_contains({{given}}, key) AS given,
        if(given, 1, {HELPER_WEIGHT}) * if(form = '{JOINED}' AND placed.capital != usual.capital, {DOUBT}, 1) AS weight
    FROM placed, usual WHERE list_contains({{known}}, key)
),
supported AS (
    -- In whole numbers, so that a sum does not depend on its order.
    SELECT list_id, item.key, item.spelling, count(*) AS others, bool_or(given) AS with_given, sum(round(
        1e6 * weight * least({NEAR_PLACES} / abs(item.place - known.place), 1)
        * if(item.capital = known.capital, 1, {DOUBT})
    )::BIGINT) / 1e6 AS support
    FROM placed item JOIN known USING (list_id)
    WHERE item.place != known.place AND NOT list_contains({{given}}, item.key) GROUP BY ALL
)
SELECT key, spelling, site, count, list_id, len(keys) AS size, with_given, form = '{LINES}' AS in_lines,
    round(
        1e6 * pow(least(support / {ENOUGH_KNOWN}, 1), 2)
        * if(others = 1 AND form IN ('{COMMAS_ONLY}', '{LINES}'), {DOUBT}, 1)
    )::BIGINT AS vote
FROM supported JOIN shared USING (list_id) WHERE vote > 0;

CREATE OR REPLACE TABLE scored AS
WITH
by_site AS (
    SELECT key, site, max(vote) AS vote, max(if(in_lines, 0, vote)) AS firm_vote FROM members GROUP BY ALL
),
voted AS (
    SELECT key, sum(vote) / 1e6 AS votes, sum(firm_vote) / 1e6 AS firm_votes, count(*) AS sites
    FROM by_site GROUP BY key
)
SELECT key, sites, all_sites, round(
    100 * votes * votes / (all_sites + {PRIOR_SITES})
    * if(sites = 1, {DOUBT}, 1) * least({DOUBT} + 2 * firm_votes, 1), 4
) AS score
FROM voted JOIN listed USING (key) WHERE score > 0
"""
EVIDENCE = f"""
CREATE TABLE related AS
WITH
used AS (
    SELECT key, sum(count)::BIGINT AS count,
        max(struct_pack(count, site), 5) FILTER (NOT starts_with(site, '{schemas.NO_ADDRESS}')) AS top_sites
    FROM (SELECT key, site, sum(count)::BIGINT AS count FROM members GROUP BY ALL) GROUP BY key
),
spelled AS (
    -- Menus capitalise in their own way, so the other lists choose the spelling.
    SELECT key, max(struct_pack(count, spelling), 5) AS variants,
        max(struct_pack(firm_count, count, spelling)).spelling AS phrase
    FROM (
        SELECT key, spelling, sum(count)::BIGINT AS count, sum(if(in_lines, 0, count)) AS firm_count
        FROM members GROUP BY ALL
    ) GROUP BY key
),
domains AS (
    SELECT key, max(struct_pack(count, tld), 5) FILTER (tld != '') AS top_tlds
    FROM (SELECT key, {TLD_SQL} AS tld, sum(count)::BIGINT AS count FROM members GROUP BY ALL) GROUP BY key
),
shown AS (
    SELECT key, max(struct_pack(firm := NOT in_lines, with_given, vote, shortness := -size, list_id)).list_id AS list_id
    FROM members GROUP BY key
)
SELECT phrase, score, count, sites, all_sites, key, list, top_sites[1].site AS top_site,
    round(top_sites[1].count / count, 3) AS top_site_share, variants, top_sites, top_tlds
FROM reweighed JOIN used USING (key) JOIN spelled USING (key) JOIN domains USING (key) JOIN shown USING (key)
    JOIN (SELECT list_id, list FROM shared) USING (list_id)
ORDER BY key
"""
SPELLINGS = f"""
-- Menus capitalise in their own way, so sentences choose the spelling.
SELECT key, max(struct_pack(in_sentences, uses, spelling)).spelling
FROM (
    SELECT key, spelling, count_if(form = '{JOINED}') AS in_sentences, count(*) AS uses
    FROM (SELECT form, unnest(keys) AS key, unnest(spellings) AS spelling FROM shared) WHERE key IN {{}} GROUP BY ALL
) GROUP BY key ORDER BY key
"""
REWEIGH = """
CREATE TABLE reweighed AS
SELECT * REPLACE (greatest(round(score * likeness, 6), 1e-6) AS score) FROM scored JOIN alike USING (key)
"""


def index(counts: Sequence[str], lists: str, listed: str, memory: int) -> None:
    """Write a table of each site's lists, and one of how many sites list each item."""
    with database.connect(memory) as connection:
        register_counts(connection, counts)
        connection.execute(LISTS)
        for name, path in ("lists", lists), ("listed", listed):
            with storage.writing(path) as draft:
                connection.execute(f"COPY (FROM {name}) TO {database.literal(draft)} (FORMAT parquet)")


def relate(connection: Any, lists: str, listed: str, given: Mapping[str, Iterable[str]]) -> None:
    """Make the table `related`. `given` holds each phrase that was typed, with the keys that it may mean."""
    with storage.open_local(lists) as local_lists, storage.open_local(listed) as local_listed:
        for name, path in ("lists", local_lists), ("listed", local_listed):
            connection.execute(f"CREATE VIEW {name} AS {database.parquet([path])}")
        keys = _listed_keys(connection, given)
        _score(connection, keys, keys)
        for size in ADDED_EXAMPLES:
            best = f"SELECT key FROM scored WHERE sites > 1 ORDER BY score DESC, key LIMIT {size}"
            if helpers := [key for (key,) in connection.execute(best).fetchall()]:
                _score(connection, keys, keys + helpers)
        reweigh(connection, _sql_list(keys))
        connection.execute(EVIDENCE)


def _score(connection: Any, given: list[str], known: list[str]) -> None:
    """Make the tables `shared` (the lists with a known item), `members` (their items' votes) and `scored`."""
    may_hold_known = " OR ".join(f"contains(key, {database.literal(BETWEEN + key)})" for key in known)
    connection.execute(VOTES.format(given=_sql_list(given), known=_sql_list(known), may_hold_known=may_hold_known))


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


def reweigh(connection: Any, given: str) -> None:
    """Make the table `reweighed` from `scored` and `shared`. `given` is an SQL list of the examples' keys."""
    found, examples = (
        dict(connection.execute(SPELLINGS.format(keys)).fetchall()) for keys in ("(SELECT key FROM scored)", given)
    )
    alike = pa.table({"key": strings(found), "likeness": as_array(likeness(found, examples))})
    database.register(connection, "alike", alike.to_reader)
    connection.execute(REWEIGH)
