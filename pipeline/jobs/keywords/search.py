"""Find keywords on pages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import pyarrow as pa

from nlp.arrays.copying import gather
from nlp.arrays.texts import Texts
from nlp.keywords import Matcher, keys
from pipeline.steps.finding import store_occurrences
from pipeline.steps.spans import occurrences_at
from pipeline.steps.stage_run import StageRun
from pipeline.store.arrays import as_texts


def search(run: StageRun, keywords: tuple[str, ...], match_case: bool) -> None:
    """Find every keyword in one pass over the text."""
    store_occurrences(run, find_keywords(run.read(), keywords, match_case))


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
