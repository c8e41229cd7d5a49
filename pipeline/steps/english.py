"""Keep the pages that are in English."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.language.detection import Verdict, judge, judge_with_langdetect
from pipeline import pages
from pipeline.readers import as_pages
from pipeline.steps import reading
from pipeline.steps.stage_run import StageRun
from pipeline.store.arrays import as_texts
from pipeline.tally import Tally

DETECTORS = {"fast": judge, "langdetect": judge_with_langdetect}


def filter_english(run: StageRun, detector: str) -> None:
    found = as_pages(reading.documents(run, english_only=True), run.tally)
    run.store(pages.PAGES, keep_english(reading.in_batches(run, found), detector, run.tally))


def keep_english(batches: Iterable[pa.RecordBatch], detector: str, tally: Tally) -> Iterator[pa.RecordBatch]:
    """Yield the English pages of each batch that has any, with their numbers unchanged."""
    tally.totals["pages_english"] += 0
    for batch in batches:
        verdicts = DETECTORS[detector](as_texts(batch["text"]))
        counts = np.bincount(verdicts, minlength=len(Verdict)).tolist()
        tally.totals["pages_english"] += counts[Verdict.ENGLISH]
        tally.drop("pages", "not English", counts[Verdict.OTHER])
        tally.drop("pages", "language undetermined", counts[Verdict.UNDETERMINED])
        if counts[Verdict.ENGLISH] == len(batch):
            yield batch
        elif counts[Verdict.ENGLISH]:
            # `batch.filter` would import pyarrow.compute, which takes longer than judging thousands of pages.
            runs = np.flatnonzero(np.diff(verdicts == Verdict.ENGLISH, prepend=False, append=False)).reshape(-1, 2)
            yield pa.concat_batches([batch.slice(start, end - start) for start, end in runs.tolist()])
