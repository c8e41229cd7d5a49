"""The sentences that may define the terms that they mention."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.definitions.cues import Setting, features
from nlp.definitions.frames import FORMAL, STRONG, WEAK, Frame, frame_of, is_loose
from nlp.definitions.mentions import Mentions
from nlp.definitions.symbols import SYMBOLS, Tokens, pattern
from nlp.english.lexicon import fold, lexicon
from nlp.tagging import penn

HEADING_TOKENS, HEADING_REACH, AROUND = 12, 120, 150
FEWEST_OTHER_TOKENS, MOST_TOKENS = 4, 150
EVERYDAY, BYTES_PER_IDENTIFIER = 6, 3000
LINE_FEED = 10
_WITH_ACRONYM = re.compile(rb" \([A-Z]{2,8}s?\)")
_CODE = re.compile(rb"\A[)\]]|\A[a-z]+ |\w_\w|\w\(|[{}\\\\]")
"""A sentence about identifiers, or one that opens with one, defines no word."""
_FINISHED = pattern("(STOP|COLON|SEMICOLON|DASH) (QUOTE|CLOSE|and|or|CD)* $")
_POINTS_BACK = pattern("^.{0,5} (this | that be) [^COMMA]{0,6} (called|known|be|defined) | (call | refers to) this")
"""As in "This is called a gap". The sentence before says what it is."""
_ENDINGS = [ord(SYMBOLS[name]) for name in ("STOP", "COLON", "SEMICOLON")]


class Candidate(NamedTuple):
    term: int
    text: int
    start: int
    """Where the definition starts, in bytes from the start of `Texts.data`."""
    end: int
    strength: str
    is_loose: bool
    features: list[str]


def candidates(texts: Texts, tokens: Tokens, mentions: Mentions) -> Iterator[Candidate]:
    """Yield the mentions that stand as whole phrases in one of the frames."""
    first, end = tokens.starts.searchsorted(mentions.start), tokens.starts.searchsorted(mentions.end)
    sentence = tokens.bounds.searchsorted(np.minimum(first, len(tokens.starts) - 1), "right") - 1
    opening, closing = tokens.bounds[sentence], tokens.bounds[sentence + 1]
    opens_line, is_heading = _layout(texts, tokens)
    earlier, on_page, heading = _history(mentions, sentence, is_heading[sentence], first)
    whole = (tokens.starts.take(first, mode="clip") == mentions.start) & (tokens.ends[end - 1] == mentions.end)
    ends_phrase = (end == closing) | (tokens.tags.take(end, mode="clip") > penn.NNPS)
    whole &= ends_phrase | (first <= opening + 1)  # The verb after an opening term may be taken for a noun.
    whole &= (tokens.tags[end - 1] <= penn.VBZ) | (end - first > 1)
    sized = (closing - opening <= MOST_TOKENS) & (closing - opening - end + first >= FEWEST_OTHER_TOKENS)
    sized |= texts.data[tokens.ends[closing - 1] - 1] == ord(":")  # A list goes on with it.
    rows = np.flatnonzero(whole & sized & (end <= closing) & (first < end) & ~is_heading[sentence])
    edges, headed = tokens.starts.searchsorted(texts.offsets), first - heading < HEADING_REACH
    in_code, data = _are_about_code(texts), texts.data.data
    columns = opening, closing, first - opening, end - opening, headed & (earlier == 0) & ends_phrase
    for row, low, high, start, stop, introduced in zip(
        rows.tolist(), *(c[rows].tolist() for c in columns), strict=True
    ):
        symbols = tokens.symbols[low:high]
        if not (frame := frame_of(symbols, start, stop, introduced)):
            continue
        span = int(tokens.starts[low]), int(tokens.ends[high - 1])
        loose = is_loose(frame, symbols[:start], symbols[stop:])
        if frame.strength == WEAK and _WITH_ACRONYM.match(data, mentions.end[row]):
            frame = frame._replace(strength=STRONG)  # A text spells a term out where it introduces it.
        written = texts.data[mentions.start[row] : mentions.end[row]].tobytes()
        commonness, sentence_text = _commonness(written), texts.data[span[0] : span[1]].tobytes()
        if frame.strength != FORMAL and (_CODE.search(sentence_text) or not _FINISHED.search(symbols)):
            continue
        if stop - start == 1 and commonness >= EVERYDAY and _is_in_passing(frame, loose, symbols[:start], written):
            continue
        text, number = int(mentions.text[row]), sentence[row]
        if frame.strength == WEAK and in_code[text]:
            continue
        setting = Setting(
            int(earlier[row]),
            int(on_page[row]),
            bool(headed[row]),
            bool(opens_line[number]),
            tokens.symbols[max(edges[text], low - AROUND) : min(edges[text + 1], high + AROUND)],
            commonness,
        )
        if not opens_line[number] and _POINTS_BACK.search(symbols, 0, start):
            span = int(tokens.starts[tokens.bounds[number - 1]]), span[1]
        cues = features(frame, symbols, start, stop, setting)
        yield Candidate(int(mentions.term[row]), text, *span, frame.strength, loose, cues)


def _is_in_passing(frame: Frame, loose: bool, before: str, written: bytes) -> bool:
    """Say whether an everyday word is not itself the matter: "The result is a…", or a keyword in capitals."""
    is_definite = frame.name.startswith("is a") and before.endswith(SYMBOLS["the"])
    return (frame.strength == WEAK and loose) or is_definite or (written.isupper() and frame.strength == STRONG)


def _are_about_code(texts: Texts) -> NDArray[np.bool_]:
    """Say which texts are full of identifiers. There nearly every sentence says what some named thing does."""
    bars = np.flatnonzero(texts.data == ord("_"))
    inside = bars[(texts.data[bars - 1] > ord("_")) & (texts.data.take(bars + 1, mode="clip") > ord("_"))]
    return np.diff(inside.searchsorted(texts.offsets)) * BYTES_PER_IDENTIFIER > np.diff(texts.offsets)


def _layout(texts: Texts, tokens: Tokens) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return whether each sentence opens a line, and whether it is a heading."""
    starts, lasts = tokens.starts[tokens.bounds[:-1]], tokens.bounds[1:] - 1
    opens_line = (texts.data[starts - 1] == LINE_FEED) | np.isin(starts, texts.offsets)
    ended = np.isin(np.frombuffer(tokens.symbols.encode("latin-1"), np.uint8)[lasts], _ENDINGS)
    return opens_line, opens_line & np.append(opens_line[1:], True) & ~ended & (
        np.diff(tokens.bounds) <= HEADING_TOKENS
    )


