"""One module or package for each task that users start. Its job class declares the options and makes the plan."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.jobs.base import Job

JOBS = {
    "PhraseRanking": ("phrases", "rank"),
    "ExplainPhrase": ("explain", "explain"),
    "ComparePhrases": ("compare", "compare"),
    "KeywordSearch": ("keywords", "keywords"),
    "PatternCount": ("patterns", "patterns"),
    "RelatedPhrases": ("related", "related"),
    "Keyphrases": ("keyphrases", "keyphrases"),
    "Concordance": ("concordance", "concordance"),
    "Glossary": ("glossary", "glossary"),
    "Forecast": ("forecast", "forecast"),
    "CacheSize": ("cache", "cache_size"),
    "CleanCache": ("cache", "clean_cache"),
}
"""Each task's name, with its module here and its function in `phrasemill`."""


def job_class(name: str) -> type["Job"]:
    return getattr(import_module(f"pipeline.jobs.{JOBS[name][0]}"), name)
