"""Keep the pages that are in English, and the English of documents that are in several languages."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.language.detection import Verdict, judge, judge_with_langdetect
from nlp.language.mixed_texts import unmixed
from pipeline.plan.stages import Batches, StageContext
from pipeline.readers.segments import as_batches
from pipeline.store import parallel
from pipeline.store.columns import as_column, as_flags, as_mask, as_texts
from pipeline.tally import Tally
from pipeline.tasks.text.page_tables import store_pages

DETECTORS = {
    "fast": judge,
    "langdetect": judge_with_langdetect,
    "none": lambda texts: np.full(texts.size, Verdict.ENGLISH, np.uint8),
}
REASONS = {Verdict.OTHER: "not English", Verdict.UNDETERMINED: "language undetermined"}


def filter_english(context: StageContext, detector: str) -> Batches:
    found = as_batches(context.contents(english_only=detector != "none"), context.tally, context.segment.include_hidden)
    return store_pages(context, keep_english(parallel.ahead(found, context.threads), detector, context.tally))


def keep_english(batches: Iterable[pa.RecordBatch], detector: str, tally: Tally) -> Iterator[pa.RecordBatch]:
    """Yield the English pages of each batch that has any, with their numbers unchanged."""
    tally.totals["pages_english"] += 0
    for batch in batches:
        verdicts = DETECTORS[detector](texts := as_texts(batch["text"]))
        known, crawled = as_flags(batch["crawled"])
        if (documents := known & ~crawled).any() and (found := unmixed(texts, documents, DETECTORS[detector])):
            batch = batch.set_column(batch.schema.get_field_index("text"), "text", as_column(found.texts))
            verdicts[found.was_mixed] = Verdict.ENGLISH
            tally.drop("paragraphs", REASONS[Verdict.OTHER], found.foreign_lines)
        verdicts[(verdicts == Verdict.UNDETERMINED) & ~crawled] = Verdict.ENGLISH  # A row may say only "Node.js".
        for verdict, reason in REASONS.items():
            if len(dropped := np.flatnonzero(verdicts == verdict)):
                tally.drop("pages", reason, len(dropped), _example(batch, dropped[0]))
        if count := int(np.count_nonzero(english := verdicts == Verdict.ENGLISH)):
            tally.totals["pages_english"] += count
            yield batch if count == len(batch) else batch.filter(as_mask(english))


def _example(batch: pa.RecordBatch, row: int) -> str:
    return str(batch["url"][row].as_py() or " ".join(batch["text"][row].as_py()[:100].split()))
