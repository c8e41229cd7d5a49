"""Score phrases, so that subjects come before filler. `docs/ranking.md` explains the score."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from nlp.specificity import Specificity
from pipeline import database
from pipeline.pages import as_texts
from pipeline.tables import Read, as_array, as_numbers
from pipeline.tally import Tally

FEW_PAGES = 8
"""With no more pages than this, a bare mention is evidence too. With more, it counts for less and less."""

COLUMNS = ["phrase", "key", "name", "count", "pages", "sites", "uses", "repeats", "depth", "variants"]
CONTAINED = """
CREATE TEMPORARY TABLE contained AS
SELECT key, name, count(*) AS longer
FROM (
    SELECT name, unnest(list_distinct(flatten([
        [array_to_string(words[first:last], ' ') FOR last IN range(first, least(len(words), first + 7) + 1)
            IF last - first + 1 < len(words)]
        FOR first IN range(1, len(words) + 1)
    ]))) AS key
    FROM (SELECT name, string_split(key, ' ') AS words FROM merged WHERE uses > 1 AND contains(key, ' '))
) GROUP BY ALL
"""
"""For each run of words, how many longer phrases with independent uses hold it."""
SCORE = """
WITH
-- To name something is to speak of it, so a mention of a name always counts for a quarter.
evidenced AS (
    SELECT *,
        CASE WHEN contains(key, ' ') THEN coalesce(longer, 0) ELSE least(coalesce(longer, 0), repeats) END AS nested,
        0.05 + greatest(depth - 0.9, 0) + nested + greatest({mention}, name / 4) * (uses - 1) AS evidence,
        (repeats + 4) / (uses + 16) AS focus
    FROM weighed LEFT JOIN contained USING (key, name)
)
-- Casts round several times faster than `round`.
SELECT phrase, (1e5 * evidence * focus * specificity)::BIGINT / 1e4 AS score, count, pages, sites, {kind} AS kind, key,
    variants, evidence::FLOAT AS evidence, focus::FLOAT AS focus, specificity::FLOAT AS specificity
FROM evidenced
"""


def score_phrases(connection: Any, read: Read, tally: Tally, kind: str) -> str:
    """Return the SQL that scores the merged rows, which `read` yields."""
    mention = min(1.0, FEW_PAGES / max(tally.totals["pages_mined"], 1))
    specificity = Specificity(connection.execute("SELECT count(*) FROM merged").fetchall()[0][0])
    for batch in read(["key", "uses"]):
        # Among many pages, the phrases of any one of them say little about which words matter.
        lone = np.ceil(min(1.0, 8 * mention) * 64) / 64
        specificity.count(as_texts(batch["key"]), np.where(as_numbers(batch["uses"]) > 1, 1.0, lone))

    def weighed() -> Iterator[pa.RecordBatch]:
        for batch in read(COLUMNS):
            support = as_numbers(batch["uses"]) - 1 + as_numbers(batch["depth"])
            found = specificity.of(
                as_texts(batch["key"]), as_texts(batch["phrase"]), as_numbers(batch["name"]) == 1, support
            )
            yield batch.append_column("specificity", as_array(found))

    schema = (
        connection.sql(f"SELECT {', '.join(COLUMNS)} FROM merged LIMIT 0")
        .to_arrow_table()
        .schema.append(pa.field("specificity", pa.float64()))
    )
    database.register(connection, "weighed", lambda: pa.RecordBatchReader.from_batches(schema, weighed()))
    connection.execute(CONTAINED)
    return SCORE.format(kind=kind, mention=f"{mention!r}::DOUBLE")
