"""The shapes of sentence that can define a term: what stands before the term, and what after."""

import re
from typing import NamedTuple

from nlp.definitions.symbols import pattern

FORMAL, EXPLICIT, STRONG, WEAK = "formal", "explicit", "strong", "weak"
"""A frame's strength. In order: it is a law's or a glossary's wording, it says that it defines, it is mostly used to
define, or it is common in any text."""
REACH = 24
"""How many tokens before a term are looked at."""

_NOUN = "(NN|NNS|NNP|NNPS|kind|term|example|definition)"
_PHRASE = f"((a|the|any|DT|CD|one)? RB? ((JJ|JJR|JJS|VBN|VBG) (COMMA|and|or)?){{0,3}} {_NOUN})"
_KIND = (
    f"(?!the JJS | the JJ as | one of the JJS | DT? RB? JJR) ((a|the|any|one)"
    f" | DT? RB? ((JJ|VBN|VBG) (COMMA|and|or)?){{0,3}} {_NOUN}* (NNS | {_NOUN} (that|which|of|in|for|with|VBN|used)))"
)
"""What a thing is said to be. A lone noun with no article is more often a verb, as in "are output first"."""
_NO_LIST = "(?<!COMMA .)(?<!COMMA ..)"
_CLAUSE = f"(^ (LS|CD|SYM|DASH|STOP)* | {_NO_LIST} COMMA and? | COLON | SEMICOLON | CLOSE | but | that)"
_SUBJECT = f"{_CLAUSE} (a | the | (a|the) NN POS)? (term? QUOTE? | NN QUOTE)"
_OPENER = "(^ | ^ [^COMMA]{1,6} COMMA | COLON | but) (a | the | (a|the) NN POS)? QUOTE?"
_ACRONYM = "QUOTE? (OPEN [^CLOSE]{1,10} CLOSE)?"
_ASIDE = (
    f"{_ACRONYM} ((COMMA|DASH) (or|also|RB|called|known|in|by|for|as) [^COMMA DASH]{{0,7}} (COMMA|DASH)"
    f" | or QUOTE? (JJ|{_NOUN}){{1,3}} QUOTE? | (of|for) (a|the|any)? JJ? {_NOUN}{{1,2}})? (RB|also){{0,2}}"
)
_IS = f"{_ASIDE} be (RB|also)?"
_PAUSE = f"{_ACRONYM} (COMMA|DASH|COLON) QUOTE?"
_SCOPE = "((OPEN|COMMA|or|and|in|IN|of|for|with|when|as) [^STOP SEMICOLON]{1,22}?)? (MD|RB|also)?"
"""As in: "Control", for the purposes of this section, shall mean."""
_MEANS = "(means (?!that) | refers to | (be|been) defined as | have the meaning)"
_WE_CALL = "(we|NNS) RB? call (.* [^IN of in by for with to a the JJ QUOTE])?"
_ENDS = "(STOP|COMMA|SEMICOLON|COLON|DASH|or|IN|$)"
_VERBS = "be means describes refers occurs consists"
_NO_VERB = f"[^{_VERBS} VBZ VBP VBD MD was have said COMMA]"
_VERBLESS = f"({_NO_VERB}*? (that|which|who|when|WRB|WP) | {_NO_VERB}{{3,}}? (COMMA|DASH|STOP|CLOSE|$))"
"""The rest of a noun phrase, and not the subject of a clause, as it is in "As a rule, the server stops"."""
_PREPOSITION = "IN in with by for as"
_WHOLE = (
    f"(^ | [^JJ JJR JJS NN NNS NNP NNPS COMMA {_PREPOSITION} a the QUOTE] | [^COMMA {_PREPOSITION}] (a|the)"
    f" | . [{_PREPOSITION}]) (a|the)? QUOTE?"
)
"""The term is not the end of a longer phrase, one of a list, or part of an opening such as "By default,"."""


class Frame(NamedTuple):
    name: str
    strength: str
    before: re.Pattern[str]
    after: re.Pattern[str]


