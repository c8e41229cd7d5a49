"""Write the related phrases, each with the list that adds most to its score."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.lists.forms import BETWEEN
from pipeline.export.evidence import add_evidence
from pipeline.export.sentences import SENTENCE, cut
from pipeline.jobs.table_export import TableExport
from pipeline.store.columns import as_array, as_lists, as_numbers, as_texts, firsts, whole

LONGEST_LIST = 1 << 20
"""In bytes. Lists are fetched whole, since a row's phrase may be anywhere in one."""


class RelatedExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        lists = whole(rows["list"]).dictionary_encode()
        distinct = pa.table({"key": lists.dictionary, "kind": rows["kind"][: len(lists.dictionary)]})
        of_lists = add_evidence(distinct, self.with_top_rows, longest=LONGEST_LIST)
        examples = around_phrases(rows, whole(of_lists["examples"]), lists.indices.to_pylist())
        for name, field in ("example", "text"), ("example_url", "url"), ("example_page", "page"):
            rows = rows.append_column(name, pc.struct_field(firsts(examples), field))
        return rows.append_column("examples", examples)


def export_related(**arguments: Any) -> None:
    RelatedExport(**arguments).write()


def around_phrases(rows: pa.Table, lists: pa.LargeListArray, numbers: Sequence[int]) -> pa.LargeListArray:
    """Return each row's examples, with its own phrase as their item. `lists[numbers[row]]` has them whole."""
    firsts, sentences = as_numbers(lists.offsets).tolist(), lists.values
    texts, starts, ends = (
        as_texts(sentences.field("text")),
        *(sentences.field(at).to_pylist() for at in ("start", "end")),
    )
    chosen, edges, sizes = [], [], [0]
    for row, number in zip(rows.select(["key", "list", "phrase", "variants"]).to_pylist(), numbers, strict=True):
        spellings = {row["phrase"], *(variant["spelling"] for variant in row["variants"])}
        longer = [key for key in row["list"].split(BETWEEN)[1:] if row["key"] in key and key != row["key"]]
        for each in range(firsts[number], firsts[number + 1]):
            opening, closing = texts.offsets[each : each + 2].tolist()
            first = opening + starts[each]
            start, end = place_in(texts.data[first : opening + ends[each]].tobytes(), spellings, longer)
            chosen.append(each)
            edges.append((opening, first + start, first + end, closing))
        sizes.append(len(chosen))
    shown = cut(texts.data, np.array(edges, np.int64).reshape(-1, 4).T)
    pages = (sentences.field(name).take(as_array(np.array(chosen, np.int64))) for name in ("url", "page"))
    return as_lists(np.array(sizes), pa.StructArray.from_arrays([*shown, *pages], fields=list(SENTENCE)))


def place_in(text: bytes, spellings: set[str], longer: Sequence[str]) -> tuple[int, int]:
    """Return where an item stands in a list, passing over the `longer` items that hold it, as West Texas holds Texas.

    The place is empty if the page spells the item in some other way.
    """
    text = _folded(text)
    others = [span for key in longer for span in _places(text, key)]
    found = sorted(
        (span for spelling in spellings for span in _places(text, spelling)), key=lambda span: (span[0], -span[1])
    )
    whole = [
        (start, end) for start, end in found if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum())
    ]
    alone = [
        (start, end)
        for start, end in whole
        if not any(a <= start and end <= b and b - a > end - start for a, b in others)
    ]
    return (alone or whole or found or [(0, 0)])[0]


def _folded(text: bytes) -> bytes:
    """Fold only ASCII characters, so that positions do not move."""
    return text.lower().replace(b"-", b" ")


def _places(text: bytes, phrase: str) -> Iterator[tuple[int, int]]:
    wanted, start = _folded(phrase.encode()), -1
    while (start := text.find(wanted, start + 1)) >= 0:
        yield start, start + len(wanted)
