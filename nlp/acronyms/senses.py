"""Group an acronym's long forms into meanings, and leave out those that match it only by chance."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from nlp.acronyms.pairs import SKIPPED
from nlp.english import traits
from nlp.english.lexicon import fold, hash_words, lexicon, possible_keys
from nlp.ranking.words import words

MOST_SENSES = 20
"""Of one acronym. It bounds the comparisons among the long forms of a large crawl."""
SHORT_WORD = 7
_PLURAL = re.compile(r"(?<=[A-Z0-9][A-Z])s$|(?<=[A-Z][a-z][A-Z])s$")
TAKEN_FOR_GRANTED = 20
"""An acronym is common knowledge if this many pages use it for each one that spells it out."""
EVERYDAY = 100
"""Uses in a million words of prose."""
RARE = 10
"""A one-word long form often matches by chance, so it is dropped if the main meaning is this many times as common."""


class Sense(NamedTuple):
    short: str
    long: str
    """The form to show."""
    forms: list[str]
    """Every way that it was written."""
    pages: int
    """How many pages spell it out."""
    is_main: bool
    """Whether no other meaning of the acronym has more."""


def in_singular(short: str) -> str:
    return _PLURAL.sub("", short)


def senses(given: Mapping[tuple[str, str], int]) -> list[Sense]:
    """Return the meanings, the commonest of each acronym first, from the pages that give each pair."""
    written: defaultdict[str, dict[str, tuple[int, bool]]] = defaultdict(dict)
    for (short, long), pages in given.items():
        if _is_symbol(short, long):
            continue
        earlier, singular = written[in_singular(short)].get(long, (0, False))
        written[in_singular(short)][long] = earlier + pages, singular or short == in_singular(short)
    found = []
    for short, forms in sorted(written.items()):
        groups: list[tuple[list[str], list[str]]] = []
        for form in sorted(forms, key=lambda form: (-forms[form][0], len(form), form)):
            words = _words(form)
            if same := next((group for first, group in groups if _are_alike(words, first)), None):
                same.append(form)
            elif len(groups) < MOST_SENSES:
                groups.append((words, [form]))
        counted = sorted(
            ((sum(forms[form][0] for form in group), group) for _, group in groups), key=lambda each: -each[0]
        )
        for number, (pages, group) in enumerate(counted):
            found.append(Sense(short, _shown(short, group, forms), group, pages, number == 0))
    return found


def _is_symbol(short: str, long: str) -> bool:
    """Say whether a short form is too ambiguous to be an acronym: a formula's "P" or "AD0", or a clipped "len"."""
    if short.islower():
        return len(_words(long)) != len(short) or len(short) == 1
    is_numbered = short[-1].isdigit() and short[-1] not in long and (len(short) == 2 or short[-1] in "01")
    return len(short) == 1 or is_numbered or len(long) <= SHORT_WORD


def _shown(short: str, group: list[str], forms: Mapping[str, tuple[int, bool]]) -> str:
    """Take the commonest singular, and its lower case if that is written too: headings and lists add capitals.

    One that has a word for each letter goes first: "Islamic State" is only the start of what ISIS stands for.
    """

    def merit(form: str) -> tuple[bool, bool, int]:
        initials = (word[0] for word in _words(form))
        pages = sum(forms[each][0] for each in group if _words(each) == _words(form))
        return all(letter in initials for letter in "".join(_words(short))), forms[form][1], pages

    best = max(group, key=merit)
    best = next((form for form in group if form[0].islower() and _words(form) == _words(best)), best)
    if forms[best][1] or not (last := re.search(r"[A-Za-z][a-z]+s$", best)):
        return best
    (singular,) = lexicon().singulars([last[0].lower()])  # It was given only in the plural, as in "(SSDs)".
    return best[: last.start() + 1] + singular[1:]


@lru_cache(maxsize=64)
def _words(form: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", form.lower().replace("z", "s")) if word not in SKIPPED]


def _are_alike(some: list[str], others: list[str]) -> bool:
    """Say whether two long forms differ only in spacing, in their words' spellings, or in words that one leaves out."""
    if "".join(some).rstrip("s") == "".join(others).rstrip("s"):
        return True
    fewer, more = sorted((some, others), key=len)
    if len(fewer) == 1 < len(more):
        return fewer == more[1:]
    rest = iter(more)
    return all(any(_share_stem(word, other) for other in rest) for word in fewer)


def _share_stem(one: str, other: str) -> bool:
    """Words that differ in one letter also do, such as "Qaeda" and "Qaida"."""
    shorter = min(len(one), len(other))
    stem = max(shorter - 2, min(shorter, 4))
    return one[:stem] == other[:stem] or (len(one) == len(other) > 4 and sum(map(str.__ne__, one, other)) == 1)


def without_chance_meanings(senses: Sequence[Sense], used_on: Mapping[str, int]) -> list[Sense]:
    """Drop meanings that match by chance. `senses` are sorted, and `used_on` counts the pages that use each acronym."""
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
    """Say whether an acronym is known as such. "TOAST" is not: it is known only as an ordinary word."""
    [row] = lexicon().rows(hash_words([short.lower()]))
    return _any_known([short]) and not lexicon().traits[row] & traits.USUALLY_LOWER


def _any_known(phrases: Iterable[str]) -> bool:
    return any(words().lists(hash_words([key]))[0] for phrase in phrases for key in possible_keys(phrase))
