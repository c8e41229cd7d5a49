"""The CSV tables, and what run.json says of a run."""

import platform
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nlp import weights
from pipeline.errors import UserError
from pipeline.readers.fields import NAME_IT, NoText
from pipeline.sources import Segment
from pipeline.steps.notes import listed, of_dates, of_tally, of_treatments
from pipeline.store import storage, tables
from pipeline.store.columns import is_text, mended, strings, whole
from pipeline.tally import DUPLICATE, ENOUGH_SITES, UNREAD_PROSE, Tally, counted

if TYPE_CHECKING:
    from pipeline.tasks.counting import Counts

FORMAT = 1
"""Of run.json and all.parquet."""
FORMULA = r"(;)([=+\-@])|^([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""Where the list separator is a semicolon, Excel starts a cell after each one. The report's script runs this too."""
GUARDED = r"(;)'([=+\-@])|^'([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""The same, with the quote that keeps a spreadsheet from running it."""
CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
NEARLY_ALL, STRAY_BYTES = 0.8, 10_000
NAMED_SOURCES = 64
LIBRARIES = ("phrasemill", "luigi", "duckdb", "pyarrow", "numba", "publicsuffixlist")
MODELS = ("language", "boilerplate", "tagger", "lexicon", "compounds", "known_terms", "names", "ranker")


def write_csv(path: str, pieces: Iterable[pa.Table | pa.RecordBatch], columns: Sequence[str]) -> None:
    """Write rows by RFC 4180. The byte order mark is what makes Excel read it as UTF-8."""
    options = pyarrow.csv.WriteOptions(include_header=False, eol="\r\n")
    with storage.writing(path) as draft, draft.open("wb") as file:
        file.write(f"{','.join(map(_heading, columns))}\r\n".encode("utf-8-sig"))
        for rows in pieces:
            pyarrow.csv.write_csv(pa.table({name: _cells(whole(rows[name])) for name in columns}), file, options)


def _heading(name: str) -> str:
    """Our own headings need no quotes. One that a user wrote may."""
    return name if name.isidentifier() else '"{}"'.format(_cells(strings([name]))[0].as_py().replace('"', '""'))


def _cells(column: pa.Array) -> pa.Array:
    """Return a column with nothing that a spreadsheet would run as a formula, or a terminal obey."""
    if not is_text(column):
        return column
    return mended(column, pc.match_substring_regex(column, f"{FORMULA}|{CONTROL}"), _made_safe)


def _made_safe(cells: pa.Array) -> pa.Array:
    quoted = pc.replace_substring_regex(cells, FORMULA, r"\1'\2\3").to_pylist()
    return strings(re.sub(CONTROL, lambda code: f"\\x{ord(code[0]):02x}", cell) for cell in quoted).cast(cells.type)


def describe(record: Mapping[str, Any], tally: Tally, counts: "Counts") -> dict[str, Any]:
    """Return what was asked, with the versions, the counts and the notes of the run."""
    return {
        **record,
        "format": FORMAT,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "models": {name: weights.checksum(name) for name in MODELS},
        "pages_read": 0,
        **tally.totals,
        "few_sites": len(tally.some_sites) < ENOUGH_SITES,
        "drops": {unit: dict(reasons.most_common()) for unit, reasons in sorted(tally.drops.items())},
        "drop_examples": dict(sorted(tally.examples.items())),
        "skipped": tally.skipped,
        "templates": dict(tally.templates.most_common(20)),
        "cpu_seconds": {task: round(seconds, 2) for task, seconds in tally.seconds.items()},
        "notes": [*record.get("notes", ()), *of_tally(tally), *_reading_notes(tally, counts)],
    }


def _reading_notes(tally: Tally, counts: "Counts") -> Iterator[str]:
    if counts.choosing:
        yield from of_dates(tables.read_tally(counts.choosing.path))
    if "pages_crawled" in tally.totals:
        main_text = (counts.chain.table(1, segment).path for segment in counts.segments)
        each = zip((segment.label for segment in counts.segments), map(tables.read_tally, main_text), strict=True)
        are_few = len(counts.segments) <= min(NAMED_SOURCES, len(counts.with_text))
        yield from of_treatments(dict(each) if are_few else {"all the sources": tally})


def run_tally(counted: Tally, passed_over: str, segments: Sequence[Segment]) -> Tally:
    """Return the tally of a run's stages, with that of the files that belong to no segment."""
    counted.add(Tally.from_json(passed_over))
    counted.skipped = as_typed(counted.skipped, segments)
    _refuse_misnamed_field(counted, sum(file.size or 0 for segment in segments for file in segment.files))
    return counted


def _refuse_misnamed_field(tally: Tally, size: int) -> None:
    """A stray table in a folder is passed over. If such tables are nearly all that there is, they were meant."""
    unread, tables = tally.totals[UNREAD_PROSE], tally.drops.get("files", Counter())[NoText.reason]
    if tables and (not tally.totals["pages_read"] or unread > max(NEARLY_ALL * size, STRAY_BYTES)):
        example = tally.examples[NoText.reason]
        raise UserError(
            f"The sources are mostly tables with no field of text, such as {example}. {NAME_IT} --text-field. "
            "To see a file's fields, give it alone as --source."
        )


def as_typed(errors: Sequence[str], segments: Iterable[Segment]) -> list[str]:
    """Return errors with their files named as the user typed them, since results are passed on to others."""
    labels = {file.name: file.label for segment in segments for file in segment.files} if errors else {}

    def relabelled(error: str) -> str:
        starts = (error[:end] for end in range(len(error), 0, -1))
        return error.replace(name, labels[name]) if (name := next(filter(labels.__contains__, starts), "")) else error

    return list(map(relabelled, errors))


def slice_notes(tally: Tally, domains: Iterable[str], filtered_out: bool) -> list[str]:
    """Say which of --only-sites had no page, and whether the filters on rows left none."""
    notes = ["the tables are empty, since no row passes the filters. all.parquet holds every row."] * filtered_out
    if unseen := sorted(set(domains).difference(tally.listed_domains)):
        notes.append(f"no page that was mined is from {listed(unseen)}. Check --only-sites.")
    return notes


def duplicate_notes(tally: Tally, all_known: bool) -> list[str]:
    """Say how many pages were given twice, and whether more may have been."""
    twice = tally.drops.get("pages", Counter())[DUPLICATE]
    notes = [f"{counted(twice, 'page')} had the name and text of another, and did not count again."] if twice else []
    return notes + ["this --lean run is too large to compare its files, so a page that is in two counts twice."] * (
        not all_known
    )
