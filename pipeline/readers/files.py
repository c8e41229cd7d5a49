"""Tell a file's format, and read it."""

import pkgutil
import re
from collections.abc import Iterator
from typing import IO

from pipeline.readers import names
from pipeline.readers.content import Content
from pipeline.readers.formats import BY_SUFFIX, FORMATS, HTML, TEXT, Format
from pipeline.readers.reading import Damage, Document, NotPages, Reading, Rows

_S3_ERROR = re.compile(r"\s*(<\?xml[^>]*>\s*)?<Error>\s*<Code>([^<]{0,80})")
_OTHER_MARKUP = re.compile(r"\s*(<\?xml|<svg|\{\\rtf|%PDF-)")
_TITLE = re.compile(r"<(?:title|h1)[^>]*>\s*([^<\n]{1,80})", re.I)
_CONVERT = "Convert it to text, HTML, JSON Lines, CSV, Parquet, WET or WARC"


def read_file(stored: IO[bytes], name: str, reading: Reading) -> Iterator[Document | Rows]:
    content = Content(stored, name, reading.text_field, reading.threads)
    yield from pkgutil.resolve_name(identify(content).reader)(content, reading)


def identify(content: Content) -> Format:
    """Raise `Damage` for a file that is not what its name promises nor anything else that holds pages."""
    suffix = names.suffix(content.name)
    named = BY_SUFFIX.get(suffix)
    found = next((known for known in FORMATS if known.sniffer and known.sniffer(content)), None)
    data_expected = suffix in names.MANY_PAGES or suffix == ".json" or names.is_packed(content.name)
    if found is HTML and named is not HTML and data_expected:
        title = _TITLE.search(content.start)
        raise _error_page(title[1].strip() if title else "HTML")
    if found:
        return found
    if content.encoding is None:
        if names.promises_data(content.name):
            raise _unlike_its_name(suffix, repr(content.magic[:12])[1:])
        raise NotPages("is neither text nor a known format of pages", _CONVERT)
    if error := _S3_ERROR.match(content.start):
        raise _error_page(error[2])
    if content.start.startswith("version https://git-lfs"):
        raise Damage("is a Git LFS pointer in place of the data", "Run `git lfs pull`")
    if named and named.many_pages and not content.start.strip():
        raise Damage("is empty")
    if named and named.signed:
        raise _unlike_its_name(suffix, repr(content.start[:40]))
    if named in (None, TEXT) and (suffix == ".json" or _OTHER_MARKUP.match(content.start)):
        raise NotPages("is markup or data of a kind that holds no pages", _CONVERT)
    return named or TEXT


def _error_page(title: str) -> Damage:
    return Damage(f"is a web server's reply ({title!r}) that was saved in place of the data", "Download it again")


def _unlike_its_name(suffix: str, start: str) -> Damage:
    return Damage(f"is named as a {suffix} file but starts with {start}, which is no known format")
