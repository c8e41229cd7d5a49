"""Rank what goes with a phrase more than by chance. docs/reference/concordance.md has the measure."""

from typing import Any

import pyarrow as pa

from pipeline.store import database
from pipeline.store.columns import as_array
from pipeline.uses import Occurrences

COLUMNS = ("phrase", "relation", "score", "count", "example")
DESCRIBES, NEARBY = "describes it", "same sentence"
FEW_USES = 20
"""With more uses than this, a companion needs two different sentences."""

SET_UP = "CREATE TABLE seen (key VARCHAR, place BIGINT, sentence BIGINT, relation VARCHAR)"
RANKED = f"""
WITH
-- Copies of a sentence add to the count, and not to the score.
observed AS (
    SELECT key, relation, count(*) AS count, count(DISTINCT sentence) AS times,
        arg_min(place, (sentence, place)) AS place
    FROM seen GROUP BY ALL
),
sizes AS (SELECT relation, sum(times) AS size FROM observed GROUP BY relation),
phrases AS (
    SELECT key, arg_max(phrase, (count, kind)) AS phrase, sum(count) AS uses FROM ranked
    WHERE key IN (SELECT key FROM observed WHERE relation = '{NEARBY}') GROUP BY key
),
modifiers AS (
    SELECT word AS key, sum(count) AS uses
    FROM (SELECT unnest(string_split(lower(phrase), ' ')[:-2]) AS word, count FROM ranked WHERE contains(phrase, ' '))
    GROUP BY word
),
shares AS (
    SELECT key, phrase, '{NEARBY}' AS relation, uses / (SELECT sum(count) FROM ranked) AS share FROM phrases
    UNION ALL
    SELECT observed.key, observed.key, relation,
        greatest(coalesce(uses, 0), count) / ((SELECT coalesce(sum(uses), 0) FROM modifiers) + size)
    FROM observed JOIN sizes USING (relation)
        LEFT JOIN modifiers ON modifiers.key = regexp_replace(observed.key, '^not ', '')
    WHERE relation = '{DESCRIBES}'
),
expected AS (
    SELECT *, size * share AS chance FROM observed JOIN shares USING (key, relation) JOIN sizes USING (relation)
)
SELECT phrase, relation, round(2 * (times * ln(times / chance) - times + chance), 2) AS score, count, place
FROM expected WHERE times > chance - 1e-9 AND times >= {{least:d}}
QUALIFY row_number() OVER (PARTITION BY relation ORDER BY score DESC, count DESC, phrase, key) <= {{top:d}}
ORDER BY relation, score DESC, count DESC, phrase, key
"""


class Companions:
    """Gathers what is seen with a phrase, in a database that has the run's rows as `ranked`."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection
        connection.execute(SET_UP)

    def add(self, relation: str, occurrences: Occurrences, keys: pa.Array, seen_at: pa.Array) -> None:
        """Note some companions: the key of each, and at which of the `occurrences` it was seen."""
        place, sentence = (as_array(each).take(seen_at) for each in (occurrences.place, occurrences.sentence))
        seen = pa.table({"key": keys, "place": place, "sentence": sentence})
        database.register(self._connection, "more", seen.to_reader)
        self._connection.execute(f"INSERT INTO seen SELECT *, {database.literal(relation)} FROM more")

    def ranked(self, uses: int, top: int) -> pa.Table:
        """Return the best of each relation, each with the `place` of its example."""
        return self._connection.sql(RANKED.format(least=1 + (uses > FEW_USES), top=top)).to_arrow_table()
