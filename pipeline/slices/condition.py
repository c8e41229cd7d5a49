"""The condition of --where: one SQL expression, which can read nothing but the fields of a page."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from pipeline.errors import UserError
from pipeline.readers.fields import plain
from pipeline.store.database import literal, opened

LONGEST = 100_000
_KINDS = "BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION CONSTANT FUNCTION OPERATOR TYPE"
_FUNCTIONS = """
    + - * / // % || ~~ !~~ ~~* !~~* ~~~ ^@ like_escape not_like_escape ilike_escape not_ilike_escape
    abs ceil floor round trunc sign sqrt ln log pow power greatest least nullif if ifnull hash
    lower upper trim ltrim rtrim length len strlen left right substr substring position strpos instr strip_accents
    contains starts_with ends_with prefix suffix split_part string_split list_contains list_value
    regexp_matches regexp_full_match regexp_extract
    year quarter month week day dayofweek dayofmonth dayofyear isodow weekday dayname monthname hour minute second
    date date_part date_trunc date_diff datediff make_date strftime strptime try_strptime epoch to_timestamp
    to_years to_months to_weeks to_days to_hours to_minutes
"""
KINDS, FUNCTIONS = frozenset(_KINDS.split()), frozenset(_FUNCTIONS.split())
"""Only what is listed may be used, since DuckDB also has functions that read files, settings and the clock."""
_EXAMPLE = "\"rating <= 2 AND date >= '2013-01-01'\""

Node = dict[str, Any]
"""An expression in DuckDB's syntax tree."""


@dataclass(frozen=True)
class Condition:
    sql: str
    """With `f0` for the first of `fields`, and so on."""
    fields: tuple[str, ...]


@contextmanager
def confined() -> Iterator[Any]:
    """Give a DuckDB that can reach no file and load no extension."""
    import duckdb

    limits = {"enable_external_access": False, "threads": 1, "memory_limit": "500MB", "temp_directory": ""}
    with opened(limits) as connection:
        connection.execute("SET lock_configuration = true")
        try:
            yield connection
        except (RecursionError, duckdb.SerializationException):
            raise UserError("--where is nested too deeply. Use IN for a long list of values.") from None


def parse(text: str) -> Condition:
    """Raise `UserError` for anything but one expression on fields."""
    if len(text) > LONGEST or "\0" in text:
        raise UserError(f"--where takes up to {LONGEST:,} characters of SQL.")
    with confined() as connection:
        tree = expression(connection, text)
        fields: dict[str, str] = {}
        for node in nodes(tree):
            _check(node)
            if node["class"] == "COLUMN_REF":
                node["column_names"] = [fields.setdefault(plain(".".join(node["column_names"])), f"f{len(fields)}")]
        return Condition(sql_of(connection, tree), tuple(fields))


def expression(connection: Any, text: str) -> Node:
    """Return the syntax tree of one expression."""
    query = _query(connection, text)
    if query["error"]:
        raise UserError(
            f"--where is no SQL condition ({query['error_message']}). Text and dates go in single quotes, as in "
            f"{_EXAMPLE}, and a field with a space, or called `group` or `order`, in double quotes."
        )
    select = query["statements"][0]["node"] if len(query["statements"]) == 1 else {}
    expressions = select.get("select_list", [])
    if len(expressions) != 1 or expressions[0]["alias"] or select != _selecting(expressions[0]):
        raise UserError(f"--where takes one condition, such as {_EXAMPLE}. Join several with AND or OR.")
    return expressions[0]


def sql_of(connection: Any, node: Node) -> str:
    query = json.dumps({"error": False, "statements": [{"node": _selecting(node)}]})
    [(sql,)] = connection.execute(f"SELECT json_deserialize_sql({literal(query)})").fetchall()
    return sql.removeprefix("SELECT ")


def _query(connection: Any, selected: str) -> dict[str, Any]:
    [(tree,)] = connection.execute(f"SELECT json_serialize_sql({literal(f'SELECT {selected}')})").fetchall()
    return json.loads(tree)


def _selecting(node: Node) -> dict[str, Any]:
    return _bare_select() | {"select_list": [node]}


@cache
def _bare_select() -> dict[str, Any]:
    with confined() as connection:
        return _query(connection, "1")["statements"][0]["node"]


def operands(node: Node) -> list[Node]:
    """Return the expressions directly within another."""
    return [each for part in node.values() for each in _outermost(part)]


def _outermost(part: Any) -> list[Node]:
    if isinstance(part, dict):
        return [part] if "class" in part else operands(part)
    return [each for entry in part for each in _outermost(entry)] if isinstance(part, list) else []


def with_operands(node: Node, new: Iterable[Node]) -> Node:
    """Return a copy of a node with others in the place of its `operands`."""
    new = iter(new)

    def replaced(part: Any) -> Any:
        if isinstance(part, dict):
            return next(new) if "class" in part else with_operands(part, new)
        return list(map(replaced, part)) if isinstance(part, list) else part

    return {name: replaced(part) for name, part in node.items()}


def nodes(tree: Node) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(operands(node))


def _check(node: Node) -> None:
    if node["class"] not in KINDS:
        raise UserError(f"--where can read only the fields of a page, so it cannot hold a {node['class'].lower()}.")
    if node["class"] == "FUNCTION":
        name = ".".join(part for part in (node["catalog"], node["schema"], node["function_name"]) if part)
        if name.lower().removeprefix("main.") not in FUNCTIONS:
            raise UserError(
                f"--where can read only the fields of a page, and has no function {name}. "
                "It has those on numbers, text and dates, such as round, lower, contains, regexp_matches and year."
            )
