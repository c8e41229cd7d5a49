"""The ways in which a file's content shows its format."""

import re
from collections.abc import Callable

from pipeline.readers.content import Content

Sniffer = Callable[[Content], object]

_HEADER = re.compile(r"([!-9;-~]+:.*\n([ \t].*\n)*+)++")
_SENDER = re.compile(r"^from:.*(\n[ \t].*)?@", re.IGNORECASE | re.MULTILINE)
_MIME = re.compile(r"^(mime-version: *1|content-type: *multipart/)", re.IGNORECASE | re.MULTILINE)
_OF_MAIL = re.compile(r"^(date|message-id|received|to):", re.IGNORECASE | re.MULTILINE)
MBOX_OPENING = r"From \S[^\n]{0,200} \d\d?:\d\d"


def magic(pattern: bytes) -> Sniffer:
    """By the first 512 bytes."""
    return lambda content: re.match(pattern, content.magic, re.DOTALL)


def opening(pattern: str) -> Sniffer:
    """By the first MiB of a text, in whatever encoding."""
    return lambda content: re.match(pattern, content.start, re.DOTALL)


def holding(*patterns: str) -> Sniffer:
    """By the names of members of a zip file."""
    return lambda content: all(any(re.fullmatch(pattern, name) for name in content.members) for pattern in patterns)


def mail_header(content: Content) -> bool:
    """A memo may open with "From:" and "Date:" too, but has no address there."""
    header = _HEADER.match(_mail_start(content))
    return bool(header and (_MIME.search(header[0]) or (_OF_MAIL.search(header[0]) and _SENDER.search(header[0]))))


def mailbox(content: Content) -> bool:
    return bool(re.match(MBOX_OPENING + r".*\n[\w-]+:", _mail_start(content)))


def _mail_start(content: Content) -> str:
    """Each part of a message has an encoding of its own, so the whole may have none."""
    return content.start or content.head.decode("latin-1")
