"""English: language, boilerplate, tokens, tags and phrases. These functions run the same code as the pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING

from nlp import weights as weights

if TYPE_CHECKING:
    from nlp.api import noun_phrases
    from nlp.boilerplate.line_model import strip_boilerplate
    from nlp.chunking.grammar import GrammarError
    from nlp.language.detection import is_english
    from nlp.phrase import Phrase

__all__ = ["GrammarError", "Phrase", "is_english", "noun_phrases", "strip_boilerplate"]
_MODULES = {
    "GrammarError": "chunking.grammar",
    "Phrase": "phrase",
    "is_english": "language.detection",
    "noun_phrases": "api",
    "strip_boilerplate": "boilerplate.line_model",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that a run with nothing to do never waits for Numba."""
    if name not in _MODULES:
        raise AttributeError(f"module 'nlp' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"nlp.{_MODULES[name]}"), name)
    return globals()[name]
