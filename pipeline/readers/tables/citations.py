"""RIS and PubMed's MEDLINE format: a row for each record, whose text is its title and its abstract."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from pipeline.readers.content import Content
from pipeline.readers.context import RECORD_BYTES, Damage, ReadContext, Rows
from pipeline.readers.fields import BLOCK_BYTES, Block, of_objects
from pipeline.readers.streams import cut_short
from pipeline.readers.tables.rows import as_rows

Record = dict[str, list[str]]
"""The lines under each tag. A value that is wrapped goes on in lines that open with a space."""

TAGS = {
    "title": ("TI", "T1", "CT", "BTI"),
    "abstract": ("AB", "N2", "OAB"),
    "journal": ("JT", "JF", "T2", "JO", "JA", "J2", "TA"),
    "year": ("PY", "Y1", "DA", "DP"),
    "authors": ("FAU", "AU", "A1"),
    "keywords": ("KW", "OT", "MH"),
    "type": ("TY", "PT"),
    "id": ("PMID", "DO", "AN", "ID"),
}
"""Where each field may be, best first."""
_TAG = re.compile(r"([A-Z][A-Z\d]{1,3})\s{0,2}[-–—](?<=[A-Z\d\s]{4}.)(?:\s|$)")
_YEAR = re.compile(r"\d{4}")
_NOT_PROSE = re.compile(r"(?:^|(?<=[.?!]) )[A-Z][A-Z ,/&]{2,50}: |(?:Copyright )?(?:©|\([cC]\)) ?\d{4}.{0,200}$", re.M)
"""The headings of a structured abstract, such as "METHODS:", and the publisher's notice."""


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    context.unit = "record"
    with content.text() as text:
        lines = iter(partial(text.readline, RECORD_BYTES), "")
        yield from as_rows(_blocks(map(_row, _records(lines, context))), context)
    if not context.number:
        raise Damage("is named as RIS or MEDLINE, but has no record that opens with TY or PMID", "Export it again")


def _records(lines: Iterable[str], context: ReadContext) -> Iterator[Record]:
    record: Record = {}
    name, size = "", 0
    for line in lines:
        tag = _TAG.match(line := line.lstrip("\ufeff"))  # Joined files keep their byte order marks.
        if tag and tag[1] in ("TY", "PMID", "ER") and not (tag[1] == "PMID" and "TY" in record):
            if record:
                yield record
            elif tag[1] == "ER":
                raise Damage(f"has no TY at the start of record {context.number + 1:,}", "Export it again")
            record, size = {} if tag[1] == "ER" else {tag[1]: []}, 0
            context.number += bool(record)
        if not record:
            continue
        if (size := size + len(line)) > RECORD_BYTES:
            raise Damage(f"has over {RECORD_BYTES >> 20} MiB in {{place}}", "Remove that record")
        name = tag[1] if tag else name
        record.setdefault(name, []).append(line[tag.end() :].strip() if tag else f" {line.strip()}")
    if "TY" in record:
        raise cut_short()
    if record:
        yield record


def _row(record: Record) -> dict[str, str]:
    row = {}
    for field, tags in TAGS.items():
        values = ("\n".join(record[tag]).replace("\n ", " ").strip() for tag in tags if tag in record)
        row[field] = next(filter(None, values), "")
    abstract = _NOT_PROSE.sub("\n", row["abstract"]).strip()
    year = "".join(_YEAR.findall(row["year"])[:1])
    row = {field: value.replace("\n", "; ") for field, value in row.items()}
    return row | {"text": f"{row['title']}\n\n{abstract}".strip(), "abstract": abstract, "year": year, "date": year}


def _blocks(rows: Iterable[dict[str, str]]) -> Iterator[Block]:
    gathered, size = [], 0
    for row in rows:
        gathered.append(row)
        if (size := size + len(repr(row))) >= BLOCK_BYTES:
            yield of_objects(gathered)
            gathered, size = [], 0
    if gathered:
        yield of_objects(gathered)
