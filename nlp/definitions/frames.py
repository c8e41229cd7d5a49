"""The wordings that say outright what a term is. Outside textbooks, no other sentence is taken for a definition."""

from nlp.definitions.symbols import pattern

NONE, PLAIN, EXPLICIT, FORMAL = range(4)
"""A wording's strength. In order: it is in no frame, it mostly defines, it says that it defines, or it is a law's."""
REACH = 24
"""How many tokens before a term are looked at."""

_NOUN = "(NN|NNS|NNP|NNPS|kind|term|example|definition)"
_NO_NOUN = f"(?!{_NOUN})"
_KIND = (
    f"(?!the JJS | the JJ as | one of the JJS | DT? RB? JJR | RB? VBG) ((a|the|any|one)"
    f" | DT? RB? ((JJ|VBN|VBG) (COMMA|and|or)?){{0,3}} {_NOUN}* (NNS | {_NOUN} (that|which|of|in|for|with|VBN|used)))"
)
"""What a thing is said to be. A lone noun with no article is more often a verb, as in "are output first"."""
_NO_LIST = "(?<!COMMA .)(?<!COMMA ..)"
_CLAUSE = f"(^ (LS|CD|SYM|DASH|STOP)* | {_NO_LIST} COMMA and? | COLON | SEMICOLON | CLOSE | but | that)"
_SUBJECT = "^ (LS|CD|SYM|DASH|STOP|OPEN)* (RB COMMA | in [^COMMA]{1,4} COMMA)? (a|the)? (term? QUOTE? | NN QUOTE)"
_ACRONYM = "QUOTE? (OPEN [^CLOSE]{1,10} CLOSE)?"
_ASIDE = (
    f"{_ACRONYM} ((COMMA|DASH) (or|also|RB|called|known|in|by|for|as) [^COMMA DASH]{{0,7}} (COMMA|DASH)"
    f" | or QUOTE? (JJ|{_NOUN}){{1,3}} QUOTE? | (of|for) (a|the|any)? JJ? {_NOUN}{{1,2}})? (RB|also){{0,2}}"
)
_IS = f"{_ASIDE} be (RB|also)?"
_PAUSE = f"{_ACRONYM} (COMMA | DASH (?= .* DASH)) QUOTE?"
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
_FRAMES = [
    (strength, pattern(f"({before})$"), pattern(after))
    for strength, before, after in (
        (FORMAL, f"{_CLAUSE} (a|the)? (term|NN)? QUOTE | QUOTE (or|and) QUOTE", f"QUOTE {_SCOPE} {_MEANS}"),
        (EXPLICIT, _SUBJECT, f"{_ASIDE} MD? (means (COMMA|COLON|any|a|the) | stands for)"),
        (EXPLICIT, _SUBJECT, f"{_ASIDE} (MD? (be|been) (RB|good)? defined as | refers to (a|the|any))"),
        (EXPLICIT, "define (a|the)? term? QUOTE?", f"{_ASIDE} as"),
        (
            PLAIN,
            "[^STOP] (?<!not)(?<!not been)(?<!^ RB)(?<!^ also) (called | known to? RB? as) (a|the)? QUOTE?",
            _NO_NOUN,
        ),
        (PLAIN, f"({_WE_CALL} | refers to .* as) (a|the)? QUOTE?", f"{_ACRONYM} {_ENDS}"),
        (PLAIN, _SUBJECT, f"{_ASIDE} (means | refers to | consists | occurs (when|if))"),
        (PLAIN, _SUBJECT, f"{_IS} ([when WRB WP] | {_KIND} | that | (DT|this) (that|who|VBN|JJ|NNS))"),
        (PLAIN, _WHOLE, f"{_PAUSE} (which be (a | JJ* NNS) | (?= a | the JJ* NNS? NN? (that|which)) . {_VERBLESS})"),
    )
]
"""Each has a strength, what stands before the term, and what after. The first that fits is taken."""
NAMES_A_KIND = pattern(
    f"(a|any) (?! .{{0,2}} (good|very)) ({_NO_VERB}{{1,8}} COMMA? (that|which|who|WP|used) | {_NO_VERB}{{5,}} STOP $)"
)
"""What follows a term in a definition list: "a tray that…", or "a tray under the coil for its drips."."""
DEFINING = pattern("STOP (a|the)? (JJ|NN|NNS){1,3} (be (a|the) | refers | means | occurs when)")
"""Any sentence that opens as definitions do, whatever it is about."""


def strength_of(sentence: str, first: int, end: int) -> int:
    """Return the strength of the frame around some tokens of a sentence of symbols."""
    for strength, before, after in _FRAMES:
        if after.match(sentence, end) and before.search(sentence, max(0, first - REACH), first):
            return strength
    return NONE
