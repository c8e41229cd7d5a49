"""Find keywords on pages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from nlp import keywords
from nlp.arrays.copying import gather
from nlp.arrays.texts import Texts
from pipeline.steps.spans import occurrences_at
from pipeline.store import database
from pipeline.store.arrays import as_column, as_texts

EVERY_KEYWORD = """
CREATE TABLE every_keyword AS
SELECT typed.phrase, key, coalesce(count, 0) AS count, coalesce(pages, 0) AS pages, coalesce(sites, 0) AS sites,
    variants
FROM typed LEFT JOIN merged USING (key);
CREATE OR REPLACE VIEW merged AS FROM every_keyword
"""


def by_key(typed: Sequence[str], match_case: bool) -> dict[str, str]:
    """Return each key with the first keyword that has it."""
    return dict(zip(keywords.keys(typed, match_case)[::-1], typed[::-1], strict=True))


def find_keywords(
    batches: Iterable[pa.RecordBatch], typed: tuple[str, ...], match_case: bool
) -> Iterator[pa.RecordBatch]:
    """Yield the occurrences in each batch of pages."""
    matcher, keys = _prepared(typed, match_case)
    for batch in batches:
        texts = as_texts(batch["text"])
        numbers, starts, ends = matcher.find(texts)
        found = gather(keys.data, keys.offsets[numbers], keys.offsets[numbers + 1])
        yield occurrences_at(batch, starts, ends, found, gather(texts.data, starts, ends))


def add_unseen(connection: Any, typed: Sequence[str], match_case: bool) -> None:
    """Give the view `merged` one row for each keyword, seen or not, spelled as it was typed."""
    distinct = by_key(typed, match_case)
    columns = {"key": as_column(Texts.of(distinct)), "phrase": as_column(Texts.of(distinct.values()))}
    database.register(connection, "typed", pa.table(columns).to_reader)
    connection.execute(EVERY_KEYWORD)


@lru_cache(maxsize=1)
def _prepared(typed: tuple[str, ...], match_case: bool) -> tuple[keywords.Matcher, Texts]:
    distinct = by_key(typed, match_case)
    return keywords.Matcher(list(distinct.values()), match_case), Texts.of(distinct)
