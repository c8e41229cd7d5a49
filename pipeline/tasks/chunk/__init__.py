"""The stages that find items on pages. Each writes a row for every occurrence."""

from dataclasses import dataclass, replace

from pipeline.options import choice, flag, listed
from pipeline.plan.stages import Stage
from pipeline.tasks.merge import batches
from pipeline.tasks.text import StripBoilerplate

BESIDE_OCCURRENCES = (batches.PAGES, ".sentences.parquet", ".spellings.parquet")


def finder(name: str, folder: str, work: str, after: Stage, options: type | None = None) -> Stage:
    """Declare a stage that writes a row for each item on the pages of the stage before."""
    return Stage(name, folder, work, after, options, beside=BESIDE_OCCURRENCES)


@dataclass(frozen=True)
class PhraseOptions:
    engine: str = choice("fast", "spacy", "nltk", help="What splits the text into words and tags them")
    spacy_model: str = flag("en_core_web_sm", "The installed model that --engine spacy uses")
    grammar: str = flag("", "A tag pattern in NLTK's notation, such as '<NNP>+', in place of our own phrase rules")
    terms: tuple[str, ...] = listed("Your own terms, which are always kept whole and listed: a list, or a file")


ChunkPhrases = finder(
    "ChunkPhrases", "phrases", "pipeline.tasks.chunk.phrases:find_phrases", StripBoilerplate, PhraseOptions
)
ChunkPhrases = replace(ChunkPhrases, beside=(*ChunkPhrases.beside, ".acronyms.parquet"))
