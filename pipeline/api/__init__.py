"""Ranked tables of noun phrases, from a DataFrame, some texts or files: `phrasemill.rank(data).phrases`.

Each task of the `luigi` command is a function here, and each of its flags is a keyword.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pipeline.errors import UserError
from pipeline.jobs import JOBS

if TYPE_CHECKING:  # The functions are made on first use, which a type checker cannot follow.
    from collections.abc import Callable

    from .result import Lines, Result

    open = Result.open
    rank: Callable[..., Result]
    compare: Callable[..., Result]
    keywords: Callable[..., Result]
    patterns: Callable[..., Result]
    related: Callable[..., Result]
    keyphrases: Callable[..., Result]
    concordance: Callable[..., Result]
    glossary: Callable[..., Result]
    forecast: Callable[..., Result]
    explain: Callable[..., Lines]
    cache_size: Callable[..., Lines]
    clean_cache: Callable[..., Lines]

_TASKS = {function: task for task, (_, function) in JOBS.items()}
__all__ = ["Result", "UserError", *_TASKS]  # A star import of `open` would hide Python's own.


def __getattr__(name: str) -> Any:
    if name in _TASKS:
        globals()[name] = import_module(".functions", __name__).function_for(_TASKS[name], name)
    elif name in ("Result", "open"):
        result = import_module(".result", __name__).Result
        globals().update(Result=result, open=result.open)
    else:
        raise AttributeError(f"module 'phrasemill' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "open"]
