"""Score phrases."""

from typing import Any

from pipeline.tally import Tally


def score_phrases(connection: Any, tally: Tally) -> str:
    return """SELECT phrase, repeats::DOUBLE AS score, count, pages, sites,
      CASE WHEN name = 1 THEN 'name' WHEN contains(phrase, ' ') THEN 'phrase' ELSE 'noun' END AS kind, key, uses, repeats, depths FROM merged"""
