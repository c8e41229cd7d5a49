"""Reject the matches of the grammar that are no phrases: code, damaged text, single letters, titles and quantities."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.tagging import penn, vocabulary
from nlp.tagging.engines import Tagged
from nlp.tagging.vocabulary import Vocabulary

MOST_WORDS = 8
REASONS = ("kept", "code or damaged text", "single letter", "bare title", "quantity", "too many words")
KEPT, NOT_PROSE, ONE_LETTER, BARE_TITLE, QUANTITY, TOO_LONG = range(len(REASONS))
PROSE, CODE, TAG = range(3)
SIGN = traits.CODE_SYMBOL | traits.DAMAGED
TYPE_NAME = traits.CAPITALISED | traits.NOT_A_WORD
LONGEST_SPAN = 60
"""In tokens. An opening mark that is not closed within this many starts no span of code."""
BACKTICK, LESS, GREATER, BRACE, END_BRACE, DOLLAR, BACKSLASH, SLASH, HASH = b"`<>{}$\\/#"
QUOTE, APOSTROPHE, BRACKET, SQUARE, EQUALS, SEMICOLON, COLON, UNDERSCORE, AT = b"\"'([=;:_@"
Places = NDArray[np.int64]
Bytes = NDArray[np.uint8]


def kept(
    tagged: Tagged, code_marks: Bytes, chunks: NDArray[np.int32], drops: Counter[tuple[str, str]]
) -> NDArray[np.int32]:
    """Return the chunks that are phrases, and count the others in `drops`. `chunks` is overwritten."""
    counts = np.zeros(len(REASONS), np.int64)
    _keep_phrases(tagged.starts, tagged.ends, tagged.openings, tagged.traits, tagged.tags, code_marks, chunks, counts)
    drops.update(
        {("phrases", reason): count for reason, count in zip(REASONS[1:], counts[1:].tolist(), strict=True) if count}
    )
    return chunks[: counts[KEPT]]


@helper
def _is_bare(title_traits: int, before_tag: int) -> bool:
    """Say whether a title is used without its name, as "Sir" is. In "the President" and "CEO" it is a noun."""
    raised = title_traits & (traits.CAPITALISED | traits.ALL_CAPITALS) == traits.CAPITALISED
    undetermined = raised and before_tag not in (penn.DT, penn.POSSESSIVE)
    return undetermined or title_traits & (traits.LEADS_ON | traits.ABBREVIATION) != 0


@kernel
def _keep_phrases(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: Bytes,
    token_traits: NDArray[np.int64],
    tags: Bytes,
    code_marks: Bytes,
    chunks: NDArray[np.int32],
    counts: NDArray[np.int64],
) -> None:
    """Count each chunk under KEPT or the reason why it is no phrase, and move the kept ones to the front."""
    count = 0
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        shared, token = -1, first
        while shared & (traits.SINGLE_LETTER | traits.TITLE) and token < end:
            shared &= token_traits[token] if token_traits[token] & traits.LETTER else -1
            token += 1
        following = token_traits[end] if end < len(tags) and not openings[end] else 0
        called = following & traits.CALL_SYMBOL != 0 and starts[end] == ends[end - 1] and code_marks[end] != TAG
        counted = token_traits[end - 1] & traits.QUANTITY != 0 and following & traits.OF != 0
        # "&nbsp;" and "&apos;", where a page's HTML was escaped twice.
        escaped = first > 0 and token_traits[first - 1] & traits.AMPERSAND != 0 and ends[first - 1] == starts[first]
        if called or code_marks[first] or (escaped and not token_traits[first] & traits.CAPITALISED):
            reason = NOT_PROSE
        elif shared & traits.SINGLE_LETTER:
            reason = ONE_LETTER
        elif shared & traits.TITLE and _is_bare(shared, tags[first - 1] if not openings[first] else penn.XX):
            reason = BARE_TITLE
        elif counted and (end - first == 1 or tags[end - 2] > penn.NNPS):
            reason = QUANTITY
        else:
            reason = TOO_LONG if end - first > MOST_WORDS else KEPT
        chunks[count, 0], chunks[count, 1] = first, end
        count += reason == KEPT
        counts[reason] += 1


def mark_code(tagged: Tagged, known: Vocabulary, barriers: Bytes) -> Bytes:
    """Return PROSE, CODE or TAG for each token, and set `barriers` so that no chunk holds both prose and code."""
    found = np.zeros(len(tagged.tags), np.uint8)
    scratch = np.empty((2, len(found)), np.uint8)
    tokens = tagged.starts, tagged.ends, tagged.openings, tagged.words, tagged.traits, tagged.tags
    _mark_code(*tokens, known.spans, known.forms, scratch[0], scratch[1], found, barriers)
    return found


@helper
def _span_end(initials: Bytes, attached: Bytes, token_traits: NDArray[np.int64], first: int) -> int:
    """Return the last token of the code span, tag or formula that a token opens, or that token if it opens none."""
    opener, touches = initials[first], first + 1 < len(initials) and attached[first + 1] != 0
    if opener == BACKSLASH:
        return first + touches
    if opener == BRACE:
        closer = END_BRACE
    elif opener == BACKTICK and not (attached[first] and token_traits[first - 1] & traits.LETTER):  # Not "don`t".
        closer = BACKTICK
    elif opener == LESS and touches and (token_traits[first + 1] & traits.LETTER or initials[first + 1] == SLASH):
        closer = GREATER
    elif opener == DOLLAR and touches and not 0x30 <= initials[first + 1] <= 0x39:
        closer = DOLLAR
    else:
        return first
    for token in range(first + 1, min(first + LONGEST_SPAN, len(initials))):
        if initials[token] == closer and (attached[token] or closer in (END_BRACE, BACKTICK)):
            return token
    return first


@helper
def _mark_spans(initials: Bytes, attached: Bytes, token_traits: NDArray[np.int64], found: Bytes) -> int:
    """Mark a sentence's spans, and return how many signs there are that the rest is code too."""
    token = signs = doubtful = 0
    while token < len(found):
        last, opener, own = _span_end(initials, attached, token_traits, token), initials[token], token_traits[token]
        if last > token:
            for member in range(token, last + 1):
                found[member] = TAG if opener == LESS else CODE
            signs += 2 * (opener == BRACE) + (opener == BACKSLASH)
            if opener == LESS and initials[token + 1] != SLASH:  # A type, as in "List<Item>" or "<class T>".
                signs += 2 * (
                    token_traits[last - 1] & TYPE_NAME != 0 and not token_traits[token + 1] & traits.ALL_CAPITALS
                )
        elif opener in (LESS, GREATER) and not attached[token]:  # Prose has these too: "Settings > Privacy > Camera"
            doubtful += 1
        elif own & traits.CODE_SYMBOL:
            signs += 1
            if token + 1 < len(found) and attached[token + 1] and opener == EQUALS:  # "mode=fast"
                found[token + 1] = CODE
        elif attached[token] and opener in (BRACKET, SQUARE) and not found[token - 1]:
            signs += token_traits[token - 1] & traits.LETTER != 0
        else:
            doubtful += opener == UNDERSCORE or (own & traits.NOT_A_WORD != 0 and opener > AT)
        token = last + 1
    signs += initials[-1] == SEMICOLON or (initials[-1] == COLON and not token_traits[0] & traits.CAPITALISED)
    return signs + doubtful if signs else 0


