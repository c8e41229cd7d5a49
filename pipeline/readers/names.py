"""What a file's name suggests. Content has the last word, but a name says what was expected."""

import posixpath
import re
from collections.abc import Iterable

from pipeline.readers import reading
from pipeline.readers.formats import BY_SUFFIX, CSV, MBOX, TAR, XLSX, ZIP, Format

PACKINGS = re.compile(r"(\.(gz|gzip|zst|zstd|bz2|xz))+$")
TABLES = {*CSV.suffixes.split(), *XLSX.suffixes.split()}
MANY_PAGES = {suffix for suffix, known in BY_SUFFIX.items() if known.many_pages}
DOCUMENTS = {suffix for suffix, known in BY_SUFFIX.items() if known.reader and not known.many_pages}
_CONTAINERS = {suffix for known in (ZIP, TAR, MBOX) for suffix in known.suffixes.split()}
_BOOKKEEPING = ("_SUCCESS", "__MACOSX")
_NOT_TEXT = """
    png jpg jpeg gif webp avif heic bmp tif tiff ico svg mp3 m4a wav ogg flac mp4 mov avi mkv webm woff woff2 ttf otf
    eot css js mjs ts tsx jsx map py pyc sh c h cc cpp hpp java go rs rb php cs sql sty cls aux ini toml yaml yml lock
    jar whl apk npz md5 sha1 sha256 cdx cdxj
"""
NOT_TEXT = {f".{ending}" for ending in _NOT_TEXT.split()}
"""Media, code and checksums, as lie about in a copy of a site or a folder of downloads."""


def suffix(name: str) -> str:
    """The ending that names a format, in lower case: ".wet" for "a.warc.WET.gz". Sphinx publishes ".rst.txt"."""
    base = PACKINGS.sub("", posixpath.basename(name).lower())
    stem, last = posixpath.splitext(base)
    both = posixpath.splitext(stem)[1] + last
    return ".seq" if base.startswith("textdata-") else both if both in BY_SUFFIX else last


def promises_data(name: str) -> bool:
    """Whether the name is that of a file of many pages. Plain ".json" is not, since projects are full of those."""
    return suffix(name) in MANY_PAGES - _CONTAINERS or (suffix(name) == ".json" and is_packed(name))


def must_hold_pages(name: str) -> bool:
    """Whether it is an error if a file that merely turned up in a folder holds something else."""
    return promises_data(name) and suffix(name) not in TABLES


def why_hidden(parts: Iterable[str]) -> str:
    """Why a path in a folder or an archive is passed over, given its parts, or nothing."""
    hidden = any(part.startswith((".", "~$")) or part.endswith("~") or part in _BOOKKEEPING for part in parts)
    return "hidden, or a backup" * hidden


def why_unread(name: str) -> str:
    """Why a file in a folder or an archive is not even opened, or nothing."""
    if known := BY_SUFFIX.get(suffix(name)):
        return "" if known.reader else not_read(known)
    return reading.NOT_TEXT * (suffix(name) in NOT_TEXT)


def not_read(known: Format) -> str:
    return f"{known.name}, which is not read"


def is_packed(name: str) -> bool:
    return PACKINGS.search(name.lower()) is not None
