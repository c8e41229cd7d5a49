"""Rank the phrases that are in the same lists as the given ones."""

import re
from collections.abc import Sequence
from typing import Any

from pipeline.jobs.related import list_votes
from pipeline.run import Run
from pipeline.tasks.rank import ordering


def keys_of(typed: str) -> set[str]:
    from nlp.english.lexicon import possible_keys

    return possible_keys(typed) | possible_keys(re.sub(r"(?i)^the ", "", typed))


def index_lists(run: Run, paths: Sequence[str]) -> None:
    list_votes.index(list(map(run.counts, run.segments)), paths[0], paths[1], run.scale.memory)


def rank_related(given: Sequence[str], index: Sequence[str], **arguments: Any) -> str:
    def query(connection: Any) -> str:
        list_votes.relate(connection, index[0], index[1], {phrase: keys_of(phrase) for phrase in given})
        return "SELECT *, 'item' AS kind FROM related"

    return ordering.rank_items(query=query, **arguments)