def _history(
    mentions: Mentions, sentence: NDArray[np.int64], in_heading: NDArray[np.bool_], first: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Return rows for the mentions: the term's earlier sentences on the page, its uses there, and its last heading."""
    order = np.lexsort((mentions.start, mentions.term))
    term, text, sentence, in_heading = mentions.term[order], mentions.text[order], sentence[order], in_heading[order]
    opens = (np.diff(term, prepend=-1) != 0) | (np.diff(text, prepend=-1) != 0)
    group, places = opens.cumsum() - 1, np.arange(len(order))
    opening = np.flatnonzero(opens)[group]
    counted = (opens | (np.diff(sentence, prepend=-1) != 0)) & ~in_heading
    passed = counted.cumsum()
    heading = np.maximum.accumulate(np.where(in_heading, places, -1))
    found = np.empty((3, len(order)), np.int64)
    found[0, order] = np.maximum(passed - (passed - counted)[opening] - 1, 0)
    found[1, order] = np.bincount(group)[group]
    found[2, order] = np.where(heading >= opening, first[order][heading], -HEADING_REACH)
    return found


@lru_cache(1 << 14)
def _commonness(term: bytes) -> int:
    words = fold(term.decode(errors="ignore")).split()
    return int(lexicon().frequencies(words).min(initial=1000)).bit_length()
