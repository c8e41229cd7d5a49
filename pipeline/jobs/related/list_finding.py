"""Find the lists on pages. A whole list is one item, so it is counted and merged as any other is."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for
from nlp.lists import in_sentences
from nlp.lists.forms import BETWEEN, BULLET
from pipeline import pages
from pipeline.pages import Page
from pipeline.plan.stages import Batches, StageContext
from pipeline.readers.context import Document
from pipeline.readers.segments import as_pages, one_by_one
from pipeline.store.columns import as_texts
from pipeline.tally import Tally
from pipeline.tasks.chunk.occurrences import store_occurrences
from pipeline.tasks.chunk.spans import occurrences_at
from pipeline.tasks.text.english import keep_english
from pipeline.tasks.text.page_tables import incoming_pages, store_pages

_BREAK_BEFORE_NO_BULLET = re.compile(f"\n(?!{BULLET})".encode())


def read_lists(context: StageContext, detector: str) -> Batches:
    """Keep the English pages, with each list of their HTML as one more line."""
    found = with_list_lines(
        one_by_one(context.contents(english_only=True)), context.tally, context.segment.include_hidden
    )
    return store_pages(context, keep_english(pages.batches(found), detector, context.tally))


def search(context: StageContext) -> None:
    """Find the lists in sentences, between bullets and in runs of short lines."""
    store_occurrences(context, find_lists(incoming_pages(context)))


def with_list_lines(documents: Iterable[Document], tally: Tally, include_hidden: bool = False) -> Iterator[Page]:
    """Yield each page's text and, after it, a line of bullets for each list in its HTML."""
    for document in documents:
        for page in as_pages([document], tally, include_hidden):
            if document.is_html:
                from pipeline.readers.prose.html_lists import lists_of

                lists = (items for items in lists_of(document.content, include_hidden) if len(items) > 1)
                lines = (" ".join(f"{BULLET} {item}" for item in items).encode() for items in lists)
                # The markup says where lists begin and end, so blank lines keep short lines from being read as one.
                parted = _BREAK_BEFORE_NO_BULLET.sub(b"\n\n", page.text)
                page = page._replace(text=b"\n\n".join([parted, *lines]))
            yield page


def find_lists(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield an occurrence for each list. Its key is its form and its items' keys, and its spelling has theirs."""
    for batch in batches:
        with engine_for() as engine:
            found = in_sentences.find(as_texts(batch["text"]), engine)
        starts, ends = np.array([each[:2] for each in found], np.int64).reshape(-1, 2).T.copy()
        keys = Texts.of(BETWEEN.join([each.form, *each.items]) for each in found)
        spellings = Texts.of(BETWEEN.join(each.items.values()) for each in found)
        yield occurrences_at(batch, starts, ends, keys, spellings)
