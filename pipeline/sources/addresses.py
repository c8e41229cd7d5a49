"""Addresses of remote files, and how to show them without their secrets."""

import re

_WEB = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)


def is_s3(location: str) -> bool:
    return location.startswith("s3://")


def is_web(location: str) -> bool:
    return _WEB.match(location) is not None


def is_remote(location: str) -> bool:
    return is_s3(location) or is_web(location)


def shown(location: str) -> str:
    """Leave out a web address's user, password and query, which is where signed links keep their keys."""
    if web := _WEB.match(location):
        return web[1] + web[2]
    return location.encode(errors="replace").decode()  # A file's name need not be valid in any encoding.


def split_sources(sources: str) -> list[str]:
    """Split a comma-separated flag."""
    return [source.strip() for source in sources.split(",") if source.strip()]
