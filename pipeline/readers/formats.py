"""Tell a file's format from its first bytes."""

import codecs
import re
from typing import IO, NamedTuple

from pipeline.readers import delimited, names
from pipeline.readers.charsets import encoding_of
from pipeline.readers.reading import Damage, NotPages
from pipeline.readers.streams import head

HEAD_BYTES = 1 << 20

_MAGIC = {
    "warc": re.compile(rb"(\xef\xbb\xbf)?\s*WARC/\d\.\d+(\r?\n|\r?$)"),
    "arc": re.compile(rb"filedesc://"),
    "sequencefile": re.compile(rb"SEQ[\x00-\x08]"),
    "parquet": re.compile(rb"PAR1[\x00-\x1f]"),
}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body|title)[\s>]", re.I | re.S)
_S3_ERROR = re.compile(r"\s*(<\?xml[^>]*>\s*)?<Error>\s*<Code>([^<]{0,80})")
_OTHER_MARKUP = re.compile(r"\s*(<\?xml|<svg|\{\\rtf|%PDF-)")
_TITLE = re.compile(r"<(?:title|h1)[^>]*>\s*([^<\n]{1,80})", re.I)
_CONVERT = "Convert it to text, HTML, JSON Lines, CSV, Parquet, WET or WARC"


class Format(NamedTuple):
    kind: str
    """One of the keys of `_MAGIC`, or "json", "csv", "html", "markdown", "rst" or "text"."""
    encoding: str = ""
    start: str = ""
    """The first lines, in a format that is text throughout."""

    @property
    def many_pages(self) -> bool:
        return self.kind not in ("html", "text", *names.MARKUP.values())


def identify(stored: IO[bytes], name: str, text_field: str = "") -> Format:
    """Raise `Damage` for a file that is not what its name promises nor anything else that holds pages."""
    magic = head(stored, 32)
    for kind, pattern in _MAGIC.items():
        if pattern.match(magic):
            return Format(kind)
    suffix = names.suffix(name)
    data = head(stored, HEAD_BYTES)
    encoding = encoding_of(data)
    if encoding is None:
        if names.promises_data(name):
            raise _unlike_its_name(suffix, repr(data[:12])[1:])
        raise NotPages("is neither text nor a known format of pages", _CONVERT)
    start = codecs.getincrementaldecoder(encoding)("replace").decode(data)
    return Format(_text_kind(start, name, text_field), encoding, start)


def _text_kind(start: str, name: str, text_field: str) -> str:
    suffix = names.suffix(name)
    if error := _S3_ERROR.match(start):
        raise _error_page(error[2])
    if start.startswith("version https://git-lfs"):
        raise Damage("is a Git LFS pointer in place of the data", "Run `git lfs pull`")
    if _JSON.match(start):
        return "json"
    if _HTML.match(start) or suffix in names.HTML:
        if suffix in names.MANY_PAGES or suffix == ".json" or (names.is_packed(name) and suffix not in names.HTML):
            title = _TITLE.search(start)
            raise _error_page(title[1].strip() if title else "HTML")
        return "html"
    if suffix in names.MANY_PAGES and not start.strip():
        raise Damage("is empty")
    if suffix in names.TABLES or delimited.looks_like_table(start, text_field):
        return "csv"
    if suffix in names.JSON_LINES:
        return "json"
    if suffix in names.MANY_PAGES:
        raise _unlike_its_name(suffix, repr(start[:40]))
    if suffix == ".json" or _OTHER_MARKUP.match(start):
        raise NotPages("is markup or data of a kind that holds no pages", _CONVERT)
    return names.MARKUP.get(suffix, "text")


def _error_page(title: str) -> Damage:
    return Damage(f"is a web server's reply ({title!r}) that was saved in place of the data", "Download it again")


def _unlike_its_name(suffix: str, start: str) -> Damage:
    return Damage(f"is named as a {suffix} file but starts with {start}, which is no known format")
