"""A text file as a page."""

from collections.abc import Iterator

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import PAGE_BYTES, Document, ReadContext
from pipeline.readers.prose import gutenberg, transcripts
from pipeline.readers.prose.wrapping import unwrap, with_tabs


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    for text in parts(content, context):
        own = gutenberg.book(text, context.tally)
        said = transcripts.spoken(own, context.tally)
        yield Document(None, (unwrap(with_tabs(own)) if said is own else said).encode())


def parts(content: Content, context: ReadContext) -> Iterator[str]:
    """Give a file's text whole, or in parts if it is larger than a page may be."""
    context.unit, context.number = "part", 1
    rest = b""
    with content.text() as text:
        while more := text.read(PAGE_BYTES // 4):  # A character takes up to four bytes.
            rest += utf8(more)
            while len(rest) > PAGE_BYTES:
                end = _end_of_part(rest)
                yield rest[:end].decode()
                rest = rest[end:]
                context.number += 1
                context.tally.totals["long_text_splits"] += 1
    yield rest.decode()


def _end_of_part(text: bytes) -> int:
    """Cut at the last paragraph, line, word or character that fits."""
    for boundary in b"\n\n", b"\n", b" ":
        if (end := text.rfind(boundary, PAGE_BYTES // 2, PAGE_BYTES)) >= 0:
            return end + len(boundary)
    return len(text[:PAGE_BYTES].decode(errors="ignore").encode())
