"""Decide between noun, adjective, verb and other where the tagger is in doubt, by reading the whole sentence.

The network sees an outline of the sentence, in which each noun phrase is one symbol and adverbs are left out. That
shows what five words cannot: whether there is another verb, and what an "and" joins.
"""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.networks import LOGIT, NO_WORD, Inputs, model
from nlp.tagging.penn import FINITE
from nlp.tagging.tagger import IMPOSSIBLE, Doubts
from nlp.tagging.vocabulary import Vocabulary, Words

NO_SYMBOL, DOUBTED, FIRST_COMMON = 48, 49, 73
"""A token's symbol is its tag, one of 24 for a token in doubt, or its number among the commonest words."""
REACH, OUTLINE, NEAR = 30, 5, 2
"""On each side: how many tokens are read, how many symbols of the outline are kept, and how many tags."""
ON_EACH_SIDE = OUTLINE + NEAR + 5
WORDS, FEATURES = 8, 2 * ON_EACH_SIDE + 4
IN_PHRASE = sum(1 << tag for tag in (*range(penn.VB), penn.DT, penn.CD, penn.POSSESSIVE, penn.POS))
Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]


def settle(words: Words, openings: Bytes, tags: Bytes, doubts: Doubts, known: Vocabulary) -> None:
    """Change the `tags` that are in doubt."""
    scores = model().classes.scores(known.vectors, inputs(words, openings, tags, doubts, known.common))
    _choose(scores, *doubts, openings, tags)


def inputs(words: Words, openings: Bytes, tags: Bytes, doubts: Doubts, common: Bytes) -> Inputs:
    found, shown = Inputs.empty(len(doubts.tokens), WORDS, FEATURES), tags.copy()
    _mark_doubts(*doubts, penn.CLASS_OF, shown)
    _describe(*words, openings, tags, shown, common, *doubts, *found)
    return found


@kernel
def _choose(scores: Numbers, tokens: Numbers, options: Numbers, openings: Bytes, tags: Bytes) -> None:
    """Give each token its best tag. Of two finite verbs in a row, only the likelier stays one."""
    last_lead = last_rival = 0
    for row in range(len(tokens)):
        token, verb, rival = tokens[row], IMPOSSIBLE, IMPOSSIBLE
        for own in range(options.shape[1]):
            scored = IMPOSSIBLE if options[row, own] == IMPOSSIBLE else options[row, own] + (scores[row, own] << 8)
            verb, rival = (scored, rival) if own == penn.VERB else (verb, max(rival, scored))
        tags[token] = max(verb, rival) & 0xFF
        follows = row > 0 and tokens[row - 1] == token - 1 and not openings[token]
        if (
            follows
            and (FINITE >> tags[token]) & (FINITE >> tags[token - 1]) & 1
            and max(tags[token], tags[token - 1]) != penn.MD
        ):
            if verb - rival > last_lead:
                tags[token - 1] = last_rival & 0xFF
            else:
                tags[token] = rival & 0xFF
        last_lead, last_rival = verb - rival, rival


@kernel
def _mark_doubts(tokens: Numbers, options: Numbers, class_of: Bytes, shown: Bytes) -> None:
    """Replace each doubted tag by a symbol for its class, for the verb that it could be, and for how likely that is."""
    for row in range(len(tokens)):
        tag, verb = shown[tokens[row]], options[row, penn.VERB]
        own, rival = class_of[tag], max(options[row, penn.NOUN], options[row, penn.ADJECTIVE], options[row, penn.OTHER])
        lead = (verb - rival) >> 8
        if abs(lead) < 3 * LOGIT:
            shown[tokens[row]] = DOUBTED + 4 * ((verb & 0xFF) - penn.VB) + 2 * (own == penn.VERB) + (abs(lead) < LOGIT)


@helper
def _symbol(words: Numbers, shown: Bytes, common: Bytes, token: int) -> int:
    tag, number = signed(shown[np.uint64(token)]), signed(common[np.uint64(words[np.uint64(token)])])
    return FIRST_COMMON + number if (number != 0) & (tag > penn.JJS) else tag


