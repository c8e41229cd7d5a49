"""The work of a large run. A batch runs every stage for its segments, and combines their counts for the merge."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from pipeline import status
from pipeline.errors import Refused, UserError, combined
from pipeline.plan import sizes
from pipeline.plan.sizes import EXAMPLE_SEGMENTS
from pipeline.plan.stages import Chain
from pipeline.plan.steps import Step, run_missing
from pipeline.readers.inputs import Segment
from pipeline.sources.fetching import UNFINISHED
from pipeline.store import storage, tables
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.plan.lithops import Lithops

PAGES = ".pages.parquet"
"""The table that names the pages is small, and outlasts their text."""


class Batch(NamedTuple):
    chain: Chain
    segments: tuple[Segment, ...]
    first: int
    """The number, in the run, of its first segment."""
    parts: int
    """Those of the merge, or 0 for a batch that stops before the counting."""
    stem: str

    @property
    def pieces(self) -> str:
        """The file of its counts, with a piece for each part of the merge."""
        return f"{self.stem}.pieces"

    @property
    def listing(self) -> str:
        return f"{self.stem}.json"

    def has_pieces(self) -> bool:
        return not self.parts or storage.size(self.pieces) == sum(storage.read_json(self.listing)["sizes"])


def kept(steps: list[Step], number: int, lean: bool) -> list[Step]:
    """Return those of a segment's steps whose tables outlast its mining, given its number in the run."""
    return steps[-1:] if lean and number >= sizes.EXAMPLE_SEGMENTS else steps[1:]


def kept_steps(chain: Chain, segments: Sequence[Segment], lean: bool) -> Iterator[Step]:
    for number, segment in enumerate(segments):
        yield from kept(chain.steps(segment), number, lean)


def counting_steps(chain: Chain, segments: Sequence[Segment]) -> list[Step]:
    """Return the last step of each segment that has been counted."""
    return [step for step in (chain.steps(segment)[-1] for segment in segments) if step.is_done()]


def mine_segment(chain: Chain, segment: Segment, number: int, lean: bool, threads: int) -> None:
    """Write one segment's last table, and whatever that needs that is missing. Lithops calls this too."""
    steps = chain.steps(segment, threads)
    needed = kept(steps, number, lean)
    # The table of pages stays, and so does the start of a download that was refused.
    doomed = tuple(_stem(step) for step in steps if lean and step.outputs and step not in needed)
    with (
        status.sent_to(None),
        storage.workspace(
            (output.whole for step in steps for output in step.outputs),
            lambda path: path.startswith(doomed) and not path.endswith((PAGES, UNFINISHED)),
        ),
    ):
        for step in needed:
            run_missing(step)


def _stem(step: Step) -> str:
    return step.outputs[0].whole.removesuffix(".parquet")


def mine_batch(batch: Batch, lean: bool, threads: int, lithops: "Lithops | None", keep_counts: bool = True) -> str:
    """Count a batch's segments, one after another, and store their counts in one file of pieces."""
    from pipeline.tasks.merge.partitions import combine

    segments = list(map(lithops.within_timeout, batch.segments)) if lithops else batch.segments
    calls = [(batch.chain, each, number, lean, threads) for number, each in enumerate(segments, batch.first)]
    if lithops is None:
        _mine_here(calls)
    else:
        lithops.run(mine_segment, calls, batch.chain.makers)
    paths = [batch.chain.table(-1, segment).path for segment in batch.segments]
    with_text = max(EXAMPLE_SEGMENTS - batch.first, 0) if lean else len(paths)
    sizes = combine(paths, batch.first, batch.parts, batch.pieces, with_text > 0) if batch.parts else []
    tally = tables.read_tallies(paths)
    with storage.writing(batch.listing) as draft:
        draft.write_text(json.dumps({"sizes": sizes, "tally": tally.to_json()}))
    for segment in () if keep_counts else batch.segments[with_text:]:
        _remove_counts(batch.chain, segment)
    return str(tally)


def _remove_counts(chain: Chain, segment: Segment) -> None:
    """Remove counts that a batch's file now holds. Those of a file that was ever damaged stay, as its record."""
    if not (chain.skip_damaged and storage.exists(chain.table(-1, segment).partial)):
        for path in (chain.table(-1, segment).path, *chain.paths_beside(-1, segment)):
            storage.remove(path)


def _mine_here(calls: Sequence[tuple[Chain, Segment, int, bool, int]]) -> None:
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
    tally, offsets = Tally(), {}
    for listing in listings:
        described = storage.read_json(listing)
        tally.add(Tally.from_json(described["tally"]))
        offsets[posixpath.basename(listing).removesuffix(".json")] = list(accumulate(described["sizes"], initial=0))
    with storage.writing(path) as draft:
        draft.write_text(json.dumps({"offsets": offsets, "tally": tally.to_json()}))
    return str(tally)
