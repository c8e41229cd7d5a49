"""The main job: ranked tables of noun phrases."""

from collections.abc import Iterable, Iterator
from typing import Any

import luigi
import pyarrow as pa

from nlp import weights
from nlp.chunking.grammar import GrammarError, compile_grammar
from nlp.tagging import installed
from pipeline.errors import UserError
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.counting import CountItems, FindItems
from pipeline.tasks.exporting import Layout
from pipeline.tasks.item_job import ItemJob
from pipeline.tasks.parameters import Choice
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.text import MainTextFlags, StripBoilerplate


class PhraseFlags(MainTextFlags):
    engine = Choice("fast", "spacy", "nltk", description="What splits the text into words and tags them")
    spacy_model = luigi.Parameter(default="en_core_web_sm", description="The installed model that --engine spacy uses")
    grammar = luigi.Parameter(
        default="", description="A tag pattern in NLTK's notation, such as '<NNP>+', in place of our own phrase rules"
    )


class ChunkPhrases(PhraseFlags, FindItems):
    """Split the main text into sentences, tag them, and find their phrases."""

    folder = "phrases"
    version = 2

    def settings(self) -> object:
        return self.grammar, installed.engine_version(self.engine, self.spacy_model), weights.checksum("lexicon")

    def requires(self) -> StripBoilerplate:
        return self.clone(StripBoilerplate)

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.jobs.phrases.chunking import chunk_phrases

        threads = self.threads if self.engine == "fast" else 1  # The others hold Python's lock.
        return chunk_phrases(read(), (self.engine, self.spacy_model), self.grammar or None, tally, threads)


class CountPhrases(CountItems):
    """Count each segment's phrases."""


class RankPhrases(RankItems):
    """Score every phrase, and rank the three kinds apart."""

    def settings(self) -> object:
        return super().settings(), weights.checksum("lexicon")

    def query(self, connection: Any, read: tables.Read, tally: Tally) -> str:
        from pipeline.jobs.phrases.scoring import score_phrases

        return score_phrases(connection, read, tally)


class PhraseRanking(PhraseFlags, ItemJob):
    """Rank the English noun phrases, names and nouns of some pages."""

    rank_by = Choice("score", "count", "pages", "sites", description="The order of the tables")
    finder, counter, ranker = ChunkPhrases, CountPhrases, RankPhrases
    layout = Layout(
        "distinct phrases",
        {"phrases.csv": "phrase", "names.csv": "name", "nouns.csv": "noun"},
        ("rank", "phrase", "score", "count", "pages", "sites"),
    )

    def keys_of(self, typed: str) -> Iterable[str]:
        from nlp.english.lexicon import possible_keys

        return possible_keys(typed)

    def check(self) -> None:
        if self.spacy_model != PhraseFlags.spacy_model._default and self.engine != "spacy":
            raise UserError("--spacy-model does nothing without --engine spacy. Add that, or leave it out.")
        try:
            installed.engine_version(self.engine, self.spacy_model)
            if self.grammar:
                compile_grammar(self.grammar)
        except (GrammarError, installed.MissingModel) as error:
            raise UserError(str(error)) from None
