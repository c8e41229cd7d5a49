"""Leave out what a message quotes of earlier ones, and its signature. A thread would count each sentence many times."""

import re
from dataclasses import replace

from pipeline.readers.content import utf8
from pipeline.readers.context import ReadContext
from pipeline.readers.prose import signatures
from pipeline.tally import Tally

SIGNATURE = "a signature"
_OUTLOOK_HEADER = r"\*?From:.*\n(?:.*\n){0,2}?\*?(?:Sent|Date):.*\n(?:.*\n){0,8}?\*?(?:To|Subject):"
_DIVIDER = r" *-{2,20} ?(?:Original|Forwarded) [Mm]essage|Begin forwarded message:|_{10,80}\n(?=From:)"
_THE_REST = re.compile(rf"^(?:{_DIVIDER}|{_OUTLOOK_HEADER})", re.MULTILINE)
"""All below one of these is an earlier message."""
_ATTRIBUTION = re.compile(
    r"^(?:On [^\n]{0,150}\d[^\n]{0,150}(?:\n(?!>)[^\n]{0,150})?\bwrote:"
    r"|(?!>)[^\n]{1,150} (?:wrote|writes):(?=\s{1,9}>)) *$",
    re.M,
)
_QUOTED = re.compile(r"(?:^ {0,3}>.*\n?)++", re.MULTILINE)
_ESCAPED_FROM = re.compile(r"(wrote:\s{1,9}>|^>.*\n(?:>.*\n?)++)|^>(?=From )", re.MULTILINE)
"""A mailbox puts ">" before the writer's own "From". The group passes over true quotations."""
_DATED = re.compile(
    r"\w@\w|\d:\d\d.*\b\d{4}\b|(\b\d{4}\b|\d/\d).*\d:\d\d|\b\d{4},? ([A-Z]\w+ ){1,3}wrote:\s*>", re.DOTALL
)
"""What a mail program writes into an attribution, and an author who quotes someone does not."""
_OWN_HEADER = re.compile(r"\s*+(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+){2,}+")
_BLOCKQUOTE = re.compile(rb"<(/?)blockquote\b", re.IGNORECASE)


def removed(text: str, context: ReadContext) -> str:
    text, count = _ESCAPED_FROM.sub(r"\1", text) if ">From " in text else text, 0
    for attribution in _ATTRIBUTION.finditer(text):
        if not text[attribution.end() : attribution.end() + 20].lstrip().startswith(">"):
            text, count = text[: attribution.start()], 1  # The earlier message follows, with nothing to mark it.
            break
    text, quotes = _QUOTED.subn("\n", _ATTRIBUTION.sub("", text))
    if rest := _THE_REST.search(text):
        text, count = text[: rest.start()], count + 1
    context.tally.drop("blocks", "a quoted reply", count + quotes)
    return _unsigned(text.strip(), context)


def removed_from_row(text: str, context: ReadContext) -> str:
    """As `removed`, for a text that shows itself to be a message. A review or an article keeps its quotations."""
    lines = text.replace("\r\n", "\n")
    start = header.end() if (header := _OWN_HEADER.match(lines)) and "From:" in header[0] else 0
    body = lines[start:]
    if _is_reply(body):
        own = removed(body, context)
    elif signatures.is_signed(body):
        own = _unsigned(body.strip(), context)
    else:
        return text
    return lines[:start] + own


def removed_from_html_row(markup: str, context: ReadContext) -> str | None:
    """The writer's own words as plain text, or None if the row is no message."""
    data = utf8(markup)
    text = text_of_html(data, replace(context, tally=Tally()))
    if _is_reply(text):
        return removed(text_of_html(data, context), context)
    is_signed = signatures.is_signed(text) or b"gmail_signature" in data
    return (
        _unsigned(text_of_html(data, context).strip(), context) if is_signed and not _BLOCKQUOTE.search(data) else None
    )


def _is_reply(text: str) -> bool:
    text = text.replace("\n> On ", "\nOn ")  # Apple Mail quotes its attribution too.
    attributions = _ATTRIBUTION.finditer(text) if "wrote:" in text else ()
    if any(_DATED.search(text, each.start(), each.end() + 3) for each in attributions):
        return True
    rest = _THE_REST.search(text) if "From:" in text or "essage" in text else None
    return bool(rest and text[: rest.start()].strip())  # A row that is only a forwarded message is that message.


def _unsigned(text: str, context: ReadContext) -> str:
    unsigned = text if context.include_hidden else signatures.removed(text)
    context.tally.drop("blocks", SIGNATURE, unsigned != text)
    return unsigned


def text_of_html(markup: bytes, context: ReadContext) -> str:
    """The lines of a message in HTML, with `>` for each quotation as plain text would have it."""
    from pipeline.readers.prose import html, html_styles, html_tags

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
    unsigned, count = html_tags.without_hidden(html_styles.hiding(own, signatures.MARKED))
    if not (text := html.to_text(unsigned)).strip(b">\n"):  # Some people type the whole message into its place.
        return html.to_text(own).decode()
    context.tally.drop("blocks", SIGNATURE, count)
    return text.decode()
