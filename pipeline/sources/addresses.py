"""Addresses of remote files, and how to show them without their secrets."""

import os
import re

from pipeline.store.storage import is_s3

_WEB = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)


def is_web(location: str) -> bool:
    return _WEB.match(location) is not None


def is_remote(location: str) -> bool:
    return is_s3(location) or is_web(location)


def shown(location: str) -> str:
    """Leave out a web address's user, password and query, which is where signed links keep their keys."""
    web = _WEB.match(location)
    return _printable(web[1] + web[2] if web else location)


def _printable(text: str) -> str:
    # Under a locale that is not UTF-8, or for a name in no encoding, Python holds the odd bytes as surrogates.
    return text.encode(errors="surrogateescape").decode(errors="replace")


def split_sources(flag: str) -> list[str]:
    """Split a flag at its commas, unless the whole of it is a path."""
    return [flag] if os.path.exists(flag) else [source.strip() for source in flag.split(",") if source.strip()]


def shown_flag(flag: str) -> str:
    """A flag's addresses without their secrets. What follows a comma inside a secret is left out too."""
    without_users = re.sub(r"(?i)(https?://)[^/?#]*@", r"\1", flag)
    return _printable(re.sub(r"(?i)(https?://[^?#,]*)[?#].*?(?=,\s*(https?|s3)://|$)", r"\1", without_users))