FRAMES = tuple(
    Frame(name, strength, pattern(f"({before})$"), pattern(after))
    for name, strength, before, after in (
        ("quoted", FORMAL, f"{_CLAUSE} (a|the)? (term|NN)? QUOTE | QUOTE (or|and) QUOTE", f"QUOTE {_SCOPE} {_MEANS}"),
        ("means a", EXPLICIT, _SUBJECT, f"{_ASIDE} MD? (means (COMMA|COLON|any|a|the) | stands for)"),
        ("defined as", EXPLICIT, _SUBJECT, f"{_ASIDE} (MD? (be|been) (RB|good)? defined as | refers to (a|the|any))"),
        ("defines", EXPLICIT, "define (a|the)? term? QUOTE?", f"{_ASIDE} as"),
        (
            "called",
            STRONG,
            "[^STOP] (?<!not)(?<!not been)(?<!^ RB)(?<!^ also) (called | known to? RB? as) (a|the)? QUOTE?",
            "",
        ),
        ("we call", STRONG, f"({_WE_CALL} | refers to .* as) (a|the)? QUOTE?", f"{_ACRONYM} {_ENDS}"),
        ("the term", STRONG, "the term QUOTE?", ""),
        ("definition of", STRONG, "definition of (a|the)? QUOTE?", f"{_ACRONYM} (be|as|COLON|DASH)"),
        ("means", STRONG, _SUBJECT, f"{_ASIDE} (means | refers to | consists | occurs (when|if))"),
        ("is a that", STRONG, _SUBJECT, f"{_IS} {_PHRASE} {_NOUN}* (of {_PHRASE})? ((in|by|to)? which|that|who|used)"),
        (
            "is a",
            STRONG,
            _SUBJECT,
            f"{_IS} ([when WRB WP] | {_KIND} | that | (DT|this) (that|who|VBN|JJ|NNS))",
        ),
        ("which is a", STRONG, _WHOLE, f"{_PAUSE} which RB? (be (a|the) | means | refers)"),
        ("describes", WEAK, _SUBJECT, f"{_ASIDE} (describes|occurs)"),
        ("apposition", WEAK, _WHOLE, f"{_PAUSE} or? (a|the|any) {_VERBLESS}"),
        (
            "which is",
            WEAK,
            _WHOLE,
            f"{_PAUSE} (which (RB | COMMA .{{2,6}} COMMA)? [{_VERBS}] | (in|by) which | that be | means)",
        ),
        ("bare apposition", WEAK, _WHOLE, f"{_PAUSE} or? {_PHRASE} {_NOUN}? (?=that|which|who|VBN|of) {_VERBLESS}"),
        ("which", WEAK, _WHOLE, f"{_PAUSE} (which RB? (VBZ|VBP) | when (a|the|NNS))"),
        ("or", WEAK, "(?<!COMMA ..)(?<!COMMA .) [^COMMA] (COMMA|OPEN) or QUOTE?", "QUOTE? (COMMA|CLOSE|OPEN)"),
        ("is the term", WEAK, "[^if]{5} (be | defined as) (a|the)? QUOTE?", f"{_ACRONYM} (STOP|COLON)"),
        ("named last", WEAK, "..... (DASH|COLON) (a|the) QUOTE?", f"{_ACRONYM} STOP"),
        ("that is", WEAK, "", "QUOTE? (OPEN that be | which (be|means|describes))"),
        ("in", WEAK, "^ (in | with | IN | VBG to) (a|the)? QUOTE?", f"{_ACRONYM} COMMA"),
        ("has when", WEAK, "have a?", "(in [^COMMA]{1,5})? when"),
        ("is used", WEAK, _OPENER, f"{_IS} (used|VBG)"),
        ("is done", WEAK, _OPENER, f"{_ASIDE} (MD been | be) RB? VBN"),
        ("does", WEAK, _OPENER, f"{_ASIDE} (VBZ|VBP|have)"),
        ("explained", WEAK, _WHOLE, f"{_ACRONYM} (DASH | COLON | COMMA (when|RB) | OPEN (a|the)) [^STOP]{{4}}"),
    )
)
"""The first that fits is taken."""
_SUBJECT_FRAMES = {"means a", "defined as", "means", "is a that", "is a"}
_MAIN_CLAUSE = pattern(
    "^ (LS|CD|SYM|DASH|STOP|OPEN)* (RB COMMA | in [^COMMA]{1,4} COMMA)? (a|the)? (term|NN)? QUOTE? $"
)
_ASIDE_FRAMES = {"apposition", "which is a", "which is"}
_OF_A_KIND = pattern(f"{_PAUSE} (a | which be (a | JJ* NNS) | the JJ* NNS? NN? (that|which)) ")
UNDER_HEADING = Frame("under its heading", WEAK, pattern("([^JJ NN NNS NNP] | ^)$"), pattern(""))
"""Any first use after a heading that names the term."""
DEFINING = pattern("STOP (a|the)? (JJ|NN|NNS){1,3} (be (a|the) | refers | means | occurs when)")
"""Any sentence that opens as definitions do, whatever it is about."""
_ANY_AFTER = re.compile("|".join(frame.after.pattern for frame in FRAMES if frame.after.pattern))
_ANY_BEFORE = re.compile("|".join(frame.before.pattern for frame in FRAMES if not frame.after.pattern))


def is_loose(frame: Frame, before: str, after: str) -> bool:
    """Say whether a sentence could as well only speak of its term, given the symbols around that."""
    if frame.name in _SUBJECT_FRAMES:
        return not _MAIN_CLAUSE.match(before)
    if frame.name in _ASIDE_FRAMES:
        return not _OF_A_KIND.match(after)
    return frame.strength == WEAK


def frame_of(sentence: str, first: int, end: int, under_heading: bool) -> Frame | None:
    """Return the frame around some tokens of a sentence of symbols."""
    floor = max(0, first - REACH)
    if _ANY_AFTER.match(sentence, end) or _ANY_BEFORE.search(sentence, floor, first):
        for frame in FRAMES:
            if frame.after.match(sentence, end) and frame.before.search(sentence, floor, first):
                return frame
    return UNDER_HEADING if under_heading and UNDER_HEADING.before.search(sentence, max(0, first - 1), first) else None