@helper
def _reads_as_prose(
    initials: Bytes, attached: Bytes, token_traits: NDArray[np.int64], tags: Bytes, found: Bytes
) -> bool:
    """Say whether a sentence with signs of code has the grammar of English, outside its strings and its comment."""
    run = longest = 0
    quoted = determiner = verb = False
    for token in range(len(found)):
        own, initial = token_traits[token], initials[token]
        if not own & traits.LETTER and not found[token]:
            if initial == HASH or (initial == SLASH and own & traits.CODE_SYMBOL):
                break
            quoted ^= initial in (QUOTE, APOSTROPHE)
        if quoted or found[token] or own & (traits.LETTER | traits.NOT_A_WORD) != traits.LETTER:
            run = 0
            continue
        run = 1 if attached[token] else run + 1
        longest = max(longest, run)
        determiner |= run > 1 and tags[token - 1] in (penn.DT, penn.POSSESSIVE) and tags[token] <= penn.VBN
        verb |= run > 1 and penn.VBD <= tags[token] <= penn.VBZ
    if initials[-1] in (SEMICOLON, BRACE, END_BRACE):
        return determiner and longest >= 4
    opens = token_traits[0] & (traits.CAPITALISED | traits.ALL_CAPITALS | traits.NOT_A_WORD) == traits.CAPITALISED
    closes = token_traits[-1] & traits.SENTENCE_END != 0
    return longest >= 2 and 2 * (determiner + opens + closes) + verb + (longest >= 3) + (longest >= 4) >= 3


@kernel
def _mark_code(
    starts: Places,
    ends: Places,
    openings: Bytes,
    words: NDArray[np.int32],
    token_traits: NDArray[np.int64],
    tags: Bytes,
    spans: NDArray[np.int32],
    forms: Bytes,
    initials: Bytes,
    attached: Bytes,
    found: Bytes,
    barriers: Bytes,
) -> None:
    """Fill the last two arrays. `initials` is scratch for first bytes, `attached` for "no space before"."""
    end = 0
    for sign in range(len(words)):
        if not token_traits[sign] & (SIGN | traits.CALL_SYMBOL) or sign < end:
            continue
        if not token_traits[sign] & SIGN and (openings[sign] or starts[sign] != ends[sign - 1]):  # A bracket in prose.
            continue
        first, end, damaged = sign, sign + 1, 0
        while first > 0 and not openings[first]:
            first -= 1
        while end < len(words) and not openings[end]:
            end += 1
        for token in range(first, end):
            initials[token] = forms[signed(spans[words[token], vocabulary.FOLDED, 0])]
            attached[token] = token > first and starts[token] == ends[token - 1]
            damaged += token_traits[token] & traits.DAMAGED != 0
        sentence, own = (initials[first:end], attached[first:end], token_traits[first:end]), found[first:end]
        signs = _mark_spans(sentence[0], sentence[1], sentence[2], own)
        lost = damaged >= 2 and 8 * damaged >= end - first
        if signs >= 2 and 12 * signs >= end - first:
            lost |= not _reads_as_prose(sentence[0], sentence[1], sentence[2], tags[first:end], own)
        for token in range(first, end):
            found[token] = CODE if lost else found[token]
            barriers[token] |= token > first and found[token] != found[token - 1]
