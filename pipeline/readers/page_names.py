"""Addresses and ids as they may be cached and shown: with no secrets, no control codes, and of bounded length."""

import hashlib
import re
from urllib.parse import quote, unquote

LONGEST = 2048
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
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NEEDS_CARE = re.compile(r"[\x00-\x1f\x7f-\x9f@=]")


def safe_names(names: list[str]) -> list[str]:
    """Apply `safe_name` to each, but pass quickly over a column that needs none of it."""
    whole = "".join(names)
    if whole.isprintable() and "@" not in whole and "=" not in whole and max(map(len, names), default=0) <= LONGEST:
        return names
    return list(map(safe_name, names))


def safe_name(name: str) -> str:
    """Return an address or an id without its user, password, and any parameter that signs it or logs in."""
    safe = name
    if _NEEDS_CARE.search(name):
        safe = _without_secrets(_USER.sub(r"\g<scheme>", name)[: 4 * LONGEST])
        safe = _CONTROL.sub(lambda code: quote(code[0]), safe)
    if len(safe) > LONGEST:
        # The hash keeps two long names apart.
        return f"{safe[: LONGEST - 9]}…{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
    return safe


def _without_secrets(address: str) -> str:
    kept = _PARAMETER.sub(lambda found: found[1].strip("&;") if _is_secret(found[2], found[3]) else found[0], address)
    return address if kept == address else re.sub(r"(?<=[?#])&|\?(?=#)", "", kept).rstrip("?#")


def _is_secret(name: str, value: str, depth: int = 0) -> bool:
    name, value = unquote(name), unquote(value)
    if _SECRET_NAME.search(name) or _USER.match(value):
        return True
    if "/" in value and (inner := _PARAMETER.findall(value)):  # The address to go on to.
        return depth == 3 or any(_is_secret(key, own, depth + 1) for _, key, own in inner)
    return not name.lower().endswith("id") and _RANDOM.match(value) is not None
