"""A PDF, page by page."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from pipeline.addresses import safe_links
from pipeline.readers.content import Content, utf8
from pipeline.readers.context import Damage, Document, ReadContext, Unreadable, locked
from pipeline.readers.documents import confined
from pipeline.readers.documents.pdf import blocks, lines, paragraphs, running_headers
from pipeline.readers.prose.hyphens import mended

SCAN = "a scan with no text"
TAIL_BYTES = 4 << 20
"""The mark of a PDF's end lies within these last bytes."""
_OBJECT = re.compile(rb"\s*+(%[^\r\n]*+\s*+)*+\d+ \d+ obj")
_PAGE_BREAK = "\f"


class _Extract(NamedTuple):
    texts: list[str]
    scans: set[int]
    running_lines: list[str]


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with content.seekable() as stream:
        texts, scans, running = confined.run(_extract, _trimmed(stream, content.head.find(b"%PDF-")))
    if not any(texts):
        raise Unreadable("is a scan, or has no text for another reason", "Run OCR on it, as `ocrmypdf` does", SCAN)
    context.tally.drop("blocks", "a running header or footer", len(running), safe_links("".join(running[:1])))
    for number, text in enumerate(mended(_PAGE_BREAK.join(texts)).split(_PAGE_BREAK), 1):
        if number in scans:
            context.drop_page(SCAN)
        else:
            yield Document(None, utf8(text), place=f", page {number}")


def _trimmed(stream: IO[bytes], start: int) -> IO[bytes]:
    """Leave out what stands before a PDF or after it. Of one that is cut, PDFium would give the pages that it finds."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(max(size - TAIL_BYTES, 0))
    _, mark, after = stream.read().rpartition(b"%%EOF")
    if not mark or _OBJECT.match(after):
        raise Damage("lacks the mark that a PDF ends with, so it is cut")
    if not start and not after.strip():
        return stream
    stream.seek(start)
    return io.BytesIO(stream.read(size - len(after) - start))


def _extract(stream: IO[bytes]) -> _Extract:
    """Forms are never set up, so no script in the file runs."""
    pages, scans = [], set()
    try:
        for number, page in enumerate(pdfium.PdfDocument(stream), 1):
            pages.append(lines.of(page))
            if not pages[-1].lines and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                scans.add(number)
            page.close()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise locked() from None
        raise Damage(f"is a corrupt PDF{f' at page {len(pages) + 1}' * bool(pages)}") from None
    bodies, running = running_headers.removed(pages)
    texts = paragraphs.texts([blocks.in_reading_order(body) for body in bodies])
    stamps = Counter(text for page in pages for text in {line.text for side in page.sideways for line in side})
    for number, page in enumerate(pages):
        for side in page.sideways:
            # A stamp up the margin is on most pages. The cells of a table on its side may repeat on a few.
            stamped = {line for line in side if stamps[line.text] > max(len(pages) / 2, 1)}
            running += sorted(line.text for line in stamped)
            [text] = paragraphs.texts([blocks.in_reading_order([line for line in side if line not in stamped])])
            texts[number] = f"{texts[number]}\n{text}".strip()
    return _Extract(texts, scans, running)
