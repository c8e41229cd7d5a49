"""Declare an option once, as a field of a frozen dataclass. Its flag, help, keyword and place in keys follow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from pipeline.errors import UserError

Options = TypeVar("Options")


@dataclass(frozen=True)
class Flag:
    """One option, as users give it."""

    default: Any
    help: str
    choices: tuple[str, ...] = ()
    least: int = 1
    is_list: bool = False
    """Entries with commas between them, or a file of them. The dataclass holds the entries."""
    is_address: bool = False
    """It may hold passwords or signed links, which are never shown."""
    changes_results: bool = True
    name: str = ""
    group: str = ""
    """Its heading in the help."""

    def parse(self, value: Any) -> Any:
        """Return a value from the command line or from a program, checked. It reads no file."""
        if value is None or (value == self.default and type(value) is type(self.default)):
            return self.default
        if isinstance(self.default, bool):
            return bool(value)
        if isinstance(self.default, int):
            return whole_number(as_flag(self.name), value, self.least)
        if isinstance(value, list | tuple | set | frozenset):
            entries = sorted(map(str, value)) if isinstance(value, set | frozenset) else map(str, value)
            return _as_list(entries) if self.is_list else ",".join(entries)
        if self.choices and str(value).lower() not in self.choices:
            raise UserError(f"{as_flag(self.name)} takes one of {', '.join(self.choices)}, and got {value!r}.")
        return str(value).lower() if self.choices else str(value)


def flag(default: Any, help: str, **details: Any) -> Any:
    """Declare an option. Its default says whether it takes text, a whole number or nothing."""
    declared = Flag(default, help, **details)
    return field(default=() if declared.is_list else default, repr=not declared.is_address, metadata={Flag: declared})


def choice(*choices: str, help: str, **details: Any) -> Any:
    """Declare an option that takes one of a few words. The first is the default."""
    return flag(choices[0], f"{help}: {', '.join(choices)}", choices=choices, **details)


def listed(help: str) -> Any:
    return flag("", help, is_list=True)


def flags_of(classes: Iterable[Any]) -> dict[str, Flag]:
    """Return the options of some dataclasses by name. A later one can declare an earlier one's option anew."""
    return {
        each.name: replace(each.metadata[Flag], name=each.name, group=getattr(options, "HEADING", "Results"))
        for options in classes
        for each in fields(options)
        if Flag in each.metadata
    }


def filled(options: type[Options], values: Mapping[str, Any]) -> Options:
    """Make a dataclass from the values with its fields' names. This is when a list's file is read."""
    lists = {name for name, declared in flags_of([options]).items() if declared.is_list}
    names = {each.name for each in fields(options)} & values.keys()  # type: ignore[arg-type]
    return options(**{name: _entries(name, values[name]) if name in lists else values[name] for name in names})


def _entries(name: str, value: str) -> tuple[str, ...]:
    if not value:
        return ()
    from pipeline.lists import entries

    return entries(as_flag(name), value)


def whole_number(flag: str, value: object, least: int = 1) -> int:
    digits = str(value).replace(",", "").replace("_", "")
    if not digits.isdecimal() or int(digits) < least:
        raise UserError(f"{flag} takes a whole number from {least} up, and got {value!r}.")
    return int(digits)


def _as_list(entries: Iterable[str]) -> str:
    """Write entries as they would be typed. The last comma keeps a single one from being taken for a file."""
    return "".join('"{}",'.format(entry.replace('"', '""')) for entry in entries)


def as_flag(parameter: str) -> str:
    """Return a parameter's name as users type it."""
    return f"--{parameter.replace('_', '-')}"
