"""Find a page's text, address, id and date among the fields of a row, for JSON, CSV and Parquet alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pipeline.readers.charsets import utf8, valid_utf8
from pipeline.readers.reading import Damage, Document, NotPages, Reading

TEXT_FIELD = "text"
URL_FIELDS = ("url", "metadata.warc_url", "metadata.url", "meta.url", "warc_headers.warc-target-uri")
"""Where C4 and FineWeb, Dolma, RedPajama and OSCAR keep the address."""
PATIENCE = 1000
"""How many rows may lack a field before it is taken to be misnamed."""

_ABSENT: Any = object()


class _NoText(NotPages):
    """Data of another kind, such as package.json."""

    reason = "no field of text (see --text-field)"


def no_such_field(wanted: str, flag: str, found: Iterable[str]) -> Damage:
    listed = ", ".join(repr(name[:40]) for name in list(found)[:20]) or "empty rows"
    fault = _NoText if flag == "--text-field" else Damage
    return fault(f"has no field {wanted!r}, only {listed}", f"Name the right one with {flag}")


def plain(name: str) -> str:
    """A field's name without the case and the spaces that people vary."""
    return name.strip().casefold()


def wanted_fields(reading: Reading) -> tuple[str, tuple[str, ...], str, str]:
    """The field of the text, those that may hold the address, best first, and those of the id and the date."""
    url_fields = (reading.url_field,) if reading.url_field else URL_FIELDS
    return reading.text_field or TEXT_FIELD, url_fields, reading.id_field or "id", reading.date_field or "date"


def required_fields(reading: Reading) -> dict[str, str]:
    """The field that each flag names, if a file must have it."""
    named = {"--url-field": reading.url_field, "--id-field": reading.id_field, "--date-field": reading.date_field}
    return {"--text-field": reading.text_field or TEXT_FIELD} | {flag: name for flag, name in named.items() if name}


def documents(rows: Iterable[Mapping[str, Any]], reading: Reading) -> Iterator[Document]:
    """Make a page of each row. Some rows may lack a field, but not all."""
    text_field, url_fields, id_field, date_field = wanted_fields(reading)
    unseen = required_fields(reading)
    row = None
    before = reading.tally.totals["pages_read"]
    for count, row in enumerate(rows, 1):
        if unseen:
            unseen = {flag: name for flag, name in unseen.items() if _value(row, name) is _ABSENT}
            if count == PATIENCE and unseen:
                break
        yield Document(
            _address(row, url_fields),
            _text(_value(row, text_field), text_field),
            id=_short(_value(row, id_field)),
            place=f", row {reading.tally.totals['pages_read'] - before + 1}",
            date=_short(_value(row, date_field)),
            crawled=None,
        )
    if row is not None and unseen:
        flag, name = next(iter(unseen.items()))
        raise no_such_field(name, flag, row)


def _value(row: Any, name: str) -> Any:
    """Look a field up. "a.b" is a field of that name, or else the field b of the field a."""
    if not isinstance(row, dict):
        return _ABSENT
    if name in row:
        return row[name]
    wanted = plain(name)
    for key, value in row.items():
        if plain(key) == wanted:
            return value
    outer, dot, inner = name.partition(".")
    return _value(_value(row, outer), inner) if dot else _ABSENT


def _text(value: Any, name: str) -> bytes:
    if isinstance(value, str):
        return utf8(value)
    if isinstance(value, bytes):
        return valid_utf8(value)
    if isinstance(value, list | dict):
        raise Damage(f"has a list or an object as {name!r} in {{place}}", "Name a field of text with --text-field")
    return b"" if value is None or value is _ABSENT or value != value else utf8(str(value))  # NaN is pandas's null.


def _short(value: Any) -> str:
    """An id or a date as text. A whole number that pandas has made a float is still whole."""
    if value is None or value is _ABSENT or value != value or isinstance(value, list | dict):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _address(row: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    for name in names:
        if isinstance(url := _value(row, name), str) and (url := utf8(url.strip()).decode()):
            return url
    return None
