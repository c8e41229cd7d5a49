"""Put into a document's tags what only its style sheets and its classes say: which text is hidden, raised or a mark."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import partial
from html import escape, unescape
from typing import NamedTuple

from pipeline.readers.prose.symbol_fonts import as_drawn

_SHEET = re.compile(rb"<style\b[^<>]*+>(?:\s*<!--)?([^<]*)", re.IGNORECASE)
_COMMENT = re.compile(rb"/\*.*?(\*/|\Z)", re.DOTALL)
_CONDITIONAL = re.compile(rb"@(?:media|supports|container)[^{}]{0,300}+\{(?:[^{}]*+\{[^{}]*+\})*+")
_RAISES = re.compile(rb"vertical-align:\s*super|(?<![\w-])top:\s*-0?\.\d+em")
_HIDES = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_SHOWS = re.compile(rb"display\s*:\s*+(?!none)|visibility\s*:\s*visible")
_IN_SYMBOL = re.compile(rb"""(?:font-family:|face=)\s*+(?:["']|&quot;|&apos;)?Symbol\b""", re.IGNORECASE)
_LAST_NAME = re.compile(rb"[.#]([\w-]++)(?=\s*+(?:,|$))")
_WHOLE = re.compile(rb"(?:^|[,;])\s*+\w*+[.#]([\w-]++)(?=\s*+(?:,|$))")
"""A class or an id that is all of a selector, so that its rule holds wherever it stands."""
_START_TAG = re.compile(rb"(<[a-zA-Z][\w:-]*+)(\s[^<>]*+)")
_CLASS_OR_ID = re.compile(rb"""\s(?:class|id)=("[^"]*"|'[^']*'|[^\s>]+)""", re.IGNORECASE)

_SHORT_TEXT = re.compile(
    rb"(<(?:span|a|div|p|small|font)\s[^<>]{0,400}+(?<!/)>(?:<(?:span|a|b|i|small|font|/a)\b[^<>]{0,400}+>){0,3}+)"
    rb"([^<]{1,20}+)(?=</)"
)
_PAGE_MARK = re.compile(rb"""(?:class|type|role)=["'][^"']*page[-_]?(?:break|num|no\b)""", re.IGNORECASE)
_PAGE_NUMBER = re.compile(rb"\W*+(?:(?:page|pg|p)\W*+)?(?:\d+|[ivxlc]+)\W*", re.IGNORECASE)
_NOTE_MARK = re.compile(rb"noteref|doc-backlink|fnanchor|footnote-?(?:ref|link|anchor)|#_?(?:fn|ftn|\w*note)")
_NOTE_NUMBER = re.compile(rb"\W*+(?:\d{1,3}|[a-z]|[ivx]+)\W*")
_DROP_CAP = re.compile(
    rb'<(?:img [^<>]{0,400}?alt="([A-Z])"[^<>]{0,400}+|(?:div|p) class="[\w -]{0,40}drop[^<>]{0,200}+>([A-Z])</\w+)>'
    rb"(?:\s*+</?(?:div|p|span)\b[^<>]{0,200}+>){0,4}+(?=[a-z])"
)
"""A first letter that is a picture or a block of its own."""


class Styles(NamedTuple):
    """Classes and ids."""

    raised: Set[bytes]
    hidden: Set[bytes]
    in_symbol: Set[bytes]


def sheets_in(html: bytes) -> list[bytes]:
    return _SHEET.findall(html)


def styles_of(sheets: Iterable[bytes]) -> Styles:
    """A rule for some screens or for print may show text, but hides none."""
    raised, hidden, shown, in_symbol = (set[bytes]() for _ in range(4))
    for sheet in (_COMMENT.sub(b"", sheet) for sheet in sheets):
        for selector, style in _rules(sheet):
            if _RAISES.search(style) and b"float" not in style:  # A drop cap floats.
                raised.update(_LAST_NAME.findall(selector))
            if _IN_SYMBOL.search(style):
                in_symbol.update(_WHOLE.findall(selector))
            if _SHOWS.search(style):
                shown.update(_LAST_NAME.findall(selector))
        for selector, style in _rules(_CONDITIONAL.sub(b"", sheet)):
            if _HIDES.search(style):
                hidden.update(_WHOLE.findall(selector))
    return Styles(raised, hidden - shown, in_symbol)


def applied(html: bytes, styles: Styles) -> bytes:
    html = _SHORT_TEXT.sub(partial(_as_shown, styles), _DROP_CAP.sub(rb"\1\2", html))
    return hiding(html, styles.hidden)


def hiding(html: bytes, names: Set[bytes]) -> bytes:
    """Mark as hidden the elements that have one of some classes or ids."""

    def marked(tag: re.Match[bytes]) -> bytes:
        return tag[0] if names.isdisjoint(_names_in(tag[2])) else b"%b hidden%b" % tag.groups()

    return _START_TAG.sub(marked, html) if names else html


def _rules(sheet: bytes) -> Iterator[tuple[bytes, bytes]]:
    return (rule.rpartition(b"{")[::2] for rule in sheet.split(b"}"))


def _names_in(tags: bytes) -> list[bytes]:
    return b" ".join(_CLASS_OR_ID.findall(tags)).translate(None, b"\"'").split()


def _as_shown(styles: Styles, found: re.Match[bytes]) -> bytes:
    """A printed page may end inside a word, so its number leaves no gap."""
    tags, text = found.groups()
    if _PAGE_NUMBER.fullmatch(text) and _PAGE_MARK.search(tags):
        return tags
    before = found.string[found.start() - 1 : found.start()]
    links_from_word = before.isalpha() and tags.startswith(b"<a") and b"#" in tags
    if _NOTE_NUMBER.fullmatch(text) and (_NOTE_MARK.search(tags) or (links_from_word and text.isdigit())):
        return tags + b"<sup>*</sup>"  # A number could be taken for a power.
    if tags.startswith((b"<div", b"<p")) and b"<span" not in tags:
        return found[0]
    names = _names_in(tags) if styles.raised or styles.in_symbol else []
    if _IN_SYMBOL.search(tags) or not styles.in_symbol.isdisjoint(names):
        text = escape(as_drawn(unescape(text.decode()), "Symbol")).encode()
    is_raised = (_RAISES.search(tags) or not styles.raised.isdisjoint(names)) and b"float" not in tags
    return b"%b<sup>%b</sup>" % (tags, text) if is_raised else tags + text
