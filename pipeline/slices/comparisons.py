"""Fit a condition to the types of a segment's fields, one comparison at a time.

A field has up to three forms: its value, its text as it was written, and, for a date, its day. Each comparison gets
the form that suits what the field is compared with.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa

from pipeline.errors import UserError
from pipeline.slices import dates, numbers
from pipeline.slices.condition import Node, expression, nodes, operands, sql_of, with_operands
from pipeline.slices.field_types import BOOLEANS, DATE_ORDERS, Readings, Typed
from pipeline.store.database import literal

WRITTEN = "written_"
"""Starts the name of the column that has a field's text."""
_ON_TEXT = """
    || ~~ !~~ ~~* !~~* ~~~ ^@ like_escape not_like_escape ilike_escape not_ilike_escape lower upper trim ltrim rtrim
    length len strlen position strpos instr strip_accents contains starts_with ends_with prefix suffix string_split
    regexp_matches regexp_full_match strptime try_strptime
"""
ON_TEXT = frozenset(_ON_TEXT.split())
ON_TEXT_AND_NUMBERS = {"left", "right", "substr", "substring", "split_part", "regexp_extract"}
"""Only their first argument is sure to be text."""
CHOOSING = {"operator_coalesce", "ifnull", "nullif"}
READING_A_DATE = {"hour", "minute", "second", "epoch", "strftime", "date_part", "date_trunc", "date_diff", "datediff"}
MAKING_A_TIME = {"to_timestamp", "to_hours", "to_minutes"}
EQUALITIES = {"COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_DISTINCT_FROM", "COMPARE_NOT_DISTINCT_FROM"}
LISTS = {"COMPARE_IN": "CONJUNCTION_OR", "COMPARE_NOT_IN": "CONJUNCTION_AND"}
"""The operators that take a list, each with the one that joins two of them."""
TIME_TYPES, TEXT_TYPES = ("TIME", "DATETIME"), ("VARCHAR", "TEXT", "STRING", "CHAR", "BPCHAR")
NOON = "TIMESTAMP '2001-02-03 12:00'"
"""DuckDB is asked what a unit, a format or an interval does to this moment, to learn whether that names a time."""
DAY, TIME = "day", "time"
"""Besides `year`, `month` and WRITTEN, the forms that a field can take."""


