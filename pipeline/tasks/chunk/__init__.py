"""Finders: the stages that write a row for every occurrence of an item on the pages."""

from dataclasses import dataclass
from functools import partial

from pipeline.options import choice, flag, listed
from pipeline.plan.stages import Stage
from pipeline.tasks.text import StripBoilerplate

PHRASE_RULES = 2
"""Two runs compare only if they have the same. Raise it when a change of code finds other phrases in the same text."""

finder = partial(Stage, writes="occurrences", side_tables=("sentences", "spellings"))
"""Declares a stage that finds items on the pages of the stage before."""


@dataclass(frozen=True)
class PhraseOptions:
    engine: str = choice("fast", "spacy", "nltk", help="What splits the text into words and tags them")
    spacy_model: str = flag("en_core_web_sm", "The installed model that --engine spacy uses")
    grammar: str = flag("", "A tag pattern in NLTK's notation, such as '<NNP>+', in place of our own phrase rules")
    terms: tuple[str, ...] = listed("Your own terms, which are always kept whole and listed: a list, or a file")


ChunkPhrases = finder(
    "ChunkPhrases",
    "phrases",
    "pipeline.tasks.chunk.phrases:find_phrases",
    StripBoilerplate,
    PhraseOptions,
    side_tables=("sentences", "spellings", "acronyms"),
    frees="nlp.chunking.phrases:drop_engines",
)
