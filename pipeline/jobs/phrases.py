"""`PhraseRanking`, the main job, and what the other jobs on phrases share with it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

from nlp.chunking.grammar import GrammarError, compile_grammar
from nlp.tagging import installed
from pipeline.errors import UserError
from pipeline.export.layout import Layout
from pipeline.jobs.items import GroupOptions, ItemJob, RunJob
from pipeline.options import choice, flag
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Step
from pipeline.run import Run
from pipeline.slices.filters import RowFilter, TypeOptions
from pipeline.tasks import rank
from pipeline.tasks.chunk import PHRASE_RULES, ChunkPhrases, PhraseOptions

LONGEST_PHRASE = 200


@dataclass(frozen=True)
class PhraseOrder:
    rank_by: str = choice("score", "count", "pages", "sites", help="The order of the tables")


class PhraseJob(RunJob):
    """A job whose items are noun phrases."""

    page_options: ClassVar[tuple[type, ...]] = (*RunJob.page_options, *ChunkPhrases.all_options())
    counter = "CountPhrases"
    reads_counts = False

    def finder(self) -> Stage:
        chosen = self[PhraseOptions]
        if chosen.spacy_model != PhraseOptions.spacy_model and chosen.engine != "spacy":
            raise UserError("--spacy-model does nothing without --engine spacy. Add that, or leave it out.")
        if long := next((term for term in chosen.terms if len(term) > LONGEST_PHRASE), None):
            raise UserError(
                f"--terms has an entry of over {LONGEST_PHRASE} characters: {long[:40]!r}. Is it a list of terms?"
            )
        engine = (
            partial(installed.engine_version, chosen.engine, chosen.spacy_model) if chosen.engine != "fast" else str
        )
        try:
            if chosen.grammar:
                compile_grammar(chosen.grammar)
            engine()
        except (GrammarError, installed.MissingModel) as error:
            raise UserError(str(error)) from None
        return replace(ChunkPhrases, installed=engine)

    def record(self) -> dict[str, Any]:
        """What decides, besides the flags and the models, whether two runs find the same phrases."""
        return super().record() | {"phrase_rules": PHRASE_RULES, "engine_version": self.finder().installed()}

    @cached_property
    def terms(self) -> dict[str, str]:
        """The spelling of each of --terms, by its key."""
        if not (chosen := self[PhraseOptions]).terms:
            return {}
        from nlp.chunking.phrases import engine_for
        from nlp.chunking.user_terms import keys_of

        self.finder()  # It says plainly if the engine is missing.
        with engine_for(chosen.engine, chosen.spacy_model) as engine:
            pairs = zip(keys_of(chosen.terms, engine), chosen.terms, strict=True)
        return {key: " ".join(term.split()) for key, term in sorted(pairs) if key}

    def ranking(self, run: Run) -> list[Step]:
        return rank.phrase_steps(run.to_rank(), self.terms, self.values.get("rank_by", "score"))

    @staticmethod
    def keys_of(typed: str) -> Iterable[str]:
        from nlp.english.lexicon import possible_keys

        return possible_keys(typed)


class PhraseTables(PhraseJob, ItemJob):
    """A job that exports ranked phrases."""

    options: ClassVar[tuple[type, ...]] = (*ItemJob.options, *PhraseJob.page_options, PhraseOrder, TypeOptions)
    evidence_keys = "key", "within"
    has_total = True

    def row_filter(self) -> RowFilter:
        return replace(super().row_filter(), types=self[TypeOptions].chosen(), always=tuple(self.terms))


class PhraseRanking(PhraseTables):
    """Rank the English noun phrases, names and nouns of some pages."""

    options = (*PhraseTables.options, GroupOptions)
    exporter = "ExportTables", "pipeline.jobs.table_export:export_phrases"
    layout = Layout(
        "distinct phrases",
        {"phrases.csv": "phrase", "names.csv": "name", "nouns.csv": "noun"},
        ("rank", "phrase", "score", "count", "pages", "sites"),
        meanings={
            "score": "How strongly it stands out as a subject of these pages, from 0 to 100.",
            "count": "How many times it occurs whole. “long battery life” adds nothing to “battery life”.",
            "evidence": "How much it is used, where one page, one site or one template counts for little.",
            "total": "Its count, and its uses inside longer phrases.",
            "long_form": "What these pages say that an acronym stands for.",
            "focus": "How far these pages treat it as a subject.",
            "specificity": "How much it reads like a term, and not an everyday phrase.",
            "confidence": "How far its uses bear out its focus and specificity, from 0 to 1.",
            "type": "What most of a name's uses make it: a person, an organisation, a place, or other.",
        },
        last_columns=("total",),
        columns_of_kind={"phrase": ("long_form",), "name": ("type", "long_form"), "noun": ("long_form",)},
    )


@dataclass(frozen=True)
class TypedPhrase:
    phrase: str = flag("", "The phrase to look at, in any spelling")

    def checked(self) -> str:
        phrase = " ".join(self.phrase.split())
        if not any(map(str.isalnum, phrase)) or len(phrase) > LONGEST_PHRASE or not phrase.isprintable():
            raise UserError("--phrase takes the words to look at, as in: --phrase 'battery life'")
        return phrase
