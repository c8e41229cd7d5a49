"""English: language, boilerplate, tokens, tags and phrases. These functions run the same code as the pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nlp.boilerplate import strip_boilerplate
    from nlp.grammar import GrammarError
    from nlp.language import is_english
    from nlp.library import Phrase, noun_phrases

__all__ = ["GrammarError", "Phrase", "is_english", "noun_phrases", "strip_boilerplate"]
_MODULES = dict(zip(__all__, ("grammar", "library", "language", "library", "boilerplate"), strict=True))


def __getattr__(name: str) -> object:
    """Import on first use, so that a run with nothing to do never waits for Numba."""
    if name not in _MODULES:
        raise AttributeError(f"module 'nlp' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"nlp.{_MODULES[name]}"), name)
    return globals()[name]
