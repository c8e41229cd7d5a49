"""Have a network say where phrases and names begin and end, at the tokens where tags alone do not.

Those are a noun after a noun, a capitalised word that may be a title, a participle before a noun, and a small word or a
number among capitals. It works on any engine's tags.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged
from nlp.tagging.networks import NO_WORD, Inputs, model, pair_hashes
from nlp.tagging.vocabulary import Vocabulary

OUTSIDE, BEGINS, CONTINUES, ENDS = range(4)
"""A token's role. Only one that is no noun or adjective ENDS a phrase: the number in "Windows 11"."""
WORDS, NEAR = 4, 3
FEATURES = 2 * NEAR + 4
NO_TAG = len(penn.NAMES)
NOUN, ADJECTIVE, PARTICIPLE, LINK, CLOSER, OTHER = range(1, 7)
"""The sorts of token. A LINK may stand inside a name, and a CLOSER may end one too."""
CAPITAL, GOES_ON, SORT_BITS = 8, 16, 5
"""These bits are added to a token's sort. Without GOES_ON, it opens a sentence."""
_SORT_OF_TAG = np.full(NO_TAG, OTHER, np.uint8)
_SORT_OF_TAG[: penn.JJ], _SORT_OF_TAG[penn.JJ : penn.VB], _SORT_OF_TAG[penn.VBD : penn.VBP] = (
    NOUN,
    ADJECTIVE,
    PARTICIPLE,
)
_SORT_OF_TAG[[penn.IN, penn.CC, penn.DT, penn.TO, penn.FW]], _SORT_OF_TAG[[penn.CD, penn.POS]] = LINK, CLOSER
Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]
Traits = NDArray[np.int64]


def mark(tagged: Tagged, known: Vocabulary, places: Bytes, tags: Bytes, barriers: Bytes) -> None:
    """Change `tags` and `barriers`, so that a run of adjectives and nouns with no barrier in it is one phrase."""
    tokens, seen = inputs(tagged, places, known.common)
    roles, titles = np.empty(len(tokens), np.uint8), np.empty(len(tokens), np.int32)
    titles = titles[: _choose(model().bounds.scores(known.vectors, seen), tokens, tagged.tags, roles, titles)]
    stems = (known.stems.take(tagged.words.take(tokens.take(titles) + step, mode="clip")) for step in (0, 1))
    kept = titles[model().titled_names.find(pair_hashes(*stems)) != 0]
    roles[kept], roles[np.minimum(kept + 1, len(roles) - 1)] = BEGINS, CONTINUES
    _apply(tokens, roles, tagged.traits, tagged.tags, tags, barriers)


def inputs(tagged: Tagged, places: Bytes, common: Bytes) -> tuple[Numbers, Inputs]:
    """Return the tokens whose role is open, and what the network sees of each."""
    tokens, sorts = np.empty(len(tagged.tags), np.int32), np.zeros(len(tagged.tags) + 2, np.uint8)
    _sort_tokens(tagged.traits, tagged.tags, tagged.openings, _SORT_OF_TAG, sorts)
    tokens = tokens[: _find_open(sorts, _open_windows(), tokens)]
    found = Inputs.empty(len(tokens), WORDS, FEATURES)
    _describe(tagged.words, tagged.traits, tagged.tags, tagged.openings, places, common, tokens, *found)
    return tokens, found


@helper
def _is_capital(own: int) -> bool:
    return own & (traits.CAPITALISED | traits.NOT_A_WORD) == traits.CAPITALISED


@cache
def _open_windows() -> Bytes:
    """Return, for the sorts of three tokens in a row, whether the middle one's role is open.

    The second bit says that it is if a capital comes next but one, as for "of" in "Bank of the West", and the third
    that it is if a capital came before the last.
    """
    before, own, after = np.indices([1 << SORT_BITS] * 3, np.uint8).reshape(3, -1)
    before[own < GOES_ON] = after[after < GOES_ON] = 0
    led, capital, leads = (each & CAPITAL != 0 for each in (before, own, after))
    before, own, after = (each & np.uint8(CAPITAL - 1) for each in (before, own, after))
    is_plain, is_small = own > ADJECTIVE, (own == LINK) | (own == CLOSER)
    in_run = ~is_plain & ((before == NOUN) | (capital & ((before == ADJECTIVE) | leads)))
    modifies = (own == PARTICIPLE) & ((after == NOUN) | (after == ADJECTIVE))
    in_name = (led & ((own == CLOSER) | (is_small & leads))) | (is_plain & capital & (before != 0) & (led | leads))
    first_link, second_link = (is_small & led & (after == LINK)), (is_small & leads & (before == LINK))
    return (in_run | modifies | in_name) + np.uint8(2) * first_link + np.uint8(4) * second_link


