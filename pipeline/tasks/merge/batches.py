"""The work of a large run. A batch runs every stage for its segments, and combines their counts for the merge."""

import posixpath
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline import status
from pipeline.errors import Refused, UserError, combined
from pipeline.plan.stages import ConfiguredStage
from pipeline.plan.steps import Step, is_readable, run_missing
from pipeline.readers.inputs import Segment
from pipeline.sources.fetching import UNFINISHED
from pipeline.store import seals, storage, tables
from pipeline.store.memory import held
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.plan.lithops import Lithops

KEPT_WITHOUT_TEXT = ".pages.parquet", UNFINISHED, UNFINISHED + seals.BESIDE
"""--lean keeps the table that names the pages, and the start of a download that was refused."""


class Batch(NamedTuple):
    last: ConfiguredStage
    segments: tuple[Segment, ...]
    first: int
    """The number, in the run, of its first segment."""
    with_text: int
    """How many of its segments keep their text."""
    duplicates: str
    """The run's table of those, if it is to drop them."""
    parts: int
    """Those of the merge, or 0 for a batch that combines nothing."""
    stem: str

    @property
    def pieces(self) -> str:
        """The file of its counts, with a piece for each part of the merge."""
        return f"{self.stem}.pieces"

    @property
    def listing(self) -> str:
        return f"{self.stem}.json"

    def has_pieces(self) -> bool:
        size = sum(storage.read_sealed_json(self.listing)["sizes"])
        return not self.parts or (storage.size(self.pieces) == size and is_readable(self.pieces))

    def finished_steps(self, recounts: Sequence[Step]) -> list[Step]:
        """Return those of its segments' steps that are done. It runs the others itself."""
        steps = (step for segment in self.segments for step in self.last.steps(segment)[1:])
        return [step for step in (*steps, *recounts) if step.is_done()]


def mine_segment(
    last: ConfiguredStage, segment: Segment, keep_text: bool, lean: bool, duplicates: str, threads: int
) -> None:
    """Write one segment's last table, and whatever that needs that is missing. Lithops calls this too."""
    from pipeline.tasks.count.duplicates import are_dropped, drop_duplicates

    steps = last.steps(segment, threads)
    kept = steps[1 if keep_text else -1 :]
    to_delete = tuple(_stem(step) for step in steps if lean and step.outputs and step not in kept)
    with (
        status.sent_to(None),
        storage.workspace(
            (output.whole for step in steps for output in step.outputs),
            lambda path: path.startswith(to_delete) and not path.endswith(KEPT_WITHOUT_TEXT),
        ),
    ):
        for step in kept:
            run_missing(step)
        if duplicates and not are_dropped(last, duplicates, segment):
            drop_duplicates(last, duplicates, segment, threads)


def _stem(step: Step) -> str:
    return step.outputs[0].whole.removesuffix(".parquet")


def mine_batch(batch: Batch, lean: bool, keep_counts: bool, threads: int, lithops: "Lithops | None") -> str:
    """Count a batch's segments, one after another, and store their counts in one file of pieces."""
    from pipeline.tasks.count.duplicates import final_counts
    from pipeline.tasks.merge.partitions import combine

    segments = list(map(lithops.within_timeout, batch.segments)) if lithops else batch.segments
    calls = [
        (batch.last, segment, number < batch.with_text, lean, batch.duplicates, threads)
        for number, segment in enumerate(segments)
    ]
    if lithops is None:
        _mine_here(calls)
    else:
        lithops.run(mine_segment, calls, batch.last.versions)
    paths = [final_counts(batch.last.table(each).path, batch.duplicates, each) for each in batch.segments]
    sizes = combine(paths, batch.first, batch.parts, batch.pieces, batch.with_text > 0) if batch.parts else []
    tally = tables.read_tallies(paths)
    storage.write_sealed_json(batch.listing, {"sizes": sizes, "tally": tally.to_json()})
    held.release()
    for segment in () if keep_counts else batch.segments[batch.with_text :]:
        _remove_counts(batch.last, segment)
    return str(tally)


def _remove_counts(last: ConfiguredStage, segment: Segment) -> None:
    """Remove counts that a batch's file now holds. Those of a file that was ever damaged stay, as its record."""
    if not (last.skip_damaged and storage.exists(last.table(segment).partial)):
        for path in last.with_side_tables(last.table(segment).path):
            storage.remove(path)


def _mine_here(calls: Sequence[tuple[Any, ...]]) -> None:
    """A damaged file fails the batch, but only after the other segments' work is done and kept."""
    errors = []
    for done, call in enumerate(calls):
        status.report(f"{done} of {len(calls)} segments done", done / len(calls))
        try:
            mine_segment(*call)
        except Refused:
            raise
        except UserError as error:
            errors.append(error)
    if errors:
        raise combined(errors)


def gather(listings: Sequence[str], path: str) -> str:
    """Note where each batch's pieces lie in its file, which is in the same folder."""
    offsets, tally = _gathered(listings)
    storage.write_sealed_json(path, {"offsets": offsets, "tally": tally.to_json()})
    return str(tally)


def is_gathered(listings: Sequence[str], path: str) -> bool:
    """The pieces of a batch that was made again hold the same counts, but may take other room."""
    return storage.read_sealed_json(path)["offsets"] == _gathered(listings)[0]


def _gathered(listings: Sequence[str]) -> tuple[dict[str, list[int]], Tally]:
    tally, offsets = Tally(), {}
    for listing in listings:
        described = storage.read_sealed_json(listing)
        tally.add(Tally.from_json(described["tally"]))
        offsets[posixpath.basename(listing).removesuffix(".json")] = list(accumulate(described["sizes"], initial=0))
    return offsets, tally
