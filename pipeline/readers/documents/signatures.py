"""Find the signature of a message: the sender's name, title, numbers and address."""

import re
from itertools import takewhile

MARKED = {
    *(b"gmail_signature", b"moz-signature", b"Signature", b"signature", b"x_Signature", b"AppleMailSignature"),
    *(b"ms-outlook-mobile-signature", b"protonmail_signature_block", b"ymail_android_signature"),
}
"""The classes and ids that mail programs give to a signature in HTML."""
MARK = re.compile(rb"=[\"'][^\"'<>=]{0,80}?\b(%b)[\"' ]" % b"|".join(sorted(MARKED)))
MOST_LINES, LONGEST_LINE = 40, 120
_DELIMITER = re.compile(r"^--[ \xa0]?$", re.MULTILINE)
_FAREWELL = (
    r"(with |my |very |all |the |many |kind(est)? |warm(est)? |best |yours |most )*"
    r"(regards|rgds|wishes|best|br|sincerely|faithfully|truly|yours|cordially|respectfully|warmly|cheers|greetings"
    r"|love|take care|(talk|speak|see you) soon|have a \w+ \w+"
    r"|(thanks|thank you|thx)( again| in advance| (so|very) much| a lot| for your \w+)?)"
)
_CLOSING = re.compile(rf"{_FAREWELL}((,| and| &|,? with) {_FAREWELL})?( *[,.!]+ *(?P<name>.*))?", re.IGNORECASE)
_DEVICE = re.compile(r"(Sent (from|with|via) (my \w+|\w* ?(Mail|Outlook))|Get Outlook for)\b.{0,40}")
_NAME = re.compile(r"[-–—~*_ ]*(?P<words>[^\W\d][\w.'’-]*( [^\W\d][\w.'’-]*){0,4})[*_]*( *[,|(–—].*| - .*)?")
_CONTACT = re.compile(r"\d{3}[ ./)-]{0,2}\d{3,}|\+\d[\d ().-]{7}|(\d\d[ .]){4}|\w@\w+[.-]|www\.|https?://")
_PROSE = re.compile(r"P\.? ?S\b|.*(\b[a-z]+ ){2}[a-z]+[.?!]|.*(\b[a-z]+,? ){5}|.*[a-z]{3}\?$")
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "and", "team", "support"}


def removed(text: str) -> str:
    """Return a message without its signature. A postscript or any other prose below that stays."""
    if delimiter := _DELIMITER.search(text):
        text = text[: delimiter.start()]
    lines = text.strip().split("\n")
    at = max(len(lines) - MOST_LINES, 1)
    while at < len(lines):
        del lines[at : _end(lines, at)]
        at += 1
    return "\n".join(lines).strip()


def _end(lines: list[str], start: int) -> int:
    """Return the end of the signature that starts at a line, or `start` if none does."""
    first, end = lines[start].strip(" \t\xa0*_"), start + 1
    if not 0 < len(first) <= LONGEST_LINE:
        return start
    if _DEVICE.fullmatch(first):
        return end
    while end < len(lines) and _is_detail(lines[end].strip()):
        end += 1
    below = [line.strip() for line in lines[start + 1 : end] if line.strip()]
    if closing := _CLOSING.fullmatch(first):
        name = closing["name"] or "".join(below[:1])
        # "Thanks, Kim." may also open a reply, and a list may follow it.
        is_signed = _is_name(name) and (not closing["name"] or end == len(lines) or not below or _has_contact(below))
        return end if is_signed else start
    stands_apart = not lines[start - 1].strip() and not "".join(lines[max(start - 2, 0) : start]).strip().endswith(":")
    return end if stands_apart and _is_name(first) and " " in first and _is_card(lines[start + 1 : end]) else start


def _is_detail(line: str) -> bool:
    return len(line) <= LONGEST_LINE and not _PROSE.match(line)


def _is_name(line: str) -> bool:
    if not (name := _NAME.fullmatch(line)) or not _is_detail(line):
        return False
    words = name["words"].split()
    return len(words) == 1 or all(word[0].isupper() or word in _PARTICLES for word in words)


def _has_contact(lines: list[str]) -> bool:
    return any(map(_CONTACT.search, lines))


def _is_card(lines: list[str]) -> bool:
    """Whether the lines right below a name say how to reach its owner."""
    return _has_contact(list(takewhile(str.strip, lines[:6])))
