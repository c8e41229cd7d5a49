"""Keep a phrase whole across words that the grammar would stop at, by tagging those words as adjectives.

That is done for known terms ("peace of mind"), slashes ("client/server model", "Tcl/Tk"), the marks in chemical names
("iron(III) oxide") and quoted words (the "changes" file).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.grouping import MIXER, Lookup, having
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

FIRST_WORD = traits.QUANTIFIER | traits.ORDINAL
"""The traits of words that the grammar leaves out, but that can open a known term: "first aid"."""
ANCHOR_TAGS = sum(1 << tag for tag in (penn.VBD, penn.VBG, penn.VBN, penn.CD, penn.POS))
"""A bit for each tag that the grammar stops at, but that a known term can hold."""
LONGEST_LOCANT = 4
"""In bytes, of the "III" in "iron(III)"."""
OPENER, CLOSER, COMMA, HYPHEN = b"(),-"
Bytes = NDArray[np.uint8]
Places = NDArray[np.int64]
Traits = NDArray[np.int64]


def join(data: Bytes, tagged: Tagged, word_stems: NDArray[np.uint64], tags: Bytes, barriers: Bytes) -> None:
    """Change `tags`, and lift `barriers`, so that the chunker keeps each such phrase whole."""
    spans = np.empty((5 * len(tags), 2), np.int32)
    spans = spans[: _find_term_spans(tagged.traits, tagged.tags, tagged.openings, spans)]
    _join_known_terms(spans, _known_terms().find(term_hashes(spans, tagged.words, word_stems)), tags, barriers)
    tokens = tagged.starts, tagged.ends, tagged.traits, tagged.openings, tags, barriers
    _join_inner_marks(having(tagged.traits, traits.SLASH | traits.INNER_MARK), data, *tokens)
    _join_quoted_words(having(tagged.traits, traits.QUOTE), *tokens)


def term_hashes(
    spans: NDArray[np.int32], words: NDArray[np.int32], word_stems: NDArray[np.uint64]
) -> NDArray[np.uint64]:
    """Return a hash of each span of tokens, which is the same in any case and for singular and plural."""
    found = np.empty(len(spans), np.uint64)
    _hash_terms(spans, words, word_stems, found)
    return found


@cache
def _known_terms() -> Lookup:
    return Lookup.of(weights.load("known_terms")["terms"])


@helper
def _may_modify(before_traits: int, before_tag: int) -> bool:
    """Say whether a participle can open a phrase here. It cannot after a subject or "have": "they used cars"."""
    subject = before_tag <= penn.NNPS or before_tag in (penn.PRP, penn.WDT, penn.WP, penn.RB)
    return not subject and not before_traits & traits.AUXILIARY


@kernel
def _find_term_spans(token_traits: NDArray[np.int64], tags: Bytes, openings: Bytes, spans: NDArray[np.int32]) -> int:
    """Fill `spans` with the runs of tokens that are worth looking up, and return how many there are."""
    count = 0
    for token in range(len(tags)):
        own, tag = token_traits[token], tags[token]
        if (tag == penn.JJ) & (tags[token - 1] <= penn.NNPS) & (openings[token] == 0):  # "accounts payable"
            spans[count, 0], spans[count, 1] = token - 1, token + 1
            count += token + 1 == len(tags) or tags[token + 1] > penn.JJS or openings[token + 1] != 0
        if not own & (FIRST_WORD | traits.OF) | ANCHOR_TAGS >> tag & 1:
            continue
        before_tag = penn.XX if openings[token] else tags[token - 1]
        if own & traits.OF or tag == penn.POS:
            first, opens = token - 1, before_tag <= penn.JJS
        elif tag == penn.CD:  # "One Direction"
            first, opens = token, token + 1 < len(tags) and own & token_traits[token + 1] & traits.CAPITALISED != 0
        elif own & FIRST_WORD:
            first, opens = token, True
        else:
            first, opens = token, openings[token] != 0 or _may_modify(token_traits[token - 1], before_tag)
            if before_tag <= penn.NNP and tag != penn.VBD:  # "gene silencing"
                spans[count, 0], spans[count, 1] = token - 1, token + 1
                count += 1
        for last in range(token + 1, min(token + 3, len(tags)) if opens else 0):
            if openings[last]:
                break
            if tags[last] <= penn.NNPS or tags[last] == penn.VBG:
                spans[count, 0], spans[count, 1] = first, last + 1
                count += 1
                if first < token and not openings[first] and tags[first - 1] <= penn.JJS:  # "New Year's Eve"
                    spans[count, 0], spans[count, 1] = first - 1, last + 1
                    count += 1
    return count


@kernel
def _hash_terms(
    spans: NDArray[np.int32], words: NDArray[np.int32], word_stems: NDArray[np.uint64], found: NDArray[np.uint64]
) -> None:
    for span in range(len(spans)):
        hashed = MIXER
        for token in range(spans[span, 0], spans[span, 1]):
            hashed = (hashed ^ hashed >> np.uint64(29) ^ word_stems[words[token]]) * MIXER
        found[span] = hashed


@kernel
def _join_known_terms(spans: NDArray[np.int32], known: NDArray[np.int32], tags: Bytes, barriers: Bytes) -> None:
    """Tag the words of each span that is `known` as adjectives and a last noun."""
    for span in range(len(spans)):
        if known[span]:
            for token in range(spans[span, 0], spans[span, 1] - 1):
                tags[token], barriers[token + 1] = min(tags[token], penn.JJ), False
            tags[spans[span, 1] - 1] = penn.NN


@helper
def _is_coined(own: int, tag: int, size: int) -> bool:
    """Say whether a word looks like half of a product's name: "CRISPR", "Cas9", "Tk" or "z", but not "Biden"."""
    is_short = size <= 3 and own & traits.CAPITALISED != 0 and tag == penn.NNP
    return is_short or own & (traits.ALL_CAPITALS | traits.DIGIT | traits.SINGLE_LETTER) != 0


