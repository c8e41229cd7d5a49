"""The steps from merged phrases to scored ones."""

from typing import Any

import pyarrow as pa

from nlp.ranking.subject import Subject, no_word_counts
from pipeline.jobs.phrases import scoring, survey
from pipeline.steps.ranking import rank_items
from pipeline.store import database, tables
from pipeline.tally import Tally


def rank_phrases(**arguments: Any) -> str:
    return rank_items(query=_score_all, **arguments)


def _score_all(connection: Any, read: tables.Read, tally: Tally) -> str:
    corpus, counts = survey.corpus_of(tally), no_word_counts()
    phrases = list(survey.phrases_in(read, corpus))
    surveyed = list(survey.survey(phrases, corpus, counts))
    sent, offered = ([pair[side] for pair in surveyed] for side in (0, 1))
    subject = Subject(counts)
    rows = (scoring.scored(*nested, corpus, subject) for nested in scoring.with_nesting(lambda: phrases, sent, offered))
    database.register(connection, "scored", pa.Table.from_batches(rows, scoring.SCORED).to_reader)
    return "FROM scored"
