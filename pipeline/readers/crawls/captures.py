"""The page in a record of a WARC or ARC file: an HTTP response, or a file as the crawler saved it."""

import io
from typing import Any

from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParser

from pipeline.readers.content import html_as_utf8
from pipeline.readers.context import OTHER_MEDIA, OVERSIZE, PAGE_BYTES, Document

HTML_TYPES = ("text/html", "application/xhtml+xml")


def page_in(block: bytes, url: str, is_response: bool, content_type: str, payload_type: str) -> Document | str:
    """Return the page in a record's block, or why it holds none. The two types are those in the record's header."""
    if not url.lower().startswith(("http:", "https:", "file:")):
        return "not from the web"  # DNS answers, and the crawler's own logs.
    body, http = io.BytesIO(block), None
    if is_response and block.startswith(b"HTTP/"):
        http = StatusAndHeadersParser([], verify=False).parse(body)
        if (status := http.get_statuscode()) not in ("200", "203"):
            return "a redirect" if status.startswith("3") else "an error page or a part of a page"
        content_type = http.get_header("Content-Type", "")
    media_type = (payload_type or content_type).lower()
    is_html = media_type.startswith(HTML_TYPES)
    if not is_html and (not media_type.startswith("text/plain") or url.endswith("/robots.txt")):
        return OTHER_MEDIA
    payload = _payload(body, http) if http else block
    if payload is None:
        return "a content encoding that cannot be undone"
    if len(payload) > PAGE_BYTES:
        return OVERSIZE
    return Document(url, html_as_utf8(payload, content_type), is_html, crawled=True)


def _payload(body: io.BytesIO, http: Any) -> bytes | None:
    """Undo chunking and compression, up to a byte more than a page may hold."""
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
