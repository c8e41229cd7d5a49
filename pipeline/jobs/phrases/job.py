from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

from nlp.chunking.grammar import GrammarError, compile_grammar
from nlp.tagging import installed
from pipeline.errors import UserError
from pipeline.jobs.items import ItemJob
from pipeline.jobs.phrases.shares import scoring_steps
from pipeline.jobs.phrases.type_options import TypeOptions
from pipeline.jobs.phrases.typed_phrase import LONGEST_PHRASE
from pipeline.options import choice, flag, listed
from pipeline.plan import sizes
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Step
from pipeline.steps.layout import Layout
from pipeline.steps.slices import RowFilter
from pipeline.tasks import ranking
from pipeline.tasks.counting import Counts, finder
from pipeline.tasks.grouping import GroupOptions
from pipeline.tasks.text import StripBoilerplate


@dataclass(frozen=True)
class PhraseOptions:
    engine: str = choice("fast", "spacy", "nltk", help="What splits the text into words and tags them")
    spacy_model: str = flag("en_core_web_sm", "The installed model that --engine spacy uses")
    grammar: str = flag("", "A tag pattern in NLTK's notation, such as '<NNP>+', in place of our own phrase rules")
    terms: tuple[str, ...] = listed("Your own terms, which are always kept whole and listed: a list, or a file")


@dataclass(frozen=True)
class PhraseOrder:
    rank_by: str = choice("score", "count", "pages", "sites", help="The order of the tables")


ChunkPhrases = finder(
    "ChunkPhrases", "phrases", "pipeline.jobs.phrases.chunking:find_phrases", StripBoilerplate, PhraseOptions
)
ChunkPhrases = replace(ChunkPhrases, beside=(*ChunkPhrases.beside, ".acronyms.parquet"))


class PhraseRanking(ItemJob):
    """Rank the English noun phrases, names and nouns of some pages."""

    page_options: ClassVar[tuple[type, ...]] = (*ItemJob.page_options, *ChunkPhrases.all_options())
    table_options: ClassVar[tuple[type, ...]] = (*ItemJob.options, *page_options, PhraseOrder, TypeOptions)
    options: ClassVar[tuple[type, ...]] = (*table_options, GroupOptions)
    counter = "CountPhrases"
    reads_counts = False
    ranker = "RankPhrases", "pipeline.jobs.phrases.ranking:rank_phrases"
    exporter = "ExportTables", "pipeline.jobs.phrases.export:export_phrases"
    evidence_keys = "key", "within"
    layout = Layout(
        "distinct phrases",
        {"phrases.csv": "phrase", "names.csv": "name", "nouns.csv": "noun"},
        ("rank", "phrase", "score", "count", "pages", "sites"),
        meanings={
            "score": "How strongly it stands out as a subject of these pages: 10 × evidence × focus × specificity.",
            "count": "How many times it occurs whole. “long battery life” adds nothing to “battery life”.",
            "evidence": "How much it is used, where one page, one site or a copied sentence counts for little.",
            "total": "Its count, and its uses inside longer phrases.",
            "long_form": "What these pages say that an acronym stands for.",
            "focus": "How far these pages treat it as a subject.",
            "specificity": "How much it reads like a term, and not an everyday phrase.",
            "type": "What most of a name's uses make it: a person, an organisation, a place, or other.",
        },
        last_columns=("total",),
        columns_of_kind={"phrase": ("long_form",), "name": ("type", "long_form"), "noun": ("long_form",)},
    )

    def finder(self) -> Stage:
        chosen = self[PhraseOptions]
        if chosen.spacy_model != PhraseOptions.spacy_model and chosen.engine != "spacy":
            raise UserError("--spacy-model does nothing without --engine spacy. Add that, or leave it out.")
        if long := next((term for term in chosen.terms if len(term) > LONGEST_PHRASE), None):
            raise UserError(
                f"--terms has an entry of over {LONGEST_PHRASE} characters: {long[:40]!r}. Is it a list of terms?"
            )
        try:
            if chosen.grammar:
                compile_grammar(chosen.grammar)
            engine = partial(installed.engine_version, chosen.engine, chosen.spacy_model)
            engine()
        except (GrammarError, installed.MissingModel) as error:
            raise UserError(str(error)) from None
        return replace(ChunkPhrases, installed=engine)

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

    def row_filter(self) -> RowFilter:
        return replace(super().row_filter(), types=self[TypeOptions].chosen(), always=tuple(self.terms))

    def ranking(self, counts: Counts, *needs: Step, **deciding: Any) -> Step:
        if sizes.size_of(counts.segments) <= sizes.RANKED_IN_ONE_STEP:
            return super().ranking(counts, *needs, terms=self.terms, **deciding)
        scored, order = scoring_steps(counts, self.terms, None, self.machine), {"rank_by": self.rank_by}
        arguments = {"scored": [step.path for step in scored], **self.machine(1)}
        return ranking.step(
            self.ranker[0], counts, "pipeline.jobs.phrases.ranking:order_scored", scored, order, **arguments
        )

    def ranking_in_parts(self, counts: Counts) -> list[Step]:
        scored = scoring_steps(counts, self.terms, self.rank_by, self.machine)
        return ranking.in_order(counts, scored, self.rank_by, **self.machine(len(scored)))

    @staticmethod
    def keys_of(typed: str) -> Iterable[str]:
        from nlp.english.lexicon import possible_keys

        return possible_keys(typed)
