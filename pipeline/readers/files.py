"""Tell a file's format, and read it."""

import pkgutil
import re
from collections.abc import Iterator
from typing import IO

from pipeline.readers import names
from pipeline.readers.content import Content
from pipeline.readers.formats import BY_SUFFIX, FORMATS, HTML, TEXT, XML, Format
from pipeline.readers.reading import FETCH_AGAIN, Damage, Document, NotPages, Reading, Rows, Unreadable

_S3_ERROR = re.compile(r"\s*(<\?xml[^>]*>\s*)?<Error>\s*<Code>([^<]{0,80})")
_XML = re.compile(r"\s*(<\?xml|<svg|<!DOCTYPE|<[\w:]+ xmlns)")
_TITLE = re.compile(r"<(?:title|h1)[^>]*>\s*([^<\n]{1,80})", re.I)
_CONVERT = "Convert it to text, HTML, PDF, JSON Lines, CSV, Parquet, WET or WARC"


def read_file(stored: IO[bytes], name: str, reading: Reading) -> Iterator[Document | Rows]:
    yield from read_content(Content(stored, name, reading.text_field, reading.threads), reading)


def read_content(content: Content, reading: Reading) -> Iterator[Document | Rows]:
    found = identify(content)
    if not found.reader:
        raise Unreadable(f"is {found.name}, which phrasemill does not read", found.advice, names.not_read(found))
    return pkgutil.resolve_name(found.reader)(content, reading)


def identify(content: Content) -> Format:
    """Raise `Damage` for a file that is not what its name promises nor of any other known format."""
    suffix = names.suffix(content.name)
    named = BY_SUFFIX.get(suffix, TEXT)
    found = next((known for known in FORMATS if known.sniffer and known.sniffer(content)), None)
    data_expected = named.many_pages or named.signed or suffix == ".json" or names.is_packed(content.name)
    if found is HTML and named is not HTML and data_expected:
        title = _TITLE.search(content.start)
        raise _error_page(title[1].strip() if title else "HTML")
    if found:
        return found
    if error := _S3_ERROR.match(content.start):
        raise _error_page(error[2])
    if content.start.startswith("version https://git-lfs"):
        raise Damage("is a Git LFS pointer in place of the data", "Run `git lfs pull`")
    if (named.many_pages or named.signed) and not content.head.strip():
        raise Damage("is empty") if names.promises_data(content.name) else Unreadable("is empty", FETCH_AGAIN, "empty")
    if not named.reader:
        return named
    if named.signed or (content.encoding is None and names.promises_data(content.name)):
        start = repr(content.start[:40]) if content.encoding else repr(content.magic[:12])[1:]
        raise Damage(f"is named as a {suffix} file but starts with {start}, which is no known format")
    if content.encoding is None:
        raise NotPages("is neither text nor a known format of pages", _CONVERT)
    if named is TEXT and suffix == ".json":
        raise NotPages("is JSON of a kind that holds no pages", _CONVERT)
    return XML if named is TEXT and _XML.match(content.start) else named


def _error_page(title: str) -> Damage:
    return Damage(f"is a web server's reply ({title!r}) that was saved in place of the data", "Download it again")
