"""Keep the pages that are in English, and the English of documents that are in several languages."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.language.detection import Verdict, judge, judge_with_langdetect
from nlp.language.mixed_texts import unmixed
from pipeline import pages
from pipeline.plan.stages import StageContext
from pipeline.store.columns import as_column, as_flags, as_mask, as_texts
from pipeline.tally import Tally
from pipeline.tasks import whole_pages

DETECTORS = {
    "fast": judge,
    "langdetect": judge_with_langdetect,
    "none": lambda texts: np.full(texts.size, Verdict.ENGLISH, np.uint8),
}
REASONS = {Verdict.OTHER: "not English", Verdict.UNDETERMINED: "language undetermined"}
FEW_RUNS = 200


def filter_english(run: StageContext, detector: str) -> None:
    found = whole_pages.text_batches(run, english_only=detector != "none")
    run.store(pages.PAGES, keep_english(found, detector, run.tally))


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
            yield batch if count == len(batch) else _chosen(batch, english)


def _example(batch: pa.RecordBatch, row: int) -> str:
    return str(batch["url"][row].as_py() or " ".join(batch["text"][row].as_py()[:100].split()))


def _chosen(batch: pa.RecordBatch, chosen: NDArray[np.bool_]) -> pa.RecordBatch:
    runs = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
    if len(runs) > FEW_RUNS:
        return batch.filter(as_mask(chosen))
    # `batch.filter` imports pyarrow.compute, which takes longer than judging thousands of pages.
    return pa.concat_batches([batch.slice(start, end - start) for start, end in runs.tolist()])
