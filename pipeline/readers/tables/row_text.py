"""The text of a row, as its writer meant it. One scan of all rows picks the few that need any work."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from pipeline import pages
from pipeline.readers.content import utf8
from pipeline.readers.context import ReadContext
from pipeline.readers.prose.wrapping import WIDTHS, mend, unwrap
from pipeline.readers.tables import row_markup

START = 4000
"""Wrapped text and transcripts show within so many characters. Searching a whole page costs as much as parsing it."""
_RUNS_ON = re.compile(r"\n(?<=[a-z,\xad\r -]\n)(?<=[^\n]{24}\n) *+[a-z]")
_MOJIBAKE = re.compile(r"[Â-ßâïð][\x80-\xbfŒ-ƒˆ˜–-›€™]|Ã |‚Ä|[√¬][^\0-\x7f]")
"""How UTF-8 looks when it is read as Windows-1252, Latin-1 or Mac Roman."""
_CUT_QUOTE = re.compile(r"â€(?![^\0-\x7f])")
"""Windows-1252 has no character for the last byte of a closing quote, so that is often lost."""
TAIL = 1500
_OF_MESSAGE = re.compile(
    r"\n(?=[^\n]{2,50}+\n|[^\n]{2,50}+\Z)"
    r"(?:--|[\w *]{2,30}+,|.*?(?i:regards|sincerely|wishes|faithfully|thank|cheers|\w@))"
    r"|\n[ *]{0,3}+(?:Sent (?:from|with|via) |Get Outlook|CONFIDENTIAL|Confidential|DISCLAIMER|Disclaimer"
    r"|Please consider|This (?:[Ee]-?mail|message|comm|transm)|The (?:information|contents?) )"
)
"""A line that may open a signature or a disclaimer, which is looked for in a row's last `TAIL` characters."""
_TWO_LABELS = re.compile(r"(?>(?:\n[^\n]*+)*?\n[^\n:]{1,80}+:[^\n]*+){2}")
_TAGS = re.compile(r"(?:<[^<>]*+>)++")
_SLACK_MENTION = re.compile(r"<[@#!][A-Z\dhce][\w|^-]{3,80}>(?: has (?:joined|left) the channel)?")


def contents(columns: list[Sequence[str]], context: ReadContext) -> tuple[Texts, NDArray[np.bool_]]:
    """Join each row's fields of text into a page, and say which pages are HTML."""
    joined = columns[0] if len(columns) == 1 else ["\n".join(filter(None, row)) for row in zip(*columns, strict=True)]
    texts = pages.texts_of(joined)
    is_html, is_changed = np.zeros((2, texts.size), np.bool_)
    changed = {}
    data = texts.data
    is_garbled = _may_be_mojibake(texts)
    chosen = is_garbled | pages.holding(texts, (data == ord("\n")) | (data == ord("<")) | (data == ord("&")))
    for row in np.flatnonzero(chosen).tolist():
        fields = [_mended(column[row]) if is_garbled[row] else column[row] for column in columns if column[row]]
        text, is_html[row] = _page(fields, context)
        if text != joined[row]:
            changed[row], is_changed[row] = utf8(text), True
    return pages.edited(texts, is_changed, lambda row, _: changed[row]), is_html


def _may_be_mojibake(texts: Texts) -> NDArray[np.bool_]:
    """It has "Ã", an accented letter before more that is not ASCII, "√" or "¬"."""
    data = texts.data
    at = np.flatnonzero(data[:-2] >= 0xC2)
    first, second, third = data[at], data[at + 1], data[at + 2]
    is_sign = (first == 0xC3) & ((second == 0x83) | (third >= 0x80))
    is_sign |= ((first == 0xE2) & (second == 0x88) & (third == 0x9A)) | ((first == 0xC2) & (second == 0xAC))
    return np.diff(at[is_sign].searchsorted(texts.offsets)) > 0


def _mended(text: str) -> str:
    if not _MOJIBAKE.search(text):
        return text

    import ftfy

    lines = _CUT_QUOTE.sub("â€\x9d", text).split("\n")
    return "\n".join(ftfy.fix_encoding(line) if _MOJIBAKE.search(line) else line for line in lines)


def _page(fields: list[str], context: ReadContext) -> tuple[str, bool]:
    parts = [_field(field, context) for field in fields]
    if any(has_tags for _, has_tags in parts):
        return "<br>".join(part if has_tags else row_markup.as_html(part) for part, has_tags in parts), True
    return _unwrapped("\n".join([part for part, _ in parts])), False


def _field(text: str, context: ReadContext) -> tuple[str, bool]:
    """Return a field as HTML if it has tags, or else as plain text, and which of the two it is."""
    if row_markup.has_signs(text):
        text, has_tags = row_markup.read(text)
        if has_tags:
            return _own_html(text, context)
    if "<" in text:
        text = _SLACK_MENTION.sub("\t", text)
    return _own_words(text, context) if "\n" in text else text, False


def _own_words(text: str, context: ReadContext) -> str:
    """Treat a ticket as a mail, a chat as a transcript, and a book as its file."""
    if "PROJECT GUTENBERG" in text[:START]:
        from pipeline.readers.prose import gutenberg

        text = gutenberg.book(text, context.tally)
    if _may_be_message(text, text[-TAIL:]):
        from pipeline.readers.prose import quoted_replies

        text = quoted_replies.removed_from_row(text, context)
    if _TWO_LABELS.match(f"\n{text[:START]}") or text.startswith("<"):
        from pipeline.readers.prose import transcripts

        text = transcripts.spoken(text, context.tally)
    return text


def _may_be_message(text: str, last_lines: str) -> bool:
    return "wrote:" in text or "From:" in text or bool(_OF_MESSAGE.search(last_lines))


def _own_html(markup: str, context: ReadContext) -> tuple[str, bool]:
    """A message in HTML becomes its own words as plain text. Other HTML stays as it is."""
    if "_signature" in markup or _may_be_message(markup, _TAGS.sub("\n", markup[-TAIL:])):
        from pipeline.readers.prose import quoted_replies

        if (text := quoted_replies.removed_from_html_row(markup, context)) is not None:
            return text, False
    return markup, True


def _unwrapped(text: str) -> str:
    """Join the lines of a mail or a PDF that was pasted in. Any long line shows that no margin broke them."""
    if not _RUNS_ON.search(text, 0, START):
        return text
    lines = text.replace("\r\n", "\n") if "\r" in text else text
    is_narrow = lines.count("\n") > 1 and max(map(len, lines.split("\n"))) <= WIDTHS[-1]
    mended = unwrap(lines) if is_narrow else mend(lines)
    return text if mended is lines else mended
