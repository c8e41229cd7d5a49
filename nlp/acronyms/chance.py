"""Tell the meanings of a well-known acronym from long forms that share its letters by chance.

Writers do not spell out "CNN" or "USA", so the few pages that seem to are apt to mean something else, as in the
dateline "Connecticut (CNN)". A manual spells "SQL" out as seldom, but its long form is a known term.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from nlp.acronyms.senses import Sense
from nlp.english import traits
from nlp.english.lexicon import fold, hash_words, lexicon, possible_keys
from nlp.ranking.words import words

TAKEN_FOR_GRANTED = 20
"""Pages that use an acronym, for each that spells it out."""
EVERYDAY = 100
"""Uses in a million words of prose."""
RARE = 10
"""One word has an acronym's letters so easily that it is doubted beside a meaning this many times as common."""


def without_chance_meanings(senses: Sequence[Sense], used_on: Mapping[str, int]) -> list[Sense]:
    """`senses` are in order, and `used_on` has the number of pages that use each acronym."""
    kept: list[Sense] = []
    for short, group in groupby(senses, lambda sense: sense.short):
        own = list(group)
        if used_on.get(short, 0) >= TAKEN_FOR_GRANTED * sum(sense.pages for sense in own) and _is_well_known(short):
            own = [sense for sense in own if _any_known(form for form in sense.forms if " " in fold(form))]
        elif short[1:].islower() and lexicon().frequencies([short.lower()])[0] >= EVERYDAY:
            # "Se" may be cut from "sensitivity", but "So" is no phrase's initials, and "La" is not cut from a name.
            own = [sense for sense in own if " " not in sense.long and not sense.long.istitle()]
        own = [sense for sense in own if " " in sense.long or RARE * sense.pages > own[0].pages]
        kept += (sense._replace(is_main=number == 0) for number, sense in enumerate(own))
    return kept


def _is_well_known(short: str) -> bool:
    """A manual's "TOAST" is known only as another word."""
    [row] = lexicon().rows(hash_words([short.lower()]))
    return _any_known([short]) and not lexicon().traits[row] & traits.USUALLY_LOWER


def _any_known(phrases: Iterable[str]) -> bool:
    return any(words().lists(hash_words([key]))[0] for phrase in phrases for key in possible_keys(phrase))
