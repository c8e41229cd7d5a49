"""The condition of --where: one SQL expression, which can read nothing but the fields of a page."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pipeline.errors import UserError
from pipeline.readers.fields import plain
from pipeline.slices import dates, numbers
from pipeline.store.database import literal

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
_ABOUT_TIME = re.compile(r"\d:\d\d|hour|minute|second|epoch|timestamp|%[HIM]", re.IGNORECASE)
_EXAMPLE = "\"rating <= 2 AND date >= '2013-01-01'\""


@dataclass(frozen=True)
class Condition:
    sql: str
    """With `f0` for the first of `fields`, and so on."""
    fields: tuple[str, ...]
    needs_time: bool
    """If not, dates are compared by their day, so that `date <= '2013-12-31'` holds all of that day."""
    compared_by_size: tuple[tuple[str, str], ...] = ()
    """Each field that is compared by size with a quoted date or number, and that value. The field must not be text."""


@contextmanager
def confined() -> Iterator[Any]:
    """Give a DuckDB that can reach no file and load no extension."""
    import duckdb

    settings: dict[str, Any] = {"enable_external_access": False, "autoload_known_extensions": False, "threads": 1}
    with duckdb.connect(config=settings | {"memory_limit": "500MB", "temp_directory": ""}) as connection:
        connection.execute("SET lock_configuration = true")
        yield connection


def parse(text: str) -> Condition:
    """Raise `UserError` for anything but one expression on fields."""
    if len(text) > LONGEST or "\0" in text:
        raise UserError(f"--where takes up to {LONGEST:,} characters of SQL.")
    with confined() as connection:
        try:
            query, empty = (_syntax_tree(connection, f"SELECT {words}") for words in (text, "1"))
        except RecursionError:
            raise UserError("--where is nested too deeply. Use IN for a long list of values.") from None
        if query["error"]:
            raise UserError(
                f"--where is no SQL condition ({query['error_message']}). Text and dates go in single quotes, as in "
                f"{_EXAMPLE}, and a field with a space, or called `group` or `order`, in double quotes."
            )
        select = query["statements"][0]["node"] if len(query["statements"]) == 1 else {}
        expressions = select.get("select_list", [])
        bare = empty["statements"][0]["node"] | {"select_list": expressions}
        if select != bare or len(expressions) != 1 or expressions[0]["alias"]:
            raise UserError(f"--where takes one condition, such as {_EXAMPLE}. Join several with AND or OR.")
        fields: dict[str, str] = {}
        compared_by_size = [each for node in _nodes(expressions) for each in _comparisons_by_size(node)]
        for node in _nodes(expressions):
            _check(node)
            if node["class"] == "COLUMN_REF":
                node["column_names"] = [fields.setdefault(plain(".".join(node["column_names"])), f"f{len(fields)}")]
        [(sql,)] = connection.execute(f"SELECT json_deserialize_sql({literal(json.dumps(query))})").fetchall()
    sql = sql.removeprefix("SELECT ")
    return Condition(sql, tuple(fields), _ABOUT_TIME.search(sql) is not None, tuple(compared_by_size))


def _syntax_tree(connection: Any, sql: str) -> dict[str, Any]:
    [(tree,)] = connection.execute(f"SELECT json_serialize_sql({literal(sql)})").fetchall()
    return dict(json.loads(tree))


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            if "class" in value:
                yield value
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)


def _comparisons_by_size(node: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the field of a comparison by size with each quoted date or number, and write the dates as DuckDB does."""
    sides = [node[side] for side in ("left", "right", "input", "lower", "upper") if side in node]
    names = [plain(".".join(side["column_names"])) for side in sides if side["class"] == "COLUMN_REF"]
    by_size = re.search("THAN|BETWEEN", node["type"]) is not None
    for constant in (side["literal"] for side in sides if side["class"] == "CONSTANT"):
        if names and (by_size or names == ["date"]) and constant["kind"] == "STRING":
            text = constant["text"]
            days = set(filter(None, dates.readings(text)))
            if len(days) > 1:
                raise UserError(f"--where has the date {text!r}, which is ambiguous. Write a date as '2020-04-03'.")
            for day in days:
                constant["text"] = str(day if ":" in text else day.date())
            if by_size and (days or numbers.readings(text) != (None, None)):
                yield names[0], text


def _check(node: dict[str, Any]) -> None:
    if node["class"] not in KINDS:
        raise UserError(f"--where can read only the fields of a page, so it cannot hold a {node['class'].lower()}.")
    if node["class"] == "FUNCTION":
        name = ".".join(part for part in (node["catalog"], node["schema"], node["function_name"]) if part)
        if name.lower().removeprefix("main.") not in FUNCTIONS:
            raise UserError(
                f"--where can read only the fields of a page, and has no function {name}. "
                "It has those on numbers, text and dates, such as round, lower, contains, regexp_matches and year."
            )
