"""The stages that narrow a segment's pages to their English main text."""

from collections.abc import Iterator

import luigi
import pyarrow as pa

from nlp import weights
from pipeline import pages
from pipeline.cli.preload import example_pages
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.inputs import ReadingStage
from pipeline.tasks.parameters import Choice
from pipeline.tasks.segments import SegmentStage


class LanguageFlags(luigi.Task):
    detector = Choice("fast", "langdetect", description="What tells English from other languages")


class MainTextFlags(LanguageFlags):
    keep_boilerplate = luigi.BoolParameter(description="Mine every line: menus, footers and repeated lines too")


class FilterEnglish(LanguageFlags, ReadingStage):
    """Keep the pages that are in English."""

    folder = "english"
    english_only = True

    def settings(self) -> object:
        return self.detector, weights.checksum("language")

    def transform(self, batches: Iterator[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.steps.english import keep_english

        return keep_english(batches, self.detector, tally)

    def rehearse(self) -> None:
        list(self.transform(example_pages(), Tally()))


class StripBoilerplate(MainTextFlags, SegmentStage):
    """Keep the lines of each page that belong to its main text."""

    folder = "main-text"
    schema = pages.PAGES

    def settings(self) -> object:
        return self.keep_boilerplate or weights.checksum("boilerplate")

    def requires(self) -> FilterEnglish:
        return self.clone(FilterEnglish)

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.steps.main_text import keep_all_lines, keep_main_text

        return keep_all_lines(read, tally) if self.keep_boilerplate else keep_main_text(read, tally, self.threads)