class Fitting:
    """Rewrites DuckDB's syntax tree of a condition. `connection` has the segment's fields as the table `pages`."""

    def __init__(self, connection: Any, fields: Mapping[str, Typed], date_order: str, label: str) -> None:
        self._connection, self._date_order, self._label = connection, date_order, label
        self._fields = {f"f{number}": pair for number, pair in enumerate(fields.items())}

    def sql(self, condition: str) -> str:
        return sql_of(self._connection, self._fitted(self._parsed(condition), DAY))

    def _parsed(self, sql: str) -> Node:
        return expression(self._connection, sql)

    def _fitted(self, node: Node, form: str) -> Node:
        """Return a copy of a node whose fields take a form, unless something within it needs another."""
        name = _name(node)
        if node["class"] == "COLUMN_REF":
            return self._field(node, form)
        if node["class"] == "COMPARISON":
            one, other = ("right", "left") if node["left"]["class"] == "CONSTANT" else ("left", "right")
            [(side, [value])] = self._compared(node[one], [node[other]], by_size=node["type"] not in EQUALITIES)
            return node | {one: side, other: value}
        if node["class"] == "BETWEEN":
            bounds = {"GREATERTHAN": node["lower"], "LESSTHAN": node["upper"]}
            halves = [
                _node("COMPARISON", f"COMPARE_{than}OREQUALTO", left=node["input"], right=bound)
                for than, bound in bounds.items()
            ]
            return self._fitted(_node("CONJUNCTION", "CONJUNCTION_AND", children=halves), form)
        if node["type"] in LISTS:
            side, *values = node["children"]
            lists = [node | {"children": [one, *some]} for one, some in self._compared(side, values, by_size=False)]
            return _node("CONJUNCTION", LISTS[node["type"]], children=lists) if lists[1:] else lists[0]
        within = operands(node)
        if name in ("contains", "list_contains") and len(within) == 2 and _name(within[0]) == "list_value":
            return self._fitted(_node("OPERATOR", "COMPARE_IN", children=[within[1], *operands(within[0])]), form)
        return with_operands(node, self._fitted_operands(node, within, form))

    def _fitted_operands(self, node: Node, within: list[Node], form: str) -> list[Node]:
        name, cast = _name(node), _cast_to(node)
        if name in ON_TEXT or cast.startswith(TEXT_TYPES) or node["class"] == "COLLATE":
            form = WRITTEN
        elif name in ON_TEXT_AND_NUMBERS:
            return [self._fitted(each, DAY if place else WRITTEN) for place, each in enumerate(within)]
        elif name in READING_A_DATE or cast.startswith(TIME_TYPES):
            form = TIME
        elif form == WRITTEN and not _has_text(node):
            form = DAY
        fitted = [self._fitted(each, form) for each in within]
        # A zone that is given to TIMESTAMPTZ is meant, and would be lost.
        takes_dates = cast in ("DATE", "DATETIME", "TIMESTAMP") or any(map(self._is_date_field, within))
        if form == WRITTEN or not takes_dates:
            return fitted
        moments = (self._moment(_quoted(each), dates.readings) for each in within)
        return [
            self._as_date(moment, dates.unit(_quoted(each), moment)) if moment else own
            for each, own, moment in zip(within, fitted, moments, strict=True)
        ]

    def _field(self, node: Node, form: str) -> Node:
        [column] = node["column_names"]
        if form == WRITTEN:
            return node | {"column_names": [WRITTEN + column]}
        if form == TIME or not self._is_date_field(node):
            return node
        return self._parsed(f"date_trunc('{form}', {column})::DATE")

    def _is_date_field(self, node: Node) -> bool:
        return node["class"] == "COLUMN_REF" and pa.types.is_timestamp(self._of(node)[1].values.type)

    def _of(self, field: Node) -> tuple[str, Typed]:
        return self._fields[field["column_names"][0]]

    def _compared(self, side: Node, values: list[Node], by_size: bool) -> list[tuple[Node, list[Node]]]:
        """Return each form that one side of a comparison takes, with the values that it is compared with in it."""
        kind = self._type(side) if any(value["class"] == "CONSTANT" for value in values) else ""
        forms: dict[str, list[Node]] = {}
        for value in values:
            if value["class"] == "CONSTANT":
                form, fitted = self._constant(side, kind, value, by_size)
            else:
                form = TIME if self._names_a_time(side) or self._names_a_time(value) else DAY
                fitted = self._fitted(value, form)
            forms.setdefault(form, []).append(fitted)
        return [(self._fitted(side, form), own) for form, own in forms.items()]

    def _constant(self, side: Node, kind: str, value: Node, by_size: bool) -> tuple[str, Node]:
        """Return the form of a side whose SQL type is `kind`, and a constant as it is to be compared with that."""
        text, usual = _quoted(value), TIME if self._names_a_time(side) else DAY
        field = self._of(side) if side["class"] == "COLUMN_REF" else None
        if kind.startswith(("DATE", "TIMESTAMP")):
            is_the_date = field is not None and field[0] == "date"
            written = value["literal"]["text"] if is_the_date else text
            if moment := self._moment(written, dates.any_readings if is_the_date else dates.readings):
                unit = dates.unit(written, moment)
                return TIME if usual == TIME else unit, self._as_date(moment, unit)
            # A text with digits is a faulty date, which DuckDB refuses.
            is_a_word = _is_quoted(value) and not any(map(str.isdigit, text))
            return WRITTEN if is_a_word and not by_size and _has_text(side) else usual, value
        if not _is_quoted(value) or (kind == "BOOLEAN" and text.casefold() in BOOLEANS):
            return usual, value
        if not by_size and _has_text(side):
            return WRITTEN, value
        number = next((each for each in numbers.readings(text) if each is not None), None)
        if kind != "VARCHAR":
            return usual, value if number is None else self._parsed(repr(number))
        # Codes such as 02134 do have the order of their digits.
        if field and not field[1].odd.isdigit() and (number is not None or any(dates.readings(text))):
            raise UserError(
                f"--where compares {field[0]!r} with {text!r}, but in {self._label} it has text such as "
                f"{field[1].odd[:40]!r}. To take such values as missing, name a field of dates with --date-field and "
                "ask for `date`, or use TRY_CAST(field AS DOUBLE)."
            )
        return usual, value

    def _type(self, node: Node) -> str:
        sql = sql_of(self._connection, self._fitted(node, DAY))
        return self._connection.execute(f"DESCRIBE SELECT {sql} FROM pages").fetchall()[0][1]

    def _moment(self, text: str, readings: Readings) -> datetime | None:
        month_first, day_first = readings(text)
        if not (month_first and day_first and month_first != day_first):
            return month_first or day_first
        if self._date_order not in DATE_ORDERS:
            raise UserError(f"--where has the date {text!r}, which is ambiguous. Write a date as '2020-04-03'.")
        return day_first if self._date_order == "dmy" else month_first

    def _as_date(self, moment: datetime, unit: str) -> Node:
        return self._parsed(f"TIMESTAMP '{moment}'" if unit == TIME else f"DATE '{moment.date()}'")

    def _names_a_time(self, side: Node) -> bool:
        return any(map(self._is_a_time, nodes(side)))

    def _is_a_time(self, node: Node) -> bool:
        name, cast, texts = _name(node), _cast_to(node), list(filter(None, map(_quoted, operands(node))))
        if name in MAKING_A_TIME or cast.startswith(TIME_TYPES):
            return True
        if texts and cast == "INTERVAL":
            return self._holds(f"({NOON} + {literal(texts[0])}::INTERVAL)::TIME != {NOON}::TIME")
        if texts and name == "date_trunc":
            return self._holds(f"hour(date_trunc({literal(texts[0])}, {NOON})) > 0")
        if texts and name in ("strptime", "try_strptime"):
            return self._holds(f"hour(strptime(strftime({NOON}, {literal(texts[-1])}), {literal(texts[-1])})) > 0")
        return name not in ON_TEXT and any(":" in text and any(dates.readings(text)) for text in texts)

    def _holds(self, sql: str) -> bool:
        return self._connection.execute(f"SELECT {sql}").fetchall()[0][0]


def _node(kind: str, operator: str, **parts: Any) -> Node:
    return {"class": kind, "type": operator, "alias": "", **parts}


def _name(node: Node) -> str:
    """Return the name of a function or an operator."""
    return node["function_name" if node["class"] == "FUNCTION" else "type"].lower()


def _cast_to(node: Node) -> str:
    return node["type_expr"]["type_name"].upper() if node["class"] == "CAST" else ""


def _is_quoted(node: Node) -> bool:
    return node["class"] == "CONSTANT" and node["literal"]["kind"] == "STRING"


def _quoted(node: Node) -> str:
    return node["literal"]["text"] if _is_quoted(node) else ""


def _has_text(node: Node) -> bool:
    """Say whether a node is a field, or picks among fields and quoted values."""
    if _name(node) in CHOOSING:
        return all(_is_quoted(each) or _has_text(each) for each in operands(node))
    return node["class"] == "COLUMN_REF"
