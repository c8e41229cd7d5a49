"""JSON Lines, and the JSON documents that people have instead: a list of objects, or objects spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from pipeline.readers import fields
from pipeline.readers.content import Content
from pipeline.readers.reading import OVERSIZE, RECORD_BYTES, Damage, Document, Reading
from pipeline.readers.streams import cut_short

_DOCUMENT = re.compile(r"\s*(\[\s*\{|\{[ \t]*[\r\n])")
_SPACE = re.compile(r"\s*")
_MEND = "Mend that line or download the file again"
_DECODER = json.JSONDecoder(strict=False)  # A bare tab in a string has only one meaning.


def read(content: Content, reading: Reading) -> Iterator[Document]:
    with content.text() as text:
        yield from fields.documents(rows(text, content.start, reading), reading)


def rows(text: IO[str], start: str, reading: Reading) -> Iterator[dict[str, Any]]:
    reading.unit = "line"
    for value in _document(text, reading) if _DOCUMENT.match(start) else _lines(text, reading):
        if not isinstance(value, dict):
            raise Damage("has something other than a JSON object in {place}", _MEND)
        yield value


def _lines(text: IO[str], reading: Reading) -> Iterator[Any]:
    reading.number = 1
    while line := text.readline(RECORD_BYTES):
        if len(line) == RECORD_BYTES and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(1 << 20)
            if not line:
                raise cut_short()
            reading.drop_page(OVERSIZE)
        elif not line.isspace():
            try:
                yield _DECODER.decode(line.removeprefix("\ufeff"))  # Joined files keep their byte order marks.
            except (ValueError, RecursionError) as error:
                raise (_not_json(error) if line.endswith("\n") else cut_short()) from None
        reading.number += 1


def _document(text: IO[str], reading: Reading) -> Iterator[Any]:
    whole = text.read(RECORD_BYTES)
    if len(whole) == RECORD_BYTES:
        raise Damage(
            f"is one JSON document of over {RECORD_BYTES >> 20} MiB",
            "Turn it into JSON Lines, as `jq -c '.[]'` does",
        )
    position = 0
    while (space := _SPACE.match(whole, position)) and space.end() < len(whole):
        try:
            value, position = _DECODER.raw_decode(whole, space.end())
        except (ValueError, RecursionError) as error:
            reading.unit, reading.number = "line", getattr(error, "lineno", 0)
            raise _not_json(error) from None
        for item in value if isinstance(value, list) else [value]:
            reading.unit, reading.number = "item", reading.number + 1
            yield item


def _not_json(error: Exception) -> Damage:
    return Damage(f"is not valid JSON in {{place}} ({getattr(error, 'msg', error)})", _MEND)
