"""Compile a user's pattern, and match it within a limit on time. Planning needs this, so it does without Numba."""

import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

from pipeline.errors import UserError

SECONDS, SECONDS_PER_BYTE = 5.0, 20e-6
"""The CPU time that one page may take. It is several times that of a pattern that matches at every byte."""
CHECK_EVERY = 64


@lru_cache(maxsize=1)
def compiled(pattern: str, ignore_case: bool) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors = not ignore_case, False
    try:
        return re2.compile(pattern.encode(errors="surrogateescape"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise UserError(
            f"--pattern is no regular expression that RE2 takes ({cause}). It has no look-around and no "
            "back-references: match the surroundings too, and put what is to be counted in the first group."
        ) from None


def captures(expression: Any, page: bytes) -> Iterator[tuple[int, int]]:
    """Yield the span of each match's first group or, if the pattern has none, of the whole match."""
    group = min(expression.groups, 1)
    deadline = time.process_time() + SECONDS + SECONDS_PER_BYTE * len(page)
    for number, match in enumerate(expression.finditer(page), 1):
        yield match.span(group)
        # Each search is linear, but `a*b|a` reads to the end of "aaa..." for every one of its matches.
        if number % CHECK_EVERY == 0 and time.process_time() > deadline:
            raise UserError(
                f"--pattern is too slow on a page of {len(page):,} bytes, since it reads far past each match. "
                "Put a bound on its repeats, such as .{0,200} for .*"
            )
