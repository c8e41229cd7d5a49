"""The stages that narrow a segment's pages to their English main text."""

from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.options import choice, flag
from pipeline.plan.stages import Stage


@dataclass(frozen=True)
class LanguageOptions:
    detector: str = choice("fast", "langdetect", "none", help="What tells English from other languages")


@dataclass(frozen=True)
class MainTextOptions:
    keep_boilerplate: bool = flag(False, "Mine every line: menus, footers and repeated lines too")
    strip_boilerplate: bool = flag(False, "Take every row and document for a crawled page, and drop its menus")

    def __post_init__(self) -> None:
        if self.keep_boilerplate and self.strip_boilerplate:
            raise UserError("--keep-boilerplate and --strip-boilerplate are opposites. Give one of them.")


FilterEnglish = Stage("FilterEnglish", "english", "pipeline.tasks.text.english:filter_english", options=LanguageOptions)
StripBoilerplate = Stage(
    "StripBoilerplate",
    "main-text",
    "pipeline.tasks.text.main_text:strip_boilerplate",
    FilterEnglish,
    MainTextOptions,
    writes="lines",
    side_tables=(),
)
