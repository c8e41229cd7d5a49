"""Addresses of files and pages: their hosts and sites, and how to show them without their secrets."""

import hashlib
import ipaddress
import os
import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote, urlsplit

_WEB = re.compile(r"(https?://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)
TLD = r"\.(?P<tld>[^.]*[^.0-9])$"
"""Finds the top-level domain of a site, in RE2. An IP address has none."""
_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*://|//")
_UP_TO_PATH = re.compile(r"[^/?#]*(//[^/?#]*)?.?")
_PLAIN = re.compile(r"https?://([a-z0-9.-]*[a-z0-9])[/?#]?")
_STARTS_WITH_HOST = re.compile(r"([\w-]+\.)+[\w-]+\.?(:\d+)?([/?#]|$)")
LONGEST_NAME = 2048
"""In characters. Browsers and sitemaps stop at about as many."""
_USER = re.compile(
    r"""\A(?P<scheme>[a-z][a-z0-9+.-]*+://|//)
    (?:[^/?\#]*@ | [^/?\#@:\[]*+:(?!\d*+(?:[/?\#]|\Z))[^@]*+@(?:[^/?\#]*@)?)
    | \A[^/?\#@:\s]++:[^/@\s]++@(?=[\w.:-]++/)""",
    re.I | re.X,
)
"""A user and a password, which people paste with a bare slash in it, or with no scheme before it."""
_PARAMETER = re.compile(r"([?&;#])([^?&;#=/]{1,100}+)=([^&;#]*+)")
_SECRET_NAME = re.compile(
    r"token|secret|signature|credential|passw|passphrase|passcode|session|sessid|api.?key|access.?key|auth.?(key|code)"
    r"|^x-(amz|goog)-|^oauth|(^|[^a-z])(sig|key|auth|authorization|pass|pwd|pw|jwt|sid|hmac|otp|sas|rlkey)$",
    re.I,
)
_RANDOM = re.compile(r"(?=[^0-9]*+[0-9])(?=[^a-zA-Z]*+[a-zA-Z]).*?[0-9a-zA-Z]{24}")
"""A run of letters and digits that is too long for a word. Whatever its name, it may be a key."""
_LINK = re.compile(r"://|\w\.[a-z]{2,}+(:\d++)?\\?[/?#]|(\d|localhost)(:\d++)?/|\A\W*/", re.I)
"""A scheme, a host or a path, which tells a link in a text from other words with signs in them."""
_BEFORE_USER = re.compile(r"(?<=:)(?=//)|(?<=\A[(\[“‘'`])")
_BETWEEN_LINKS = re.compile(r'([\s<>"]|\]\()')
"""The last is in Markdown's `[link](link)`."""
_AFTER_LINK = ".,;:!?)]}'`*”’…"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NEEDS_CARE = re.compile(r"[\x00-\x1f\x7f-\x9f@=]")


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


def safe_name(name: str) -> str:
    """Return an address or an id without its user, password, and any parameter that signs it or logs in."""
    safe = name
    if _NEEDS_CARE.search(name):
        safe = _without_secrets(_USER.sub(r"\g<scheme>", name)[: 4 * LONGEST_NAME])
        safe = _CONTROL.sub(lambda code: quote(code[0]), safe)
    if len(safe) > LONGEST_NAME:
        # The hash keeps two long names apart.
        return f"{safe[: LONGEST_NAME - 9]}…{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
    return safe


def safe_links(text: str) -> str:
    """Return a text whose links have lost what `safe_name` takes from an address."""
    return "".join(map(_safe_link, _BETWEEN_LINKS.split(text))) if "=" in text or "@" in text else text


def _safe_link(word: str) -> str:
    link = word.rstrip(_AFTER_LINK)
    if not _LINK.search(link):
        return word
    without_users = "".join(_USER.sub(r"\g<scheme>", part) for part in _BEFORE_USER.split(link))
    return _without_secrets(without_users) + word[len(link) :]


def _without_secrets(address: str) -> str:
    kept = _PARAMETER.sub(lambda found: found[1].strip("&;") if _is_secret(found[2], found[3]) else found[0], address)
    return address if kept == address else re.sub(r"(?<=[?#])&|\?(?=#)", "", kept).rstrip("?#")


@lru_cache(maxsize=1 << 10)
def _is_secret(name: str, value: str, depth: int = 0) -> bool:
    name, value = unquote(name), unquote(value)
    if _SECRET_NAME.search(name) or _USER.match(value):
        return True
    if "/" in value and (inner := _PARAMETER.findall(value)):  # The address to go on to.
        return depth == 3 or any(_is_secret(key, own, depth + 1) for _, key, own in inner)
    return not name.lower().endswith("id") and _RANDOM.match(value) is not None


def is_s3(path: str) -> bool:
    return path.startswith("s3://")
