"""`Glossary`: one list of terms with their acronyms and definitions, to be reviewed and handed over."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from nlp.names.use_bits import TYPES
from pipeline.export.layout import Layout
from pipeline.jobs.glossary.columns import ACRONYMS, COLUMNS, CSV, REJECTED_CSV, TBX, WORKBOOK, Review
from pipeline.jobs.phrases import PhraseTables
from pipeline.options import flag
from pipeline.slices.filters import RowFilter
from pipeline.store.results import REVIEW, Export


@dataclass(frozen=True)
class GlossaryOptions:
    top: int = flag(1000, "How many terms to list. Reviewed ones are listed wherever they rank", least=0)
    reviewed: str = flag("", "A glossary.xlsx or glossary.csv that has been reviewed")


class Glossary(PhraseTables):
    """List the terms of some documents, with their acronyms and definitions, as a workbook and a termbase."""

    options: ClassVar[tuple[type, ...]] = (*PhraseTables.options, GlossaryOptions)
    folder = "glossary"
    exporter = "ExportGlossary", "pipeline.jobs.glossary.export:export_glossary"
    layout = Layout("terms", {CSV: "term"}, COLUMNS, "term", "Glossary", (WORKBOOK, TBX, ACRONYMS, REJECTED_CSV))

    def row_filter(self) -> RowFilter:
        wanted = super().row_filter()
        return wanted if wanted.types else replace(wanted, types=tuple(name for name in TYPES if name != "person"))

    def not_pages(self) -> list[str]:
        """A reviewed glossary that was put among the documents is not one of them."""
        return [*super().not_pages(), f"{self.out}/{REVIEW}", *filter(None, [self[GlossaryOptions].reviewed])]

    @cached_property
    def review(self) -> Review | None:
        from pipeline.jobs.glossary.reviews import gather

        return gather(self[GlossaryOptions].reviewed, self.out).review()

    def export_settings(self) -> dict[str, Any]:
        return {"review": self.review}

    def before_replacing(self, export: Export) -> None:
        from pipeline.jobs.glossary.reviews import record

        record(self[GlossaryOptions].reviewed, self.out, self.review, export)
