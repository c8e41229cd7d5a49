"""Words that mean the same with a hyphen and without: "e-mail" and "email", but not "re-sign" and "resign"."""

import re
from functools import cache

from nlp import weights

TWO_PARTS = re.compile(r"(?<![\w-])[a-z]++-[a-z]++(?![\w-])")


def closed(lower_words: str) -> str:
    """Return words with each such compound written solid."""
    solid = _solid_forms()
    return TWO_PARTS.sub(lambda found: solid.get(found[0], found[0]), lower_words)


def hyphenated(words: str) -> str:
    """Return words with a hyphen in each such compound."""
    return re.sub(r"\w+", lambda found: _hyphenated_forms().get(found[0].lower(), found[0]), words)


@cache
def _solid_forms() -> dict[str, str]:
    return {word: word.replace("-", "") for word in weights.load("compounds")["words"].tobytes().decode().split()}


@cache
def _hyphenated_forms() -> dict[str, str]:
    return {solid: word for word, solid in _solid_forms().items()}
