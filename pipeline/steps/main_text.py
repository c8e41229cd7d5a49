"""Keep each page's main text: drop what the line model calls boilerplate, and all but one copy of each template."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lines import Lines, copies, join, split
from pipeline.pages import PAGES
from pipeline.steps.chrome import main_lines
from pipeline.steps.repeated_lines import Templates
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel
from pipeline.store.arrays import as_column, as_texts
from pipeline.store.tables import Read
from pipeline.tally import Tally

STRETCH_PAGES = 50_000
"""Templates are found afresh in each stretch of page numbers, which bounds memory."""


class Judged(NamedTuple):
    """What is remembered of a batch's lines, without their text, until the stretch's templates are known."""

    places: NDArray[np.int32]
    """A row of starts and a row of ends."""
    hashes: NDArray[np.uint64]
    firsts: NDArray[np.int64]
    is_main_text: NDArray[np.bool_]
    once: NDArray[np.bool_]
    """Picks one copy of each line of a page."""


def strip_boilerplate(run: StageRun, keep_boilerplate: bool) -> None:
    kept = keep_all_lines(run.read, run.tally) if keep_boilerplate else keep_main_text(run.read, run.tally, run.threads)
    run.store(PAGES, kept)


def keep_main_text(read: Read, tally: Tally, threads: int = 1) -> Iterator[pa.RecordBatch]:
    """Yield every page with only its main text, which may be empty. The pages are read twice, a stretch apart."""
    _count_lines(tally, 0, 0)
    for ahead, batches in zip(_stretches(read()), _stretches(read()), strict=True):
        judged = list(parallel.mapped(_judged, ahead, threads))
        templates = Templates(each.hashes[each.once] for each in judged)
        yield from _less_templates(batches, judged, templates, tally)


def keep_all_lines(read: Read, tally: Tally) -> Iterator[pa.RecordBatch]:
    """Yield the pages as they are, and count their lines."""
    _count_lines(tally, 0, 0)
    for batch in read():
        count = split(as_texts(batch["text"])).size
        _count_lines(tally, count, count)
        yield batch


def _count_lines(tally: Tally, read: int, kept: int) -> None:
    tally.totals.update(lines_read=read, lines_kept=kept)


def _judged(batch: pa.RecordBatch) -> Judged:
    lines = split(as_texts(batch["text"]))
    earlier, _ = copies(lines)
    places = np.array([lines.starts, lines.ends], np.int32)
    return Judged(places, lines.hashes, lines.firsts, main_lines(batch, lines)[0], earlier == 0)


def _less_templates(
    batches: Iterable[pa.RecordBatch], judged: list[Judged], templates: Templates, tally: Tally
) -> Iterator[pa.RecordBatch]:
    """Yield each batch with its main text, less the spare copies of templates."""
    for batch, (places, hashes, firsts, kept, _) in zip(batches, judged, strict=True):
        starts, ends = places.astype(np.int64)
        lines = Lines(as_texts(batch["text"]).data, starts, ends, hashes, firsts)
        tally.drop("lines", "boilerplate", int(np.count_nonzero(~kept)))
        spare = templates.spare_copies(lines, kept)
        kept[spare] = False
        tally.drop("lines", "copy of a template", len(spare))
        templates.report(lines, tally)
        _count_lines(tally, lines.size, int(np.count_nonzero(kept)))
        yield batch.set_column(batch.schema.get_field_index("text"), "text", as_column(join(lines, kept)))


def _stretches(batches: Iterable[pa.RecordBatch]) -> Iterator[Iterator[pa.RecordBatch]]:
    """Yield the batches of each stretch, cutting any batch that lies in more than one."""

    def pieces() -> Iterator[tuple[int, pa.RecordBatch]]:
        for batch in batches:
            stretches = np.from_dlpack(batch["page"]) // STRETCH_PAGES
            for start, end in pairwise(np.flatnonzero(np.diff(stretches, prepend=-1, append=-1)).tolist()):
                yield stretches[start], batch.slice(start, end - start)

    for _, group in groupby(pieces(), itemgetter(0)):
        yield map(itemgetter(1), group)
