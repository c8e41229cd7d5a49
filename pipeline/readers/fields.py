"""Look fields up by name, a column at a time, in the rows of JSON, CSV, a workbook, Parquet or Arrow."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from pipeline.readers.context import NAME_IT, Damage, NoText

BLOCK_ROWS = 8192
BLOCK_BYTES = 1 << 20
TEXT_FIELD = "text"

Column = Sequence[Any]


class Block(NamedTuple):
    """Some rows that follow one another."""

    size: int
    names: Collection[str]
    column: Callable[[str], Column]
    """Gives the values under one of the names, with None where a row has none."""
    listed: Collection[str] = ()
    """The fields to tell the user of, if the file has more than were read."""
    path: str = ""
    """What leads to the rows inside a JSON document, such as "posts.". A field's name may start with it."""
    decimal_commas: bool = False
    """Whether the file shows signs of a locale in which "1.234" is over a thousand."""
    rows: Sequence[int] = ()
    """The number of each in its table, for a format in which some rows are passed over."""


def no_such_field(wanted: str, flag: str, found: Iterable[str]) -> Damage:
    listed = ", ".join(repr(name[:40]) for name in list(found)[:20]) or "empty rows"
    fault = NoText if flag == "--text-field" else Damage
    return fault(f"has no field {wanted!r}, only {listed}", f"{NAME_IT} {flag}")


def plain(name: str) -> str:
    """A field's name without the case and the spaces that people vary."""
    return " ".join(name.split()).casefold()


def text_fields(flag: str) -> list[str]:
    """The names in --text-field. The whole of it is tried first, since a heading may hold a comma."""
    return [name.strip() for name in flag.split(",") if name.strip()] or [TEXT_FIELD]


def of_objects(rows: Sequence[dict[str, Any]], path: str = "") -> Block:
    names = dict.fromkeys(chain.from_iterable(rows))
    return Block(len(rows), names, lambda name: list(map(dict.get, rows, repeat(name))), path=path)


def names_in(block: Block) -> Iterator[str]:
    """The fields that a user could name. Nested ones are taken from the first row."""

    def below(name: str, value: Any, depth: int) -> Iterator[str]:
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict) and value and depth:
            for key, inner in value.items():
                yield from below(f"{name}.{key}", inner, depth - 1)
        else:
            yield name

    if block.listed:
        yield from block.listed
    else:
        for name in list(block.names)[:200]:
            yield from below(name, block.column(name)[0], 3)


def lookup(block: Block, name: str) -> Column | None:
    """A field's values, or None if no row has it. "a.b" is a field of that name, or else the field b of the field a."""
    wanted = plain(name)
    if block.path and wanted.startswith(plain(block.path)):
        return lookup(block._replace(path=""), wanted.removeprefix(plain(block.path)))
    keys = sorted((key for key in block.names if plain(key) == wanted), key=lambda key: key != name)
    if keys:
        return first_of(map(block.column, keys))
    outer, dot, inner = name.partition(".")
    values = lookup(block._replace(path=""), outer) if dot else None
    return None if values is None else _inside(values, inner)


def first_of(columns: Iterable[Column]) -> Column:
    """For each row, the first value that it has in any of the columns."""
    found, *others = columns
    for other in others:
        found = [theirs if ours is None or ours == "" else ours for ours, theirs in zip(found, other, strict=True)]
    return found


def _inside(values: Column, name: str) -> Column | None:
    """The field of each value. A list of objects gives the list of their fields."""
    if list not in set(map(type, values)):
        return lookup(of_objects([value if isinstance(value, dict) else {} for value in values]), name)
    lists = [value if isinstance(value, list) else [value] for value in values]
    if (inner := _inside(list(chain.from_iterable(lists)), name)) is None:
        return None
    items = iter(inner)
    return [[next(items) for _ in own] for own in lists]


def as_strings(values: Column, between: str = ", ") -> Sequence[str]:
    """Values as text. A missing one is empty, and the items of a list are joined."""
    return values if set(map(type, values)) == {str} else [_as_string(value, between) for value in values]


def _as_string(value: Any, between: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, dict) or value != value:  # NaN is pandas's null.
        return ""
    if isinstance(value, list):
        return between.join(filter(None, as_strings(value, between)))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    # pandas makes floats of a column of whole numbers that has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
