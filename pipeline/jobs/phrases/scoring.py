"""Score phrases, so that subjects come before filler. `docs/ranking.md` explains the score."""

from typing import Any

import numpy as np
import pyarrow as pa

from nlp.arrays.hashing import hash_texts
from nlp.chunking.key_parts import inner_runs, words_of
from nlp.ranking.specificity import Specificity
from pipeline import items
from pipeline.steps.ranking import rank_items
from pipeline.store import database
from pipeline.store.arrays import as_array, as_numbers, as_texts
from pipeline.store.tables import Read
from pipeline.tally import Tally

FEW_PAGES = 8
"""With no more pages than this, a bare mention is evidence too. With more, it counts for less and less."""

COLUMNS = ["phrase", "key", "name", "spaced", "count", "pages", "sites", "uses", "repeats", "depth", "variants"]
SET_UP = "CREATE TABLE runs (item UBIGINT); CREATE TYPE kinds AS ENUM ('name', 'noun', 'phrase')"
WEIGHED = pa.schema([*map(items.TOTALS.field, COLUMNS), ("specificity", pa.float64()), ("item", pa.uint64())])
"""An `item` is the hash of a key, plus 1 for a name."""

SCORE = """
WITH
-- For each run of words, how many longer phrases with independent uses hold it.
contained AS (SELECT item, count(*) AS longer FROM runs GROUP BY item),
-- To name something is to speak of it, so a mention of a name always counts for a quarter.
evidenced AS (
    SELECT *,
        CASE WHEN contains(key, ' ') THEN coalesce(longer, 0) ELSE least(coalesce(longer, 0), repeats) END AS nested,
        0.05 + greatest(depth - 0.9, 0) + nested + greatest({mention}, name / 4) * (uses - 1) AS evidence,
        (repeats + 4) / (uses + 16) AS focus
    FROM weighed LEFT JOIN contained USING (item)
)
-- Casts round several times faster than `round`.
SELECT phrase, (1e5 * evidence * focus * specificity)::BIGINT / 1e4 AS score, count, pages, sites,
    CASE WHEN name = 1 THEN 'name'::kinds WHEN spaced THEN 'phrase'::kinds ELSE 'noun'::kinds END AS kind,
    key, variants, evidence::FLOAT AS evidence, focus::FLOAT AS focus, specificity::FLOAT AS specificity
FROM evidenced
"""


def rank_phrases(**arguments: Any) -> str:
    return rank_items(query=score_phrases, **arguments)


def score_phrases(connection: Any, read: Read, tally: Tally) -> str:
    """Return the SQL that scores the merged rows, which `read` yields."""
    mention = min(1.0, FEW_PAGES / max(tally.totals["pages_mined"], 1))
    # Among many pages, the phrases of any one of them say little about which words matter.
    lone = np.ceil(min(1.0, 8 * mention) * 64) / 64
    specificity = Specificity(connection.execute("SELECT count(*) FROM merged").fetchall()[0][0])
    connection.execute(SET_UP)
    for batch in read(["key", "name", "uses"]):
        words, independent = words_of(as_texts(batch["key"])), as_numbers(batch["uses"]) > 1
        specificity.count(words, np.where(independent, 1.0, lone))
        runs, owners = inner_runs(words, independent)
        database.register(
            connection, "more", pa.table({"item": as_array(runs + as_numbers(batch["name"])[owners])}).to_reader
        )
        connection.execute("INSERT INTO runs FROM more")

    def weighed(batch: pa.RecordBatch) -> pa.RecordBatch:
        keys, name = as_texts(batch["key"]), as_numbers(batch["name"])
        support = as_numbers(batch["uses"]) - 1 + as_numbers(batch["depth"])
        found = specificity.of(words_of(keys), as_texts(batch["phrase"]), name == 1, support)
        return pa.record_batch([*batch.columns, as_array(found), as_array(hash_texts(keys) + name)], schema=WEIGHED)

    database.register(
        connection, "weighed", lambda: pa.RecordBatchReader.from_batches(WEIGHED, map(weighed, read(COLUMNS)))
    )
    return SCORE.format(mention=f"{mention!r}::DOUBLE")
