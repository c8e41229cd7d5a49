"""The Penn Treebank's tags, numbered. Every engine's tags are turned into these."""

NAMES = (
    *("NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "MD"),
    *("CC", "CD", "DT", "EX", "FW", "IN", "LS", "PDT", "POS", "PRP", "PRP$", "RB", "RBR", "RBS", "RP", "TO", "UH"),
    *("WDT", "WP", "WP$", "WRB", "SYM", "$", "#", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "ADD", "XX"),
)
ALIASES = {"(": "-LRB-", ")": "-RRB-", "NFP": "SYM", "AFX": "JJ", "GW": "XX", "_SP": "XX"}
NUMBERS = {name: number for number, name in enumerate(NAMES)}
NUMBERS |= {alias: NUMBERS[name] for alias, name in ALIASES.items()}

# Nouns come first and adjectives next, so `tag <= NNPS` means a noun, and `tag <= JJS` a noun or an adjective.
NN, NNS, NNP, NNPS, JJ, JJR, JJS, VB, VBD, VBG, VBN, VBP, VBZ = range(13)
CC, CD, DT, IN, POS, POSSESSIVE, SYM, COMMA, DOLLAR, XX = (
    NUMBERS[name] for name in ("CC", "CD", "DT", "IN", "POS", "PRP$", "SYM", ",", "$", "XX")
)
FW, PRP, RB, RBR, TO, WDT, WP, STOP = (NUMBERS[name] for name in ("FW", "PRP", "RB", "RBR", "TO", "WDT", "WP", "."))


def of_hyphenated(last_part: int) -> int:
    """Return the tag of a hyphenated word, given that of its last part. "Text-based" and "dial-up" are adjectives."""
    return last_part if last_part <= NNPS or last_part in (VB, VBD, VBP, VBZ) else JJ
