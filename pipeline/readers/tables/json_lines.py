"""JSON Lines, and the JSON documents that people have instead: a list of objects, or objects spread over lines."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from pipeline.readers.content import Content
from pipeline.readers.context import OVERSIZE, RECORD_BYTES, Damage, ReadContext, Rows
from pipeline.readers.fields import BLOCK_BYTES, BLOCK_ROWS, Block, of_objects
from pipeline.readers.streams import cut_short
from pipeline.readers.tables import json_objects
from pipeline.readers.tables.rows import as_rows

_DOCUMENT = re.compile(r'\s*(\[\s*\{|\{[ \t]*[\r\n]|\{.*[\[{,]\r?\n[ \t]+["{])')
_NAMED_AS_LINES = re.compile(r"\.(jsonl|ndjson)(\.\w+)?$", re.IGNORECASE)
_SPACE = re.compile(r"\s*")
_MEND = "Mend that line or download the file again"
_DECODER = json.JSONDecoder(strict=False)  # A bare tab in a string has only one meaning.
_STRICT_DECODER = msgspec.json.Decoder(dict)


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    context.unit = "line"
    as_lines = _lines(content, context, may_be_document=not _NAMED_AS_LINES.search(content.name))
    yield from as_rows(_document(content, context) if _DOCUMENT.match(content.start) else as_lines, context)


def _lines(content: Content, context: ReadContext, may_be_document: bool) -> Iterator[Block]:
    """`may_be_document` says whether a file of a single line is searched for the rows inside it."""
    rows: list[dict[str, Any]] = []
    numbers: list[int] = []
    started: list[bytes] = []  # The pieces of a line that has not ended yet.
    size = started_size = 0  # In characters.
    context.number = 1
    for piece, characters in content.utf8_pieces():
        is_full = size > BLOCK_BYTES or len(rows) >= BLOCK_ROWS or started_size >= RECORD_BYTES
        if rows and is_full and (started or piece.strip()):  # A document may end in blank lines.
            yield of_objects(rows)._replace(rows=numbers)
            rows, numbers, size, may_be_document = [], [], 0, False
        lines = io.BytesIO(piece).readlines()
        rest = [lines.pop()] if piece and not piece.endswith(b"\n") else []
        if lines:
            if started_size >= RECORD_BYTES:
                context.drop_page(OVERSIZE)
                started, lines[0] = [], b"\n"
            lines[0] = b"".join([*started, lines[0]])
            rows += _objects(lines, numbers, context)
            started, size, started_size = [], size + started_size + characters, 0
        else:
            started_size += characters
        if started_size < RECORD_BYTES:
            started += rest
    if started_size >= RECORD_BYTES:
        raise _too_large() if may_be_document and not rows else cut_short()
    rows += _objects([b"".join(started)] if started else [], numbers, context)
    if may_be_document and len(rows) == 1:
        yield from _blocks(*json_objects.rows_in(rows[0], context.text_field))
    elif rows:
        yield of_objects(rows)._replace(rows=numbers)


def _objects(lines: list[bytes], numbers: list[int], context: ReadContext) -> list[dict[str, Any]]:
    """Parse and count some lines, and add the line of each row to `numbers`. Blank ones give no row."""
    try:
        rows = list(map(_STRICT_DECODER.decode, lines))
        numbers += range(context.number, context.number + len(lines))
        context.number += len(lines)
    except (msgspec.DecodeError, RecursionError):
        # Python's own decoder is slower, but it takes NaN, bare tabs and half of a surrogate pair.
        rows = []
        for line in map(bytes.decode, lines):
            if not line.isspace():
                rows.append(_object(line))
                numbers.append(context.number)
            context.number += 1
    return rows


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
