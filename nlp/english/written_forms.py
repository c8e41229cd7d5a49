"""The ways in which a text may write a term: in either number, and with hyphens, spaces or neither.

This is the reverse of `lexicon.possible_keys`. The lexicon decides which words are plurals, so the two agree.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from nlp.english.lexicon import close_compounds, hyphenate_compounds, inflected_words, lexicon

BETWEEN_WORDS = "[ \u00a0\u2010\u2011-]+"


def written_forms(term: str) -> set[str]:
    """Return a term as given, and its other forms. Only one word at a time changes its number."""
    forms = {term}
    for spelling in {term, close_compounds(term), hyphenate_compounds(term)}:
        for start, end in inflected_words(spelling):
            forms.update(spelling[:start] + word + spelling[end:] for word in in_either_number(spelling[start:end]))
    return forms | {form.replace(old, new) for form in forms for old, new in ("- ", " -") if form.strip("-")}


def is_acronym(word: str) -> bool:
    return word.removesuffix("s")[-1:].isupper()


@lru_cache(1 << 14)
def in_either_number(word: str) -> frozenset[str]:
    """Return a word, its singular and its plurals. An acronym keeps its capitals, and other words lose theirs."""
    if is_acronym(word):
        return frozenset({word.removesuffix("s"), word.removesuffix("s") + "s"})
    [singular] = lexicon().singulars([word.lower()])
    return frozenset({word, singular, *lexicon().plurals(singular)})


def pattern_of(terms: Iterable[str]) -> str:
    """Return a pattern for the forms of some terms, to be matched in any case. Both RE2 and `re` can run it."""
    forms = {tuple(re.findall(r"[^\s-]+", form.lower())) for term in terms for form in written_forms(term)}
    longest_first = sorted(filter(None, forms), key=lambda words: (-sum(map(len, words)), words))
    patterns = (BETWEEN_WORDS.join(map(re.escape, words)) for words in longest_first)
    return re.sub("['’]", "['’]", f"(?:{'|'.join(patterns)})")


def as_whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE)
