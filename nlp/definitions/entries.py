"""The entries of a page's own glossary: a term on a line, or before a colon or a dash, and then what it means."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

IN_ORDER = 6
"""So many headings seldom come in the order of the alphabet by chance."""
MOST_BETWEEN = 5
"""The most lines between two entries of one list."""
_ENTRY = re.compile(
    r"""^[ \t]*+(?:[-*•][ ]|\(?\w{1,2}[.)][ ])?["“]?
    (?P<head>\w[^\s:,"”–—]{0,40}+(?:[ ][^\s:,"”(–—-][^\s:,"”–—]{0,40}+){0,5}?)
    (?<![.;?!])["”]?(?:[ ]\((?P<aside>[^)\n]{1,40})\))?
    (?:[ ]*+:?[ ]*+\n{1,3}+(?::[ ])?|[ ]:[ ]|:[ ]|[ ]-{1,2}[ ]|[ ]?[–—][ ]?|\t)[ \t]*+
    (?=(?P<body>[^\s:]++(?:[ ]++[^\s:]++){3}.*))""",
    re.MULTILINE | re.VERBOSE,
)
_HEADING = re.compile(r"^.{0,24}\b(?:glossary|definitions|terminology|key terms|defined terms)\b.{0,24}$", re.I | re.M)
_INDEFINITE = re.compile(r"(?:an?|any) ", re.I)
_NOUN_PHRASE = re.compile(r"(?:an?|the|any) (?!(?:\S+ ){1,4}(?:is|are|was|were) )", re.I)
_SMALL_WORDS = re.compile(r" [a-z]+ [a-z]")
"""A title has none."""
_SENTENCE = re.compile(r".{20,}?(?<!\be\.g)(?<!\bi\.e)[.!?](?= [A-Z(])|.*")
_REFERENCE = re.compile(r"(?i:see|for more)\b|.*, [A-Z][^.]*$|\d+(\.\d+)+\.? [A-Z]|.*\. ?\. ?\. ?\.")
"""A cross-reference, or a line of an index or of the contents."""
_PAGES = r"(?:pp?\. ?)?(?:\d{1,4}|[ivx]{2,6})(?:[-–]\d{1,4})?[a-z]{0,2}"
PAGE_NUMBERS = re.compile(
    rf"(?:, |[a-z],|\t|  ){_PAGES}(?:[;.,]? \(?[Ss]ee .*)?\s*$|[a-z)], \d{{1,3}}(?:(?:[-–]|, )\d{{1,3}})*\.$"
)
"""The end of a line of an index."""
_ENDS_IN_NUMBER = re.compile(rf" {_PAGES}\s*$")


class Entry(NamedTuple):
    head: str
    aside: str
    """What stands in brackets after the head, often its acronym."""
    definition: str
    in_glossary: bool
    """Whether a heading says that the list is one of definitions."""
    in_order: bool
    """Whether it is among others in the order of the alphabet."""


def entries(page: str) -> Iterator[Entry]:
    """Yield the entries that are under such a heading, are among others in alphabetical order, or open with "a"."""
    found = [match for match in _ENTRY.finditer(page) if not _HEADING.fullmatch(match["head"])]
    if not found:
        return
    rising = "".join("01"[one["head"].casefold() < other["head"].casefold()] for one, other in pairwise(found))
    ordered = {at for run in re.finditer(f"1{{{IN_ORDER - 1},}}", rising) for at in range(run.start(), run.end() + 1)}
    headed, last = False, 0
    for number, match in enumerate(found):
        if heading := [*_HEADING.finditer(page, last, match.start())]:
            headed, last = True, heading[-1].end()
        headed = headed and page.count("\n", last, match.start()) <= 2 * MOST_BETWEEN
        head, body, last = match["head"], match["body"], match.end()
        definition = next(_SENTENCE.finditer(body[:1000]))[0].strip()
        # A sentence that uses its heading's words is the start of a section, and is left to the frames.
        if head.casefold() in definition.casefold()[: len(head) + 12] or _REFERENCE.match(body[:200]):
            continue
        if PAGE_NUMBERS.search(body[-200:]) or (not headed and _ENDS_IN_NUMBER.search(body[-20:])):
            continue
        # In a table of options or events, what follows a plain word says what it does there, and not what it means.
        means = head.isupper() or (" " in head and _SMALL_WORDS.search(definition)) or _NOUN_PHRASE.match(definition)
        in_order = bool(number in ordered and means and "\t" not in body)
        if headed or in_order or _INDEFINITE.match(definition):
            yield Entry(head, match["aside"] or "", definition, headed, in_order)
