"""Keep a phrase whole across words that the grammar would stop at, by tagging those words as adjectives.

That is done for known terms ("peace of mind"), organisations ("Food and Drug Administration"), slashes
("client/server model") and quoted words (the "changes" file).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel
from nlp.arrays.grouping import MIXER, Lookup, having
from nlp.english import traits
from nlp.names import uses
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

FIRST_WORD = traits.QUANTIFIER | traits.ORDINAL
"""The traits of words that the grammar leaves out, but that can open a known term: "first aid"."""
ANCHOR_TAGS = sum(1 << tag for tag in (penn.VBD, penn.VBG, penn.VBN, penn.CD, penn.POS))
"""A bit for each tag that the grammar stops at, but that a known term can hold."""
PLAIN_CAPITAL = traits.CAPITALISED | traits.USUALLY_LOWER
"""An everyday word with a capital: "Food" and "Drug", but not "France"."""
Bytes = NDArray[np.uint8]


def join(tagged: Tagged, places: Bytes, word_stems: NDArray[np.uint64], tags: Bytes, barriers: Bytes) -> None:
    """Change `tags`, and lift `barriers`, so that the chunker keeps each such phrase whole."""
    spans = np.empty((5 * len(tags), 2), np.int32)
    spans = spans[: _find_term_spans(tagged.traits, tagged.tags, tagged.openings, spans)]
    _join_known_terms(spans, _known_terms().find(term_hashes(spans, tagged.words, word_stems)), tags, barriers)
    _join_organisations(tagged.traits, tagged.openings, places, tags, barriers)
    _join_slashes(tagged.starts, tagged.ends, tagged.traits, tagged.openings, tags, barriers)
    quotes = having(tagged.traits, traits.QUOTE)
    _join_quoted_words(quotes, tagged.starts, tagged.ends, tagged.traits, tagged.openings, tags, barriers)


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
def _is_plain(token_traits: NDArray[np.int64], tags: Bytes, token: int) -> bool:
    return token_traits[token] & (PLAIN_CAPITAL | traits.ALL_CAPITALS) == PLAIN_CAPITAL and tags[token] <= penn.JJS


@helper
def _body_follows(token_traits: NDArray[np.int64], openings: Bytes, tags: Bytes, at: int) -> bool:
    """Say whether the name that starts at a token ends as "Drug Administration" does."""
    end = at + 1
    while end < len(tags) and not openings[end] and _is_plain(token_traits, tags, end):
        end += 1
    return end > at + 1 and token_traits[end - 1] & traits.BODY != 0


@helper
def _body_leads(token_traits: NDArray[np.int64], openings: Bytes, tags: Bytes, at: int) -> bool:
    """Say whether the name that ends at a token starts as "Department of Health" does."""
    while not openings[at] and _is_plain(token_traits, tags, at):
        at -= 1
    linked = token_traits[at] & (traits.OF | traits.FOR) != 0 and tags[at] == penn.JJ
    return linked and token_traits[at - 1] & traits.BODY != 0


@kernel
def _join_organisations(
    token_traits: NDArray[np.int64],
    openings: Bytes,
    places: Bytes,
    tags: Bytes,
    barriers: Bytes,
) -> None:
    """Join across "and" or "for" in the name of an organisation."""
    for token in range(1, len(tags) - 1):
        own, before = token_traits[token], token_traits[token - 1]
        if not own & (traits.AND | traits.FOR) or openings[token] or openings[token + 1]:
            continue
        if places[token] == uses.HEADING or not (
            _is_plain(token_traits, tags, token - 1) and _is_plain(token_traits, tags, token + 1)
        ):
            continue
        if own & traits.FOR:  # "Centers for Disease Control"
            joins = before & traits.BODY != 0
        elif _body_leads(token_traits, openings, tags, token - 1):  # Unless another body comes after it.
            joins = not (
                token_traits[token + 1] & traits.BODY or _body_follows(token_traits, openings, tags, token + 1)
            )
        else:
            joins = not before & (traits.BODY | traits.INSTITUTION) and _body_follows(
                token_traits, openings, tags, token + 1
            )
        if joins:
            tags[token], barriers[token + 1] = penn.JJ, False


@kernel
def _join_slashes(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    token_traits: NDArray[np.int64],
    openings: Bytes,
    tags: Bytes,
    barriers: Bytes,
) -> None:
    """Join two modifiers with a slash between them. In "red/green/blue lights", the last slash decides for all."""
    for slash in range(len(tags) - 3, 0, -1):
        if (
            not token_traits[slash] & traits.SLASH
            or ends[slash - 1] != starts[slash]
            or ends[slash] != starts[slash + 1]
        ):
            continue
        left, right = slash - 1, slash + 1
        if tags[slash + 2] > penn.JJS or openings[slash] or openings[right] or openings[slash + 2]:
            continue
        if not token_traits[left] & token_traits[right] & traits.LETTER:
            continue
        either = token_traits[left] | token_traits[right]
        if either & (traits.NOT_A_WORD | traits.AND) or tags[right] == penn.POSSESSIVE:
            continue
        before_tag, before = (penn.XX, 0) if openings[left] else (tags[left - 1], token_traits[left - 1])
        if before & traits.SLASH and (openings[left - 1] or ends[left - 2] != starts[left - 1]):  # "/usr/local files"
            continue
        if before_tag <= penn.NNPS or tags[left] == penn.XX or tags[right] == penn.XX:  # "battery life/screen size"
            continue
        alike = max(tags[left], tags[right]) <= penn.JJS and (tags[left] <= penn.NNPS) == (tags[right] <= penn.NNPS)
        chained = token_traits[slash + 2] & traits.SLASH != 0
        if alike or chained or before_tag in (penn.DT, penn.POSSESSIVE, penn.JJ):  # "a read/write lock"
            tags[left] = tags[slash] = tags[right] = penn.JJ
            barriers[slash] = barriers[right] = barriers[slash + 2] = False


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
