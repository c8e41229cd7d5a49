"""One module or package for each task that users start. Its job class declares the options and makes the plan."""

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
