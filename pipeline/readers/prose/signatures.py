"""Find the signature of a message: the sender's name, title, numbers and address."""

import re
from itertools import pairwise, takewhile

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
_DEVICE = re.compile(r"(Sent (from|with|via) (my \w+|\w* ?(Mail|Outlook)|the Samsung)|Get Outlook for)\b.{0,70}")
_DISCLAIMER = re.compile(
    r"^[ *_]{0,9}(?:(?:confidential\w*|disclaimer|important|legal|privileged|caution|warning|notice)\b[^\n:]{0,30}:"
    r"|confidentiality notice"
    r"|(?:the (?:information|contents?) [\w ]{0,30})?this (?:e-?mail|message|communication|transmission)"
    r"|the information transmitted|if you (?:are not the|have received this)|please consider the environment)"
    r".*(?:\n.+){0,20}",
    re.IGNORECASE | re.MULTILINE,
)
_LEGAL = re.compile(
    r"(confidential|privileged|intended (?:solely|only|recipient)|before printing|originated from)"
    r"|(intended for|recipient|addressee|in error|prohibited|notify|any attachments|viruses|environment|click links)"
)
"""A paragraph that opens as a disclaimer is one if it has two of these, and one is of the first group."""
_SIGN_OFF = re.compile(r"(?i:.*(regards|sincerely|wishes|faithfully).?|(\w+ )?(thanks|thank you|cheers).*|.*,)")
_ADDRESS = re.compile(r"\w@[\w-]+\.")
TAIL = 2000
"""How many characters from its end a row's signature may start."""
_NAME = re.compile(r"[-–—~*_ ]*(?P<words>[^\W\d][\w.'’-]*( [^\W\d][\w.'’-]*){0,4})[*_]*( *[,|(–—].*| - .*)?")
_CONTACT = re.compile(r"\d{3}[ ./)-]{0,2}\d{3,}|\+\d[\d ().-]{7}|(\d\d[ .]){4}|\w@\w+[.-]|www\.|https?://")
_PROSE = re.compile(r"P\.? ?S\b|.*(\b[a-z]+ ){2}[a-z]+[.?!]|.*(\b[a-z]+,? ){5}|.*[a-z]{3}\?$")
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "and", "team", "support"}


def removed(text: str) -> str:
    """Return a message without its signature. A postscript or any other prose below that stays."""
    if delimiter := _DELIMITER.search(text):
        text = text[: delimiter.start()]
    lines = _DISCLAIMER.sub(_less_disclaimer, text).strip().split("\n")
    at = max(len(lines) - MOST_LINES, 1)
    while at < len(lines):
        del lines[at : _end(lines, at)]
        at += 1
    return "\n".join(lines).strip()


def is_signed(text: str) -> bool:
    """Whether a text that may be no message at all ends as only a message does. "Love, love, love it" is no closing."""
    tail = text[-TAIL:].strip()
    lines = [line.strip() for line in tail.split("\n") if line.strip()][-MOST_LINES // 2 :]
    for below, (line, following) in enumerate(pairwise([*lines[1:], ""]), 2):
        if len(line) > LONGEST_LINE:
            continue
        if _DEVICE.fullmatch(line) or (line == "--" and following and all(map(_is_detail, lines[below:]))):
            return True
        if (closing := _CLOSING.fullmatch(line)) and _SIGN_OFF.fullmatch(
            line.removesuffix(closing["name"] or "").strip()
        ):
            name = closing["name"] or following
            if name[:1].isupper() and _is_name(name):
                return True
    has_address = len(text) <= TAIL and _ADDRESS.search("\n".join(lines[-5:]))
    return (removed(tail) if has_address else _DISCLAIMER.sub(_less_disclaimer, tail)) != tail


def _less_disclaimer(found: re.Match[str]) -> str:
    """HTML has no blank line after a paragraph, so a disclaimer ends at a full stop that no legal wording follows."""
    lines = found[0].lower().split("\n")
    size = 1 + len(list(takewhile(lambda two: not two[0].endswith(".") or _LEGAL.search(two[1]), pairwise(lines))))
    terms = _LEGAL.findall(" ".join(lines[:size]))
    is_own = not found.start() and not found[0].startswith(("CAUTION", "WARNING"))  # Only a server writes above it.
    is_legal = len(set(terms)) > 1 and any(sure for sure, _ in terms)
    return "\n".join(found[0].split("\n")[size:]) if is_legal and not is_own else found[0]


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
