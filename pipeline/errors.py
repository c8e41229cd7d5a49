"""Faults that a user can fix. They are shown as one message, with no traceback."""

from collections.abc import Iterable

OR_SKIP = ", or pass --skip-damaged to go on without it."
NOT_FETCHED = b"\0phrasemill could not fetch this file\0"
"""Starts what is stored in place of a download that was refused. The error's message follows."""


class UserError(Exception):
    """The message names the thing, the cause and the next step."""


def combined(errors: Iterable[UserError]) -> UserError:
    """Return one error that the terminal shows as several, each on its own line."""
    errors = list(errors)
    kind = DamagedFile if all(isinstance(error, DamagedFile) for error in errors) else UserError
    return kind("\nError: ".join(map(str, errors)))


class DamagedFile(UserError):
    """An input that is cut, corrupt or of no known format."""


class Refused(UserError):
    """A service turned us away, or the disk is full. No further task starts, since it would fare no better."""


class Unavailable(UserError):
    """One file cannot be had, however often it is asked for."""


class Missing(Unavailable):
    """There is no file at a path or an address."""


def skippable(error: Unavailable) -> str:
    """Return the message for an input that --skip-damaged would go on without."""
    return str(error).removesuffix(".") + OR_SKIP


def replaced(name: str) -> UserError:
    return UserError(f"{name} was replaced after this run had listed it. Run again to read it as it is now.")


def without_html(name: str) -> UserError:
    return UserError(
        f"{name} holds no HTML. WET files, like the bundled sample, keep only the text of pages. "
        "Give WARC or HTML files to --source, or use --crawl. To search the text, leave out --html."
    )
