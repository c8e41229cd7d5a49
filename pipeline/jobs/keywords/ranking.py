"""Rank the keywords, with zeros for those never seen."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline.jobs.keywords.search import by_key
from pipeline.steps import ranking
from pipeline.store import database
from pipeline.store.arrays import as_column

EVERY_KEYWORD = """
SELECT typed.phrase, coalesce(count, 0) AS count, coalesce(pages, 0) AS pages, coalesce(sites, 0) AS sites,
    'item' AS kind, key, variants
FROM typed LEFT JOIN merged USING (key)
"""


def rank_keywords(keywords: Sequence[str], match_case: bool, **arguments: Any) -> str:
    """Each keyword is spelled as it was typed."""
    distinct = by_key(keywords, match_case)
    typed = pa.table({"key": as_column(Texts.of(distinct)), "phrase": as_column(Texts.of(distinct.values()))})

    def query(connection: Any) -> str:
        database.register(connection, "typed", typed.to_reader)
        return EVERY_KEYWORD

    return ranking.rank_items(query=query, **arguments)
