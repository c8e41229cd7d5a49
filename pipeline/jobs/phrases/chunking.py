"""Find the noun phrases on pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from nlp.chunking.phrases import engine_for, find
from nlp.chunking.user_terms import UserTerms, keys_of
from pipeline import items
from pipeline.steps import acronyms
from pipeline.steps.finding import store_occurrences
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel
from pipeline.store.arrays import as_numbers, as_texts
from pipeline.tally import Tally


def find_phrases(run: StageRun, engine: str, spacy_model: str, grammar: str, terms: Sequence[str]) -> None:
    """Split the main text into sentences, tag them, and find their phrases."""
    threads = run.threads if engine == "fast" else 1  # The others hold Python's lock.
    pages = acronyms.noted(run.read(), run.path)
    with engine_for(engine, spacy_model) as lent:
        own = UserTerms(keys_of(terms, lent)) if terms else None
    store_occurrences(run, chunk_phrases(pages, (engine, spacy_model), grammar or None, run.tally, threads, own))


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
        with engine_for(*engine) as lent:
            pieces, pages = find(as_texts(batch["text"]), lent, grammar, drops, terms), as_numbers(batch["page"])
        return [items.occurrences(pages[found.text], *found[1:]) for found in pieces], drops

    for occurrences, drops in parallel.mapped(chunk, batches, threads):
        for (unit, reason), count in drops.items():
            tally.drop(unit, reason, count)
        if occurrences:
            yield pa.concat_batches(occurrences)
