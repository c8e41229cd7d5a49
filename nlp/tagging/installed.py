"""Say which model an outside engine would use, without loading it."""

import json
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

NLTK_DATA = {
    "punkt_tab": "tokenizers/punkt_tab/english/",
    "averaged_perceptron_tagger_eng": "taggers/averaged_perceptron_tagger_eng/",
}


class MissingModel(LookupError):
    """An engine's model is not installed. The message has the command that installs it."""


@cache
def engine_version(engine: str, spacy_model: str) -> str:
    """Return a string that changes whenever the tags of the engine `spacy` or `nltk` could."""
    return f"{engine} {version(engine)} {_spacy_model_version(spacy_model) if engine == 'spacy' else _nltk_data()}"


def _spacy_model_version(model: str) -> str:
    package = find_spec(model) if model.isidentifier() else None
    meta_file = (Path(package.origin).parent if package and package.origin else Path(model)) / "meta.json"
    if not meta_file.is_file():
        raise MissingModel(f"spaCy's model {model} is not installed. Run: python -m spacy download {model}")
    meta = json.loads(meta_file.read_bytes())
    if meta.get("lang") != "en" or "tagger" not in meta.get("pipeline", ()):
        raise MissingModel(f"spaCy's model {model} has no English tagger. Choose one that has, such as en_core_web_sm.")
    # A model in a folder can be trained again under the same version.
    return f"{model} {meta['version']}" + ("" if package else f" {meta_file.stat().st_mtime_ns}")


def _nltk_data() -> str:
    import nltk

    for path in NLTK_DATA.values():
        try:
            nltk.data.find(path)
        except LookupError:
            command = f"python -m nltk.downloader {' '.join(NLTK_DATA)}"
            raise MissingModel(f"NLTK's tokenizer and tagger are not installed. Run: {command}") from None
    return " ".join(NLTK_DATA)