@kernel
def _sort_tokens(token_traits: Traits, tags: Bytes, openings: Bytes, sort_of_tag: Bytes, sorts: Bytes) -> None:
    for token in range(len(tags)):
        own = token_traits[token]
        sort = signed(sort_of_tag[tags[token]])
        sort = (
            LINK if own & traits.AMPERSAND else OTHER if (own & traits.AUXILIARY != 0) & (sort == PARTICIPLE) else sort
        )
        # A singular noun nearly always modifies the next noun. After a preposition it may not: "in fact wages fell".
        # The preposition of such an idiom may be tagged as an adverb.
        in_idiom = ((tags[token - 1] == penn.IN) | (tags[token - 1] == penn.RB)) & (openings[token] == 0)
        sort = ADJECTIVE if (tags[token] == penn.NN) and not in_idiom else sort
        sorts[token] = sort + CAPITAL * _is_capital(own) + GOES_ON * (openings[token] == 0)


@kernel
def _find_open(sorts: Bytes, open_windows: Bytes, found: Numbers) -> int:
    """List the tokens whose role is open, and return how many there are. `sorts` has two more, which are 0."""
    count, window = 0, signed(sorts[0]) << SORT_BITS | signed(sorts[1])
    for token in range(len(found)):
        window = window << SORT_BITS | signed(sorts[np.uint64(token + 2)])
        later, earlier = window & (CAPITAL | GOES_ON), window >> 4 * SORT_BITS & CAPITAL
        wanted = 1 + 2 * (later == CAPITAL + GOES_ON) + 4 * ((earlier != 0) & (window >> 3 * SORT_BITS & GOES_ON != 0))
        found[np.uint64(count)] = token
        count += open_windows[np.uint64(window >> SORT_BITS & (1 << 3 * SORT_BITS) - 1)] & wanted != 0
    return count


@kernel
def _describe(
    words: Numbers,
    token_traits: Traits,
    tags: Bytes,
    openings: Bytes,
    places: Bytes,
    common: Bytes,
    tokens: Numbers,
    seen: Numbers,
    features: Bytes,
) -> None:
    """Fill the last two arrays, which are the `Inputs`. A tag's feature also says whether the word has a capital.

    The network sees nothing beyond a symbol, since that is mostly markup.
    """
    for row in range(len(tokens)):
        token = first = last = signed(tokens[row])
        while first > max(token - NEAR, 0) and not openings[np.uint64(first)] and tags[first - 1] != penn.SYM:
            first -= 1
        while (
            last < min(token + NEAR, len(tags) - 1) and not openings[np.uint64(last + 1)] and tags[last + 1] != penn.SYM
        ):
            last += 1
        for slot in range(2 * NEAR + 1):
            at = np.uint64(min(max(token + slot - NEAR, first), last))
            shown = tags[at] + (NO_TAG + 1) * _is_capital(token_traits[at])
            features[row, slot] = shown if first <= token + slot - NEAR <= last else NO_TAG
        for slot in range(WORDS):
            is_there = first <= token + slot - 1 <= last
            seen[row, slot] = words[np.uint64(token + slot - 1)] if is_there else NO_WORD
        features[row, FEATURES - 3] = common[np.uint64(words[np.uint64(token - 2)])] if token - 2 >= first else 0
        features[row, FEATURES - 2] = common[np.uint64(words[np.uint64(token - 3)])] if token - 3 >= first else 0
        features[row, FEATURES - 1] = places[np.uint64(token)]


@kernel
def _choose(scores: Numbers, tokens: Numbers, tags: Bytes, roles: Bytes, titles: Numbers) -> int:
    """Fill in the best `roles`, list the rows of the nouns that are left out as `titles`, and return how many."""
    count = 0
    for row in range(len(tokens)):
        own, titles[np.uint64(count)] = scores[row], row
        roles[row] = max(own[0] << 2, own[1] << 2 | 1, own[2] << 2 | 2, own[3] << 2 | 3) & 3
        count += (roles[row] == OUTSIDE) & (tags[np.uint64(tokens[row])] <= penn.JJS)
    return count


@kernel
def _apply(tokens: Numbers, roles: Bytes, token_traits: Traits, given: Bytes, tags: Bytes, barriers: Bytes) -> None:
    for row in range(len(tokens)):
        token, role = signed(tokens[row]), roles[row]
        own, tag, is_last = token_traits[token], tags[token], token + 1 == len(tags) or barriers[token + 1] != 0
        capital_next = not is_last and _is_capital(token_traits[token + 1])
        if tag <= penn.JJS:
            tags[token] = penn.XX if role == OUTSIDE and _is_capital(own) and capital_next else tag
            barriers[token] |= role == BEGINS and given[token - 1] <= penn.JJS
            continue
        # Straight after a noun, a participle is that noun's verb sooner than the start of another phrase.
        modifies = penn.VBD <= tag <= penn.VBN and (barriers[token] != 0 or given[token - 1] > penn.NNPS)
        may_begin = modifies or (_is_capital(own) and not own & traits.FUNCTION_WORD)
        may_go_on = role != BEGINS and not barriers[token] and tags[token - 1] <= penn.JJS
        if role != OUTSIDE and (may_begin or may_go_on) and (tag != penn.POS or role == ENDS or capital_next):
            tags[token] = penn.NNP if role == ENDS else penn.JJ
            barriers[token] |= role == BEGINS
            if role == ENDS and not is_last:
                barriers[token + 1] = True