@helper
def _slash_tag(sizes: tuple[int, int], token_traits: Traits, openings: Bytes, tags: Bytes, slash: int) -> int:
    """Return the tag of the word after a slash that lies inside a term, or else XX."""
    left, right = slash - 1, slash + 1
    both, either = token_traits[left] & token_traits[right], token_traits[left] | token_traits[right]
    if not both & traits.LETTER or either & (traits.NOT_A_WORD | traits.AND) or tags[right] == penn.POSSESSIVE:
        return penn.XX
    coined = _is_coined(token_traits[left], tags[left], sizes[0]) and _is_coined(
        token_traits[right], tags[right], sizes[1]
    )
    if coined and either & traits.CAPITALISED and not either & (traits.UNIT | traits.CLOCK):
        return penn.NNP
    if right + 1 == len(tags) or tags[right + 1] > penn.JJS or openings[right + 1]:
        return penn.XX
    before_tag = penn.XX if openings[left] else tags[left - 1]
    if before_tag <= penn.NNPS or tags[left] == penn.XX or tags[right] == penn.XX:  # "battery life/screen size"
        return penn.XX
    alike = max(tags[left], tags[right]) <= penn.JJS and (tags[left] <= penn.NNPS) == (tags[right] <= penn.NNPS)
    chained = token_traits[right + 1] & traits.SLASH != 0
    # Two modifiers, as in "a read/write lock".
    return penn.JJ if alike or chained or before_tag in (penn.DT, penn.POSSESSIVE, penn.JJ) else penn.XX


@kernel
def _join_inner_marks(
    marks: NDArray[np.int32],
    data: Bytes,
    starts: Places,
    ends: Places,
    token_traits: Traits,
    openings: Bytes,
    tags: Bytes,
    barriers: Bytes,
) -> None:
    """Join across a mark with no space on either side. In "red/green/blue lights", the last slash decides for all."""
    for number in range(len(marks) - 1, -1, -1):
        mark = signed(marks[number])
        left, right = mark - 1, min(mark + 1, len(tags) - 1)
        if ends[mark] != starts[right] or openings[mark] or openings[right] or ends[left] != starts[mark]:
            continue
        sizes, last, tag = (ends[left] - starts[left], ends[right] - starts[right]), right, penn.XX
        if token_traits[mark] & traits.SLASH:
            in_path = not openings[left] and token_traits[left - 1] & traits.SLASH != 0
            in_path = in_path and (openings[left - 1] != 0 or ends[left - 2] != starts[left - 1])  # "/usr/local files"
            tag = penn.XX if in_path else _slash_tag(sizes, token_traits, openings, tags, mark)
        elif data[starts[mark]] == COMMA and sizes[0] == 1 and token_traits[right] & traits.HYPHENATED:
            is_locant = token_traits[left] & (traits.DIGIT | traits.CAPITALISED) and data[starts[right] + 1] == HYPHEN
            tag = penn.NN if is_locant and token_traits[right] & traits.LETTER else penn.XX
        elif data[starts[mark]] == OPENER and right + 2 < len(tags) and data[starts[right + 1]] == CLOSER:
            is_locant = sizes[1] <= LONGEST_LOCANT and token_traits[right] & traits.ALL_CAPITALS != 0
            is_inside = (
                tags[left] <= penn.JJS and tags[right + 2] <= penn.JJS and not openings[right + 1] | openings[right + 2]
            )
            last, tag = right + 1, penn.JJ if is_locant and is_inside else penn.XX
        if tag != penn.XX:
            for token in range(left, last):
                tags[token], barriers[token + 1] = penn.JJ, False
            tags[last] = tag
            if tag == penn.JJ:
                barriers[last + 1] = False


@kernel
def _join_quoted_words(
    quotes: NDArray[np.int32],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    token_traits: NDArray[np.int64],
    openings: Bytes,
    tags: Bytes,
    barriers: Bytes,
) -> None:
    """Join one quoted word to the noun after it. Keys and spellings leave the quotes out."""
    for opener in quotes:
        if not 0 < opener < len(tags) - 3 or openings[opener] or ends[opener - 1] == starts[opener]:
            continue
        word, closer, noun = opener + 1, opener + 2, opener + 3
        is_quoted = (
            token_traits[closer] & traits.QUOTE and ends[opener] == starts[word] and ends[word] == starts[closer]
        )
        if not is_quoted or token_traits[word] & (traits.LETTER | traits.NOT_A_WORD | traits.DAMAGED) != traits.LETTER:
            continue
        # Only these show that a noun phrase has begun. In `call "exit" moments later`, none has.
        if (
            tags[opener - 1] in (penn.DT, penn.POSSESSIVE, penn.POS, penn.JJ)
            and tags[noun] <= penn.NNS
            and not openings[noun]
        ):
            tags[opener] = tags[word] = tags[closer] = penn.JJ
            barriers[word] = barriers[closer] = barriers[noun] = False
            barriers[opener] = True
