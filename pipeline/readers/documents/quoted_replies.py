"""Leave out what a message quotes of earlier ones, and its signature. A thread would count each sentence many times."""

import re

from pipeline.readers.context import ReadContext
from pipeline.readers.documents import signatures

SIGNATURE = "a signature"
_OUTLOOK_HEADER = r"\*?From:.*\n(?:.*\n){0,2}?\*?(?:Sent|Date):.*\n(?:.*\n){0,8}?\*?(?:To|Subject):"
_THE_REST = re.compile(
    rf"^(?: *-{{2,20}} ?(?:Original|Forwarded) [Mm]essage|Begin forwarded message:|{_OUTLOOK_HEADER})", re.M
)
"""All below one of these is an earlier message."""
_ATTRIBUTION = re.compile(
    r"^(?:On [^\n]{0,150}\d[^\n]{0,150}(?:\n(?!>)[^\n]{0,150})?\bwrote:"
    r"|(?!>)[^\n]{1,150} (?:wrote|writes):(?=\s{1,9}>)) *$",
    re.M,
)
_QUOTED = re.compile(r"(?:^ {0,3}>.*\n?)++", re.MULTILINE)
_BLOCKQUOTE = re.compile(rb"<(/?)blockquote\b", re.IGNORECASE)


def removed(text: str, context: ReadContext) -> str:
    count = 0
    for attribution in _ATTRIBUTION.finditer(text):
        if not text[attribution.end() : attribution.end() + 20].lstrip().startswith(">"):
            text, count = text[: attribution.start()], 1  # The earlier message follows, with nothing to mark it.
            break
    text, quotes = _QUOTED.subn("\n", _ATTRIBUTION.sub("", text))
    if rest := _THE_REST.search(text):
        text, count = text[: rest.start()], count + 1
    context.tally.drop("blocks", "a quoted reply", count + quotes)
    text = text.strip()
    unsigned = text if context.include_hidden else signatures.removed(text)
    context.tally.drop("blocks", SIGNATURE, unsigned != text)
    return unsigned


def text_of_html(markup: bytes, context: ReadContext) -> str:
    """The lines of a message in HTML, with `>` for each quotation as plain text would have it."""
    from pipeline.readers.prose import html, html_tags

    kept, depth = [], 0
    first, *rest = _BLOCKQUOTE.split(markup)
    for closes, piece in zip(rest[::2], rest[1::2], strict=True):
        depth = max(depth + (-1 if closes else 1), 0)
        if not depth:
            kept.append(b"<p>&gt;<p" + piece)
    own = first + b"".join(kept)
    if context.include_hidden:
        return html.to_text(own).decode()
    own = html.visible(own, context.tally)
    unsigned, count = html_tags.without_hidden(html.hiding(own, signatures.MARKED))
    if not (text := html.to_text(unsigned)).strip(b">\n"):  # Some people type the whole message into its place.
        return html.to_text(own).decode()
    context.tally.drop("blocks", SIGNATURE, count)
    return text.decode()
