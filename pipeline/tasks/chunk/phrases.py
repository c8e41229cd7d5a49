"""Find the noun phrases on pages, and the acronyms that the pages spell out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from nlp.acronyms.pairs import pairs
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for, find
from nlp.chunking.user_terms import UserTerms, keys_of
from pipeline.plan.stages import StageContext
from pipeline.store import parallel, tables
from pipeline.store.columns import as_batch, as_numbers, as_texts
from pipeline.tally import Tally
from pipeline.tasks.chunk.occurrences import as_occurrences, store_occurrences
from pipeline.tasks.text.page_tables import incoming_pages

ACRONYMS = tables.required(
    ("row", pa.int64()), ("short", pa.large_string()), ("long", pa.large_string()), ("passage", pa.int64())
)
"""Each pair once for each page. `row` is of the segment's table of pages."""


def find_phrases(context: StageContext, engine: str, spacy_model: str, grammar: str, terms: Sequence[str]) -> None:
    """Split the main text into sentences, tag them, and find their phrases."""
    threads = context.threads if engine == "fast" else 1  # The others hold Python's lock.
    pages = storing_acronyms(incoming_pages(context), context.path)
    with engine_for(engine, spacy_model) as loaded:
        own = UserTerms(keys_of(terms, loaded)) if terms else None
    store_occurrences(
        context, chunk_phrases(pages, (engine, spacy_model), grammar or None, context.tally, threads, own)
    )


def chunk_phrases(
    batches: Iterable[pa.RecordBatch],
    engine: tuple[str, str],
    grammar: str | None,
    tally: Tally,
    threads: int = 1,
    terms: UserTerms | None = None,
) -> Iterator[pa.RecordBatch]:
    """Yield the occurrences in each batch of pages. `engine` is its name and spaCy's model."""

    def chunk(batch: pa.RecordBatch) -> tuple[list[pa.RecordBatch], Counter[tuple[str, str]]]:
        drops: Counter[tuple[str, str]] = Counter()
        with engine_for(*engine) as loaded:
            pieces, pages = find(as_texts(batch["text"]), loaded, grammar, drops, terms), as_numbers(batch["page"])
        return [as_occurrences(pages[found.text], *found[1:]) for found in pieces], drops

    for occurrences, drops in parallel.mapped(chunk, batches, threads):
        for (unit, reason), count in drops.items():
            tally.drop(unit, reason, count)
        if occurrences:
            yield pa.concat_batches(occurrences)


def storing_acronyms(batches: Iterable[pa.RecordBatch], occurrences: str) -> Iterator[pa.RecordBatch]:
    """Pass on batches of pages, and store their ACRONYMS beside a table of occurrences."""
    with tables.writing(tables.side_table(occurrences, "acronyms"), ACRONYMS, hold=ACRONYMS.names) as store:
        first = 0
        for batch in batches:
            if found := {pair[:3]: pair for pair in pairs(as_texts(batch["text"]))}:
                rows, shorts, longs, passages = zip(*found.values(), strict=True)
                store(as_batch(ACRONYMS, first + np.array(rows), Texts.of(shorts), Texts.of(longs), np.array(passages)))
            first += len(batch)
            yield batch
