"""Luigi tasks that turn page text into ranked tables: `luigi --module pipeline PhraseRanking`."""

import os

# Nothing here multiplies matrices, and OpenBLAS's idle threads would only spin. This must precede NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pipeline.tasks.comparing import ComparePhrases
from pipeline.tasks.explaining import ExplainPhrase
from pipeline.tasks.exporting import Layout
from pipeline.tasks.forecasting import Forecast
from pipeline.tasks.housekeeping import CacheSize, CleanCache
from pipeline.tasks.keywords import KeywordSearch
from pipeline.tasks.match_job import MatchJob, results_in
from pipeline.tasks.patterns import PatternCount
from pipeline.tasks.phrases import PhraseRanking
from pipeline.tasks.related import RelatedPhrases
from pipeline.tasks.spans import FindSpans

__all__ = [
    "CacheSize",
    "CleanCache",
    "ComparePhrases",
    "ExplainPhrase",
    "FindSpans",
    "Forecast",
    "KeywordSearch",
    "Layout",
    "MatchJob",
    "PatternCount",
    "PhraseRanking",
    "RelatedPhrases",
    "results_in",
]
