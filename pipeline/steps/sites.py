"""The site of a page: its registered domain, by the public suffix list that comes with `publicsuffixlist`."""

import ipaddress
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlsplit

TLD = r"\.(?P<tld>[^.]*[^.0-9])$"
"""Finds the top-level domain of a site, in RE2. An IP address has none."""
_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*://|//")
_UP_TO_PATH = re.compile(r"[^/?#]*(//[^/?#]*)?.?")
_PLAIN = re.compile(r"https?://([a-z0-9.-]*[a-z0-9])[/?#]?")
_STARTS_WITH_HOST = re.compile(r"([\w-]+\.)+[\w-]+\.?(:\d+)?([/?#]|$)")


def host_of(url: str | None) -> str:
    """Return the host of an address, which may lack its scheme. It is empty if the address names none."""
    url = (url or "").strip()
    if not _HAS_SCHEME.match(url):
        url = f"//{url}" if _STARTS_WITH_HOST.match(url) else ""
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""
    if "xn--" in host or not host.isascii():  # Both spellings of a name are one host.
        import idna  # Python's own codec follows an older standard, by which straße.de is strasse.de.

        with suppress(UnicodeError):
            host = ".".join(map(_in_unicode, idna.uts46_remap(host, std3_rules=False).rstrip(".").split(".")))
    return host


def in_ascii(host: str) -> str:
    """Return a host that `host_of` gave, as it is sent over the network."""
    return ".".join(part if part.isascii() else f"xn--{part.encode('punycode').decode()}" for part in host.split("."))


def _in_unicode(label: str) -> str:
    decoded = label[4:].encode().decode("punycode") if label.startswith("xn--") else label
    return decoded if in_ascii(decoded) == label and decoded.isprintable() else label


def site_of(url: str | None) -> str:
    """Return the site of an address, which is empty if it names no host."""
    return _site_at(_UP_TO_PATH.match(url or "")[0])  # type: ignore[index]


@lru_cache(maxsize=1 << 16)
def _site_at(start: str) -> str:
    plain = _PLAIN.fullmatch(start)  # Most addresses are, and `urlsplit` takes longer than tagging a short page.
    return _registered(plain[1] if plain and "xn--" not in start else host_of(start))


@cache
def suffix_list() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=True, accept_encoded_idn=False)


def _registered(host: str) -> str:
    if ":" in host or host[-1:].isdigit():
        with suppress(ValueError):
            return str(ipaddress.ip_address(host))
    return suffix_list().privatesuffix(host) or host
