"""The kinds of parameter that our tasks declare."""

from collections.abc import Callable
from typing import Any, TypeVar

import luigi

from pipeline.cli.startup import refuse
from pipeline.errors import UserError, as_flag
from pipeline.sources.addresses import shown_flag


class Whole(luigi.IntParameter):
    """A flag that takes a whole number, and says so if it gets anything else."""

    def __init__(self, least: int = 1, **options: Any) -> None:
        super().__init__(**options)
        self.least = least

    def parse(self, text: str) -> int:
        digits = str(text).replace(",", "").replace("_", "")
        if not digits.isdecimal() or int(digits) < self.least:
            refuse(UserError(f"{_flag(self)} takes a whole number from {self.least} up, and got {text!r}."))
        return int(digits)

    def normalize(self, value: Any) -> Any:
        return value if value is self._default else self.parse(value)


class Choice(luigi.Parameter):
    """A flag that takes one of a few words. The first is the default."""

    def __init__(self, *choices: str, description: str, significant: bool = True) -> None:
        super().__init__(
            default=choices[0], description=f"{description}: {', '.join(choices)}", significant=significant
        )
        self.choices = choices

    def normalize(self, text: Any) -> str:
        if str(text).lower() not in self.choices:
            refuse(UserError(f"{_flag(self)} takes one of {', '.join(self.choices)}, and got {text!r}."))
        return str(text).lower()


def _flag(parameter: luigi.Parameter[Any]) -> str:
    return as_flag(str(parameter._attribute_name))


Item = TypeVar("Item")


class Several(tuple[Item, ...]):
    """A tuple with a short `repr`. Luigi writes out every argument of each task that it makes, in case of an error."""

    def __repr__(self) -> str:
        return f"<{len(self)}>"


class _Held(luigi.Parameter):
    def __init__(self, show: Callable[[Any], str] | None = None, **options: Any) -> None:
        visibility = luigi.parameter.ParameterVisibility
        super().__init__(visibility=visibility.PUBLIC if show else visibility.PRIVATE, **options)
        self.show = show

    def normalize(self, value: Any) -> Any:
        return Several(value) if type(value) is tuple else value

    def serialize(self, value: Any) -> str:
        return self.show(value) if self.show else ""


def held(show: Callable[[Any], str] | None = None, **options: Any) -> Any:
    """Declare an object that one task hands to another. It is never a flag, and `show` is what the UI displays."""
    return _Held(show, **options)


class Addresses(luigi.Parameter):
    """A flag that may hold passwords or signed links. Luigi shows it, in logs and in its UI, without them."""

    def serialize(self, value: str) -> str:
        return shown_flag(value)

    def normalize(self, value: object) -> str:
        """A program may give a path, or a list of them."""
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def results_in(folder: str) -> Any:
    """Declare the --out of a job whose results go in a folder of their own."""
    return luigi.Parameter(default=f"results/{folder}", description="The folder, or s3:// prefix, for the results")
