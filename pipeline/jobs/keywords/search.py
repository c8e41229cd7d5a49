"""Find keywords on pages, and rank them, with zeros for those that were never seen."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from nlp.arrays.spans import gather
from nlp.arrays.texts import Texts
from nlp.keywords import Matcher, keys
from pipeline.plan.stages import StageContext
from pipeline.store import database
from pipeline.store.columns import as_column, as_texts
from pipeline.tasks.chunk.occurrences import store_occurrences
from pipeline.tasks.chunk.spans import occurrences_at
from pipeline.tasks.rank import ordering
from pipeline.tasks.text.page_tables import incoming_pages

EVERY_KEYWORD = """
SELECT typed.phrase, coalesce(count, 0) AS count, coalesce(pages, 0) AS pages, coalesce(sites, 0) AS sites,
    'item' AS kind, key, variants
FROM typed LEFT JOIN merged USING (key)
"""


def search(context: StageContext, keywords: tuple[str, ...], match_case: bool) -> None:
    """Find every keyword in one pass over the text."""
    store_occurrences(context, find_keywords(incoming_pages(context), keywords, match_case))


def by_key(typed: Sequence[str], match_case: bool) -> dict[str, str]:
    """Return each key with the first keyword that has it."""
    return dict(zip(keys(typed, match_case)[::-1], typed[::-1], strict=True))


def find_keywords(
    batches: Iterable[pa.RecordBatch], typed: tuple[str, ...], match_case: bool
) -> Iterator[pa.RecordBatch]:
    """Yield the occurrences in each batch of pages."""
    matcher, known = _prepared(typed, match_case)
    for batch in batches:
        texts = as_texts(batch["text"])
        numbers, starts, ends = matcher.find(texts)
        found = gather(known.data, known.offsets[numbers], known.offsets[numbers + 1])
        yield occurrences_at(batch, starts, ends, found, gather(texts.data, starts, ends))


@lru_cache(maxsize=1)
def _prepared(typed: tuple[str, ...], match_case: bool) -> tuple[Matcher, Texts]:
    distinct = by_key(typed, match_case)
    return Matcher(list(distinct.values()), match_case), Texts.of(distinct)


def rank_keywords(keywords: Sequence[str], match_case: bool, **arguments: Any) -> str:
    """Each keyword is spelled as it was typed."""
    distinct = by_key(keywords, match_case)
    typed = pa.table({"key": as_column(Texts.of(distinct)), "phrase": as_column(Texts.of(distinct.values()))})

    def query(connection: Any) -> str:
        database.register(connection, "typed", typed.to_reader)
        return EVERY_KEYWORD

    return ordering.rank_items(query=query, **arguments)