@helper
def _describe_side(
    words: Numbers, openings: Bytes, tags: Bytes, shown: Bytes, common: Bytes, token: int, step: int, found: Bytes
) -> tuple[int, int]:
    """Fill ON_EACH_SIDE features, going left or right. Return how many tokens were read, and the nearest verb."""
    for feature in range(ON_EACH_SIDE):
        found[feature] = NO_SYMBOL
    at, size, verb, finite, doubted, in_phrase = token, 0, -1, 0, 0, False
    for distance in range(REACH):
        if (openings[np.uint64(at)] or at == 0) if step < 0 else (at + 1 == len(tags) or openings[np.uint64(at + 1)]):
            break
        at += step
        own, tag = signed(shown[np.uint64(at)]), signed(tags[np.uint64(at)])
        if distance < NEAR:
            found[OUTLINE + distance] = own
        is_part = own < NO_SYMBOL and IN_PHRASE >> own & 1 != 0
        if size < OUTLINE and own != penn.RB:
            # A phrase shows its last word. But on the left, the one that the token may belong to shows its first.
            is_new = not (is_part and in_phrase)
            size += is_new
            if is_new or (step > 0 and tag <= penn.NNPS) or (step < 0 and size == 1):
                found[np.uint64(size - 1)] = _symbol(words, shown, common, at)
            in_phrase = is_part
        if penn.VB <= tag <= penn.MD or own > NO_SYMBOL:
            before = NO_SYMBOL if openings[np.uint64(at)] or at == 0 else _symbol(words, shown, common, at - 1)
            if verb < 0:
                verb, found[OUTLINE + NEAR], found[OUTLINE + NEAR + 1] = at, own, before
            is_finite = own < NO_SYMBOL and (FINITE >> own & 1 != 0 or (own == penn.VB and before == NO_SYMBOL))
            if is_finite and not finite:
                found[OUTLINE + NEAR + 2] = 8 * (own - penn.VB) + min(distance // 2, 7) + NO_SYMBOL + 1
            finite += is_finite
            doubted += own > NO_SYMBOL
    found[OUTLINE + NEAR + 3] = 3 * min(finite, 2) + min(doubted, 2)
    found[OUTLINE + NEAR + 4] = NO_SYMBOL if at == token else _symbol(words, shown, common, at)
    return abs(at - token), verb


@kernel
def _describe(
    words: Numbers,
    token_traits: NDArray[np.int64],
    openings: Bytes,
    tags: Bytes,
    shown: Bytes,
    common: Bytes,
    tokens: Numbers,
    options: Numbers,
    seen: Numbers,
    features: Bytes,
) -> None:
    """Fill the last two arrays, which are the `Inputs`."""
    for row in range(len(tokens)):
        token, own = signed(tokens[row]), features[row]
        left, verb_before = _describe_side(words, openings, tags, shown, common, token, -1, own[:ON_EACH_SIDE])
        right, verb_after = _describe_side(words, openings, tags, shown, common, token, 1, own[ON_EACH_SIDE:])
        capitals = 0
        for slot in range(6):
            is_there = -left <= slot - 3 <= right
            seen[row, slot] = words[np.uint64(token + slot - 3)] if is_there else NO_WORD
            capitals = 2 * capitals + (is_there and token_traits[token + slot - 3] & traits.CAPITALISED != 0)
        seen[row, 6] = words[verb_before] if verb_before >= 0 else NO_WORD
        seen[row, 7] = words[verb_after] if verb_after >= 0 else NO_WORD
        noun, verb = options[row, penn.NOUN], options[row, penn.VERB]
        tags_of = 7 * (4 if noun == IMPOSSIBLE else noun & 0xFF) + (
            6 if verb == IMPOSSIBLE else (verb & 0xFF) - penn.VB
        )
        own[FEATURES - 4], own[FEATURES - 3], own[FEATURES - 2] = capitals, tags_of, shown[token]
        own[FEATURES - 1] = 9 * own[OUTLINE + NEAR + 3] + own[ON_EACH_SIDE + OUTLINE + NEAR + 3]
