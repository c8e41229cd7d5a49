"""The Penn Treebank's tags, numbered. Every engine's tags are turned into these."""

from operator import itemgetter

import numpy as np

NAMES = (
    *("NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD"),
    *("CC", "CD", "DT", "EX", "FW", "IN", "LS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "TO", "UH"),
    *("WDT", "WP", "WP$", "WRB", "SYM", "$", "#", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "ADD", "XX"),
)
ALIASES = {"(": "-LRB-", ")": "-RRB-", "NFP": "SYM", "AFX": "JJ", "GW": "XX", "_SP": "XX"}
NUMBERS = dict(zip(NAMES, range(len(NAMES)), strict=True))
NUMBERS |= zip(ALIASES, map(NUMBERS.__getitem__, ALIASES.values()), strict=True)

# Nouns come first and adjectives next, so `tag <= NNPS` means a noun, and `tag <= JJS` a noun or an adjective.
NN, NNS, NNP, NNPS, JJ, JJR, JJS, VB, VBD, VBG, VBN, VBP, VBZ, MD = range(14)
CC, CD, DT, IN, POS, POSSESSIVE, SYM, COMMA, DOLLAR, XX = itemgetter(
    "CC", "CD", "DT", "IN", "POS", "PRP$", "SYM", ",", "$", "XX"
)(NUMBERS)
FW, PRP, RB, RBR, TO, WDT, WP, STOP = itemgetter("FW", "PRP", "RB", "RBR", "TO", "WDT", "WP", ".")(NUMBERS)
CLASSES = NOUN, ADJECTIVE, VERB, OTHER = range(4)
"""The word classes that matter to a phrase."""
FINITE = sum(1 << tag for tag in (VBD, VBP, VBZ, MD))
"""A bit for each tag of a finite verb."""
CLASS_OF = np.repeat(np.array(CLASSES, np.uint8), [JJ, VB - JJ, MD - VB, len(NAMES) - MD])


def of_hyphenated(last_part: int) -> int:
    """Return the tag of a hyphenated word, given that of its last part. "Text-based" and "dial-up" are adjectives."""
    return last_part if last_part <= NNPS or last_part in (VB, VBD, VBP, VBZ) else JJ
