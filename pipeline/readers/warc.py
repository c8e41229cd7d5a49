"""The pages among the records of a WET, WARC or ARC file."""

import io
import re
from collections.abc import Iterator

from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParser

from pipeline.readers.charsets import html_as_utf8, valid_utf8
from pipeline.readers.content import Content
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Document, Reading
from pipeline.readers.records import records

HTML_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_MEDIA = "neither HTML nor plain text"
_ARC_DATE = re.compile(r"(\d{4})" + r"(\d\d)" * 5)
_HTTP = StatusAndHeadersParser([], verify=False)


def read(content: Content, reading: Reading) -> Iterator[Document]:
    kind = "arc" if content.magic.startswith(b"filedesc:") else "warc"
    for record, block in records(content.stream(), kind, reading):
        found: Document | str | None = None
        if record.rec_type == "conversion":
            found = _conversion(record, block, reading)
        elif record.rec_type in ("response", "resource"):
            found = _capture(record, block)
        elif record.rec_type in ("revisit", "continuation"):
            found = f"a {record.rec_type} record"
        if isinstance(found, str):
            reading.tally.drop("records", found)
        elif found:
            yield found


def _conversion(record: ArcWarcRecord, block: bytes | None, reading: Reading) -> Document | str | None:
    header = record.rec_headers.get_header
    if (record.content_type or "").startswith(("image/", "audio/", "video/", "application/pdf")):
        return _OTHER_MEDIA
    language = header("WARC-Identified-Content-Language", "").partition(",")[0].strip()
    if reading.english_only and language not in ("", "eng"):
        reading.drop_page("labelled as another language")
    elif block is None:
        reading.drop_page(OVERSIZE)
    else:
        return Document(header("WARC-Target-URI"), valid_utf8(block), date=_date(record), crawled=True)
    return None


def _capture(record: ArcWarcRecord, block: bytes | None) -> Document | str:
    """The page that a crawler saved, or why the record holds none."""
    header = record.rec_headers.get_header
    url = header("WARC-Target-URI") or header("uri") or ""
    if block is None:
        return OVERSIZE
    if not url.lower().startswith(("http:", "https:", "file:")):
        return "not from the web"  # DNS answers, and the crawler's own logs.
    content_type = record.content_type or ""
    record.raw_stream = io.BytesIO(block)
    if record.rec_type == "response" and block.startswith(b"HTTP/"):
        record.http_headers = _HTTP.parse(record.raw_stream)
        status = record.http_headers.get_statuscode()
        if status not in ("200", "203"):
            return "a redirect" if status.startswith("3") else "an error page or a part of a page"
        content_type = record.http_headers.get_header("Content-Type", "")
    media_type = (header("WARC-Identified-Payload-Type") or content_type).lower()
    is_html = media_type.startswith(HTML_TYPES)
    if not is_html and (not media_type.startswith("text/plain") or url.endswith("/robots.txt")):
        return _OTHER_MEDIA
    payload = _payload(record)
    if payload is None:
        return "a content encoding that cannot be undone"
    if len(payload) > PAGE_BYTES:
        return OVERSIZE
    return Document(url, html_as_utf8(payload, content_type), is_html, date=_date(record), crawled=True)


def _date(record: ArcWarcRecord) -> str:
    """When the page was fetched, in ISO 8601. ARC gives the same fields with nothing between them."""
    header = record.rec_headers.get_header
    return header("WARC-Date") or _ARC_DATE.sub(r"\1-\2-\3T\4:\5:\6Z", header("archive-date", ""))


def _payload(record: ArcWarcRecord) -> bytes | None:
    """Undo chunking and compression, up to a byte more than a page may hold."""
    stream = record.content_stream()
    encoding = record.http_headers.get_header("Content-Encoding", "").lower() if record.http_headers else ""
    if encoding not in ("br", "zstd"):
        return stream.read(PAGE_BYTES + 1)

    import urllib3  # warcio has no zstd, and its brotli has no bound on the output.

    record.http_headers.remove_header("Content-Encoding")
    packed = io.BytesIO(record.content_stream().read())
    try:
        return urllib3.HTTPResponse(packed, {"content-encoding": encoding}, preload_content=False).read(PAGE_BYTES + 1)
    except urllib3.exceptions.DecodeError:
        return None
