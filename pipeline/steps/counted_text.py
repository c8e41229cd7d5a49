"""The text that a run counted: the pages of its slice, each once, and without the spare copies of repeated lines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from nlp.arrays import lines
from pipeline import pages
from pipeline.steps import page_text
from pipeline.steps.counted import decide
from pipeline.store import tables
from pipeline.store.arrays import as_column, as_mask, as_texts
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.tasks.counting import Counts


class CountedText(NamedTuple):
    """Some pages."""

    text: pa.LargeStringArray
    whole: pa.LargeStringArray
    """With all their lines."""
    name: pa.LargeStringArray


def counted_text(counts: "Counts") -> Iterator[CountedText]:
    finding, settings = counts.chain.but_last(), counts.chain.recipes[-1].settings
    for segment in counts.with_text:
        mined, chosen, spare = decide(
            finding.mined(segment), settings["pages"], Tally(), settings.get("duplicates", "")
        )
        for batch, kept in zip(tables.read(mined.text), tables.read(mined.lines, page_text.SPANS), strict=True):
            texts = page_text.with_lines(batch, kept)["text"]
            if spare.any():
                split = lines.split(as_texts(texts))
                texts, spare = as_column(lines.join(split, ~spare[: split.size])), spare[split.size :]
            counted, chosen = as_mask(chosen[: len(batch)]), chosen[len(batch) :]
            if counted.true_count:
                yield CountedText(
                    *(each.filter(counted) for each in (texts, batch["text"], pages.names(batch, segment)))
                )
