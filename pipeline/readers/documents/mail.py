"""E-mail: a page for each message, of what its sender wrote."""

import email
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial

from pipeline.readers.content import Content, html_as_utf8, utf8
from pipeline.readers.context import OVERSIZE, RECORD_BYTES, Damage, Document, ReadContext
from pipeline.readers.formats import MBOX_OPENING, apple_mail_opening, mailbox
from pipeline.readers.prose import quoted_replies, signatures
from pipeline.readers.prose.wrapping import unwrap

_OPENING = re.compile(rb"(\xef\xbb\xbf)?" + MBOX_OPENING.encode())
_ESCAPED = re.compile(rb">+From ")
_FLOWED = re.compile(r"(?<!^--) \n(?=[^>\n])(?!-- \n) ?", re.MULTILINE)
_STUFFED = re.compile(r"^ (?=>)", re.MULTILINE)
"""In flowed text, this space says that the line is no quotation."""
_WORD = re.compile(r"[\w-]+")


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    is_wide = (content.encoding or "").startswith(("utf-16", "utf-32"))
    stream = io.BytesIO(utf8(content.whole_text())) if is_wide else content.stream()
    is_mbox = mailbox(content)
    lines = iter(partial(stream.readline, 1 << 20), b"")
    for context.number, message in enumerate(_messages(lines, is_mbox), 1):
        context.unit = "message"
        if len(message) > RECORD_BYTES:
            context.drop_page(OVERSIZE)
            continue
        if apple_mail_opening(content):
            message = _less_apple_wrapping(message)
        try:
            page = _page(email.message_from_bytes(message.removeprefix(b"\xef\xbb\xbf")), context)
        except RecursionError:
            raise Damage("has parts nested too deeply in {place}", "Remove that message") from None
        yield page._replace(place=f", message {context.number}" * is_mbox)


def _messages(lines: Iterator[bytes], is_mbox: bool) -> Iterator[bytearray]:
    """`mailbox` needs a file on the disk, and takes any line that opens with "From " for a new message."""
    message = bytearray()
    for line in lines:
        if is_mbox and _OPENING.match(line):
            if message:
                yield message
            message = bytearray()
        elif len(message) <= RECORD_BYTES:
            message += line[1:] if is_mbox and _ESCAPED.match(line) else line
    yield message


def _less_apple_wrapping(file: bytearray) -> bytearray:
    """A list of properties follows the message. The size on the first line is wrong once line ends have changed."""
    end = file.rfind(b"<?xml")
    return file[file.find(b"\n") + 1 : end if end > 0 and b"<plist" in file[end:] else None]


def _page(message: Message, context: ReadContext) -> Document:
    texts = [quoted_replies.removed(text, context) for text in _texts(message, context)]
    date = ""
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(str(message.get("Date", ""))).isoformat()
    return Document(None, utf8(unwrap("\n".join(texts))), date=date)


def _texts(part: Message, context: ReadContext) -> list[str]:
    """The text of each part that is shown. Of alternatives, the first with any text is taken: most often plain."""
    kind = part.get_content_type()
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind == "multipart/alternative":
            children.sort(key=_marks_signature, reverse=True)
        texts = (_texts(child, context) for child in children)
        return next(filter(any, texts), []) if kind == "multipart/alternative" else [t for some in texts for t in some]
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        context.tally.drop("blocks", "an attachment of an e-mail")
        return []
    if encoding := _WORD.search(str(part.get("Content-Transfer-Encoding", ""))):
        part.replace_header("Content-Transfer-Encoding", encoding[0])  # `email` knows it only with nothing around it.
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    data = html_as_utf8(payload, f"{kind}; charset={part.get_content_charset('')}")
    if kind == "text/html":
        return [quoted_replies.text_of_html(data, context)]
    text = data.decode().replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        text = _FLOWED.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
        text = _STUFFED.sub("\t", text)
    return [text.rstrip().lstrip("\n")]


def _marks_signature(part: Message) -> bool:
    """Only HTML says where a signature starts, so it is then read in place of the plain text."""
    pages = (each.get_payload(decode=True) for each in part.walk() if each.get_content_type() == "text/html")
    return any(signatures.MARK.search(page) for page in pages if isinstance(page, bytes))
