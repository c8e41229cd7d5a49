"""Find out at which stage a phrase that is in no table was lost, from the cached text. Nothing is tagged again."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.english.written_forms import as_whole_words, pattern_of
from pipeline import pages
from pipeline.errors import DamagedFile
from pipeline.export.sentences import cut_sentences
from pipeline.plan.stages import download_path
from pipeline.readers.inputs import Segment
from pipeline.readers.segments import read_pages
from pipeline.run import TRACED_SEGMENTS, Run
from pipeline.store import storage, tables
from pipeline.tally import Tally
from pipeline.tasks.chunk.occurrences import places, rows_of_keys, rows_on_page, spelled
from pipeline.tasks.text import page_tables

SHOWN = 3


class Mention(NamedTuple):
    """A place where the words of a phrase stand. The positions are bytes of the page's text."""

    page: int
    start: int
    end: int
    sentence: dict[str, object]
    phrases: tuple[str, ...] = ()
    """What was found there instead."""


@dataclass
class Trace:
    """Where the words of a phrase were."""

    searched: int
    """How many segments were looked at."""
    unread: int = 0
    """How many of those have lost their source file."""
    pages: Counter[str] = field(default_factory=Counter)
    """The pages that lost it at each stage, the last first: `slice` or `tagging`, `boilerplate`, `language`."""
    mentions: list[Mention] = field(default_factory=list)
    """A few, from the last of those stages."""


def trace(run: Run, typed: str, keys: Collection[str]) -> Trace:
    """Search the main text and all English text. Only if neither holds the words are the sources read again."""
    pattern, segments = pattern_of([typed, *sorted(keys)]), run.with_text[:TRACED_SEGMENTS]
    found = Trace(len(segments))
    in_main_text = in_english = 0
    was_found = False
    for segment in segments:
        own, wanted = run.tables(segment), SHOWN - len(found.mentions)
        count, mentions = _search(page_tables.read_text(own.text, own.lines), segment.labels, pattern, wanted)
        in_main_text += count
        found.mentions += _with_phrases(mentions, own.occurrences)
        was_found |= len(rows_of_keys(own.occurrences, keys)) > 0
    if in_main_text or was_found:
        found.pages["slice" if was_found else "tagging"] = in_main_text
    for segment in segments:
        wanted = 0 if in_main_text else SHOWN - len(found.mentions)
        count, mentions = _search(tables.read(run.tables(segment).text), segment.labels, pattern, wanted)
        in_english += count
        found.mentions += mentions
    if in_english > in_main_text:
        found.pages["boilerplate"] = in_english - in_main_text
    if not found.pages:
        _search_sources(run.cache, segments, pattern, found)
    return found


def _search_sources(cache: str, segments: Iterable[Segment], pattern: str, found: Trace) -> None:
    for segment in segments:
        download = download_path(cache, segment)
        if segment.remote and not storage.exists(download):
            found.unread += 1
            continue
        every_page = read_pages(segment, download if segment.remote else None, Tally(), english_only=False)
        try:
            count, mentions = _search(pages.batches(every_page), segment.labels, pattern, SHOWN - len(found.mentions))
        except DamagedFile:
            found.unread += 1
        else:
            found.pages += Counter({"language": count})
            found.mentions += mentions


def _search(
    batches: Iterable[pa.RecordBatch], labels: Sequence[str], pattern: str, wanted: int
) -> tuple[int, list[Mention]]:
    """Return how many pages hold the pattern as whole words, and a mention from each of the first `wanted`."""
    count = 0
    mentions: list[Mention] = []
    for page, match in _matches(batches, pattern):
        count += 1
        if count <= wanted:
            text = match.string
            line = text.rfind("\n", 0, match.start()) + 1, (text + "\n").find("\n", match.end())
            edges = [len(text[:at].encode()) for at in (line[0], *match.span(), line[1])]
            number = page["page"][0].as_py()
            [sentence] = cut_sentences([page], np.array([[value] for value in (number, *edges)]), labels)
            mentions.append(Mention(number, edges[1], edges[2], sentence[0].as_py()))
    return count, mentions


def _matches(batches: Iterable[pa.RecordBatch], pattern: str) -> Iterator[tuple[pa.RecordBatch, re.Match[str]]]:
    whole_words = as_whole_words(pattern)
    for batch in batches:
        for row in pc.indices_nonzero(pc.match_substring_regex(batch["text"], pattern, ignore_case=True)).to_pylist():
            if match := whole_words.search(batch["text"][row].as_py()):
                yield batch.slice(row, 1), match


def _with_phrases(mentions: list[Mention], occurrences: str) -> Iterator[Mention]:
    for mention in mentions:
        rows = rows_on_page(occurrences, mention.page)
        _, _, starts, ends, _ = places(occurrences, rows)
        overlapping = spelled(occurrences, rows[(starts < mention.end) & (ends > mention.start)])
        yield mention._replace(phrases=tuple(overlapping["spelling"].to_pylist()))
