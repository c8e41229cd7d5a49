"""JSON Lines, and the JSON documents that people have instead: a list of objects, or objects spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from pipeline.readers.content import Content
from pipeline.readers.context import OVERSIZE, RECORD_BYTES, Damage, ReadContext, Rows
from pipeline.readers.fields import BLOCK_BYTES, BLOCK_ROWS, Block, of_objects
from pipeline.readers.tables import json_objects
from pipeline.readers.tables.rows import as_rows
from pipeline.readers.unpacking.streams import cut_short

_DOCUMENT = re.compile(r'\s*(\[\s*\{|\{[ \t]*[\r\n]|\{.*[\[{,]\r?\n[ \t]+["{])')
_NAMED_AS_LINES = re.compile(r"\.(jsonl|ndjson)(\.\w+)?$", re.IGNORECASE)
_SPACE = re.compile(r"\s*")
_MEND = "Mend that line or download the file again"
_DECODER = json.JSONDecoder(strict=False)  # A bare tab in a string has only one meaning.


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    context.unit = "line"
    as_lines = _lines(content, context, may_be_document=not _NAMED_AS_LINES.search(content.name))
    yield from as_rows(_document(content, context) if _DOCUMENT.match(content.start) else as_lines, context)


def _lines(content: Content, context: ReadContext, may_be_document: bool) -> Iterator[Block]:
    rows: list[dict[str, Any]] = []
    size = context.number = 1
    with content.text() as text:
        while line := text.readline(RECORD_BYTES):
            if size > BLOCK_BYTES or len(rows) == BLOCK_ROWS or (rows and len(line) == RECORD_BYTES):
                yield of_objects(rows)
                rows, size, may_be_document = [], 0, False
            if len(line) == RECORD_BYTES and not line.endswith("\n"):
                _skip_line(text, is_all=may_be_document)
                context.drop_page(OVERSIZE)
            elif not line.isspace():
                rows.append(_object(line))
                size += len(line)
            context.number += 1
    if may_be_document and len(rows) == 1:
        yield from _blocks(*json_objects.rows_in(rows[0], context.text_field))
    elif rows:
        yield of_objects(rows)


def _object(line: str) -> dict[str, Any]:
    line_alone = line.strip("\ufeff \t\n")  # Joined files keep their byte order marks.
    try:
        value, end = _DECODER.raw_decode(line_alone)
        if end < len(line_alone):
            raise ValueError("Extra data")
    except (ValueError, RecursionError) as error:
        raise (_not_json(error) if line.endswith("\n") else cut_short()) from None
    if not isinstance(value, dict):
        raise _not_an_object()
    return value


def _skip_line(text: IO[str], is_all: bool) -> None:
    while not (rest := text.readline(BLOCK_BYTES)).endswith("\n"):
        if not rest:
            raise _too_large() if is_all else cut_short()


def _document(content: Content, context: ReadContext) -> Iterator[Block]:
    with content.text() as text:
        whole = text.read(RECORD_BYTES)
    if len(whole) == RECORD_BYTES:
        raise _too_large()
    values, position = [], 0
    while (space := _SPACE.match(whole, position)) and space.end() < len(whole):
        try:
            value, position = _DECODER.raw_decode(whole, space.end())
        except (ValueError, RecursionError) as error:
            context.number = getattr(error, "lineno", 0)
            raise _not_json(error) from None
        values.append(value)
    if len(values) == 1 and isinstance(values[0], dict):
        yield from _blocks(*json_objects.rows_in(values[0], context.text_field))
        return
    rows = [item for value in values for item in (value if isinstance(value, list) else [value])]
    for context.number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            context.unit = "item"
            raise _not_an_object()
    yield from _blocks(rows, "")


def _blocks(rows: list[dict[str, Any]], path: str) -> Iterator[Block]:
    return (of_objects(rows[first : first + BLOCK_ROWS], path) for first in range(0, len(rows), BLOCK_ROWS))


def _not_json(error: Exception) -> Damage:
    return Damage(f"is not valid JSON in {{place}} ({getattr(error, 'msg', error)})", _MEND)


def _not_an_object() -> Damage:
    return Damage("has something other than a JSON object in {place}", _MEND)


def _too_large() -> Damage:
    cause = f"is one JSON document of over {RECORD_BYTES >> 20} MiB"
    return Damage(cause, "Turn it into JSON Lines, as `jq -c '.[]'` does")
