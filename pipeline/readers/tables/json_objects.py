"""The rows of a file that is one JSON object: a list inside it, as an API gives, or the columns that pandas writes."""

from collections.abc import Iterator
from typing import Any

from pipeline.readers.fields import lookup, of_objects, plain, text_fields

DEEPEST = 4

Row = dict[str, Any]


def rows_in(document: Row, text_field: str) -> tuple[list[Row], str]:
    """Return the rows, and the path that leads to them. If it holds none, the object is a row itself."""
    names = text_fields(text_field)
    holding = [
        (rows, path)
        for rows, path in _lists(document, "", DEEPEST)
        if all(lookup(of_objects(rows, path), name) is not None for name in names)
    ]
    by_path = [(rows, path) for rows, path in holding if all(plain(name).startswith(plain(path)) for name in names)]
    if by_path:
        return by_path[0]
    if (own := lookup(of_objects([document]), names[0])) is not None:
        return (isinstance(own[0], list | dict) and _from_columns(document)) or [document], ""
    return holding[0] if len(holding) == 1 else ([document], "")


def _lists(value: Row, path: str, depth: int) -> Iterator[tuple[list[Row], str]]:
    for key, inner in value.items():
        if isinstance(inner, dict) and depth:
            yield from _lists(inner, f"{path}{key}.", depth - 1)
        elif isinstance(inner, list) and inner and all(isinstance(item, dict) for item in inner):
            yield inner, f"{path}{key}."
    if isinstance(names := value.get("columns"), list) and isinstance(table := value.get("data"), list):
        yield [dict(zip(map(str, names), row, strict=False)) for row in table if isinstance(row, list)], path


def _from_columns(document: Row) -> list[Row]:
    """The rows, if every field is a column: a list, or an object that is keyed by the row's number."""
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in document.values()]
    if not all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        return []
    if len(columns) == 1 and not all(str(key).isdigit() for key in columns[0]):
        return []
    return [dict(zip(document, (column[key] for column in columns), strict=True)) for key in columns[0]]
