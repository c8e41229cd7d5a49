"""The pages among the records of a WET, WARC or ARC file."""

import io
from collections.abc import Iterator
from typing import Any

from pipeline.addresses import safe_name
from pipeline.readers.content import Content, html_as_utf8, valid_utf8
from pipeline.readers.context import OVERSIZE, PAGE_BYTES, Document, ReadContext, names_another_language
from pipeline.readers.crawls.records import RECORD_TYPES, Record, records

HTML_TYPES = ("text/html", "application/xhtml+xml")
_OTHER_MEDIA = "neither HTML nor plain text"


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    for record in records(content.stream(), content.magic.startswith(b"filedesc:"), context):
        found: Document | str | None = None
        if record.kind == "conversion":
            found = _conversion(record, context)
        elif record.kind in ("response", "resource"):
            found = _capture(record)
        elif record.kind in ("revisit", "continuation"):
            found = f"a {record.kind} record"
        elif record.kind not in RECORD_TYPES:
            found = "a record of an unknown type"
        if isinstance(found, str):
            context.tally.drop("records", found, example=safe_name(record.url))
        elif found:
            yield found


def _page(record: Record, content: bytes, is_html: bool = False) -> Document:
    return Document(record.url or None, content, is_html, date=record.header.get("warc-date", ""), crawled=True)


def _conversion(record: Record, context: ReadContext) -> Document | str | None:
    if record.header.get("content-type", "").startswith(("image/", "audio/", "video/", "application/pdf")):
        return _OTHER_MEDIA
    language = record.header.get("warc-identified-content-language", "")
    if context.english_only and names_another_language(language):
        context.drop_page("labelled as another language", safe_name(record.url))
    elif record.block is None:
        context.drop_page(OVERSIZE)
    else:
        return _page(record, valid_utf8(record.block))
    return None


def _capture(record: Record) -> Document | str:
    """The page that a crawler saved, or why the record holds none."""
    from warcio.statusandheaders import StatusAndHeadersParser

    if record.block is None:
        return OVERSIZE
    if not record.url.lower().startswith(("http:", "https:", "file:")):
        return "not from the web"  # DNS answers, and the crawler's own logs.
    content_type, body, http = record.header.get("content-type", ""), io.BytesIO(record.block), None
    if record.kind == "response" and record.block.startswith(b"HTTP/"):
        http = StatusAndHeadersParser([], verify=False).parse(body)
        if (status := http.get_statuscode()) not in ("200", "203"):
            return "a redirect" if status.startswith("3") else "an error page or a part of a page"
        content_type = http.get_header("Content-Type", "")
    media_type = (record.header.get("warc-identified-payload-type") or content_type).lower()
    is_html = media_type.startswith(HTML_TYPES)
    if not is_html and (not media_type.startswith("text/plain") or record.url.endswith("/robots.txt")):
        return _OTHER_MEDIA
    payload = _payload(body, http) if http else record.block
    if payload is None:
        return "a content encoding that cannot be undone"
    return OVERSIZE if len(payload) > PAGE_BYTES else _page(record, html_as_utf8(payload, content_type), is_html)


def _payload(body: io.BytesIO, http: Any) -> bytes | None:
    """Undo chunking and compression, up to a byte more than a page may hold."""
    from warcio.recordloader import ArcWarcRecord

    response = ArcWarcRecord("warc", "response", None, body, http, None, None)
    encoding = http.get_header("Content-Encoding", "").lower()
    if encoding not in ("br", "zstd"):
        return response.content_stream().read(PAGE_BYTES + 1)

    import urllib3  # warcio has no zstd, and its brotli has no bound on the output.

    http.remove_header("Content-Encoding")
    packed = io.BytesIO(response.content_stream().read())
    try:
        return urllib3.HTTPResponse(packed, {"content-encoding": encoding}, preload_content=False).read(PAGE_BYTES + 1)
    except urllib3.exceptions.DecodeError:
        return None
