"""Reword the command's messages for Python callers, with keywords in place of flags."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from pipeline.errors import UserError
from pipeline.jobs import JOBS
from pipeline.jobs.base import job_class

_FLAG = re.compile(r"(?<![\w/-])--([a-z]+(?:-[a-z]+)*)(?: ('[^']*'|\d[\d,]*\b|all\b|none\b|lithops\b|spacy\b))?")


def with_keywords(message: str) -> str:
    """Return a message with `text_field` for --text-field, `top=5` for --top 5, and `lean=True` for --lean."""
    return _FLAG.sub(_as_keyword, message)


@contextmanager
def naming_keywords(scratch: str) -> Iterator[None]:
    """Reword a user's error, and keep the temporary folder out of it."""
    try:
        yield
    except UserError as error:
        message = re.sub(rf"{re.escape(scratch)}/(\w+)(\.parquet)?", r"\1", str(error))
        raise type(error)(with_keywords(message).replace("\nError: ", "\n")) from None


def _as_keyword(found: re.Match[str]) -> str:
    name, value = found[1].replace("-", "_"), found[2]
    if name not in (defaults := _defaults()):
        return found[0]
    if isinstance(defaults[name], bool):
        return f"{name}=True" + (f" {value}" if value else "")
    if value is None:
        return f"`{name}`"
    return f"{name}={value.replace(',', '_') if value[0].isdigit() else value if value[0] == chr(39) else repr(value)}"


@cache
def _defaults() -> dict[str, object]:
    flags = {name: flag.default for task in JOBS for name, flag in job_class(task).flags().items()}
    return flags | {"workers": 1}
