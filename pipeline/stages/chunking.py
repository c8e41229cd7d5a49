"""Find the noun phrases on pages."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pyarrow as pa

from nlp.engines import Engine
from nlp.phrases import find
from pipeline import items
from pipeline.pages import as_texts
from pipeline.tables import as_numbers
from pipeline.tally import Tally


def chunk_phrases(
    batches: Iterable[pa.RecordBatch], engine: Engine, grammar: str | None, tally: Tally
) -> Iterator[pa.RecordBatch]:
    """Yield the occurrences in each batch of pages."""
    for batch in batches:
        drops: Counter[tuple[str, str]] = Counter()
        pieces = find(as_texts(batch["text"]), engine, grammar, drops)
        for (unit, reason), count in drops.items():
            tally.drop(unit, reason, count)
        if pieces:
            pages = as_numbers(batch["page"])
            yield pa.concat_batches([items.occurrences(pages[found.text], *found[1:]) for found in pieces])
