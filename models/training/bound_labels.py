"""Work out each token's role in a phrase from a text's labelled names and, where there is one, the teacher's parse."""

from typing import NamedTuple

from nlp.chunking.bounds import BEGINS, CONTINUES, ENDS, OUTSIDE
from nlp.english import traits
from nlp.tagging import penn

NO_NAME, PERSON, ORGANISATION, PLACE, OTHER = range(5)
MODIFIERS = ("compound", "amod", "nmod", "nummod")
UNKNOWN, INSIDE = 0, 1 << BEGINS | 1 << CONTINUES
LABELS = traits.SINGLE_LETTER | traits.ALL_CAPITALS | traits.DIGIT
"""A word with one of these may follow its noun: "vitamin C"."""


class Token(NamedTuple):
    tag: int
    traits: int
    opens: bool
    name: tuple[int, int]
    """The first token of its name and the one after the last, or else an empty span."""
    kind: int
    head: int | None
    """The token that it modifies, or -1. With no parse, it is None."""


def roles(tokens: list[Token], at: int) -> int:
    """Return a bit for each role that may be right for a token."""
    token, before = tokens[at], tokens[at - 1]
    first, end = token.name
    if first < at < end:
        goes_on = end < len(tokens) and not tokens[end].opens and tokens[end].tag <= penn.JJS
        if token.tag <= penn.JJS or at + 1 < end or (goes_on and _share_phrase(tokens, end)):
            return 1 << CONTINUES
        return 1 << ENDS
    if token.tag > penn.JJS:
        return INSIDE if token.kind and at + 1 < end else _role_of_link(tokens, at)
    if _is_title(tokens, at):
        return 1 << OUTSIDE
    if token.opens or before.tag > penn.JJS:
        return INSIDE
    if token.kind:
        is_head = end == len(tokens) or tokens[end].opens or tokens[end].tag > penn.NNPS
        if token.kind == PERSON or (is_head and not before.traits & traits.CAPITALISED):
            return 1 << BEGINS
    return UNKNOWN if token.head is None else 1 << (CONTINUES if _share_phrase(tokens, at) else BEGINS)


def _role_of_link(tokens: list[Token], at: int) -> int:
    """Return the roles of a token that is no noun or adjective, and in no name."""
    token, before = tokens[at], tokens[at - 1]
    if token.head is None:
        return 1 << OUTSIDE if before.kind and not penn.VBD <= token.tag <= penn.VBN else UNKNOWN
    if penn.VBD <= token.tag <= penn.VBN and at + 1 < len(tokens) and _share_phrase(tokens, at + 1):
        goes_on = not token.opens and before.tag <= penn.JJS and _share_phrase(tokens, at)
        return 1 << (CONTINUES if goes_on else BEGINS)
    if token.traits & traits.SHORT_NUMBER and token.head == at - 1:
        return 1 << ENDS
    # Names of things are labelled too seldom to say that one does not end in a number or a possessive.
    is_owner = token.tag == penn.POS and at + 1 < len(tokens) and tokens[at + 1].tag > penn.VBN
    return UNKNOWN if is_owner else 1 << OUTSIDE


def _is_title(tokens: list[Token], at: int) -> bool:
    following = at
    while following < len(tokens) and not tokens[following].kind and tokens[following].traits & traits.CAPITALISED:
        following += 1
    is_person = at < following < len(tokens) and tokens[following].kind == PERSON
    return is_person and not any(token.opens for token in tokens[at + 1 : following + 1])


def _share_phrase(tokens: list[Token], at: int) -> bool:
    """Say whether a token and the one before it are of one run of modifiers and their noun."""
    if tokens[at].head == at - 1 and tokens[at].traits & LABELS:
        return True
    reached = at - 1
    for _ in range(4):
        if 0 <= reached < at:
            reached = -1 if tokens[reached].head is None else tokens[reached].head
    return reached >= at and all(token.tag <= penn.VBN for token in tokens[at : reached + 1])
