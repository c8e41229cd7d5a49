"""What a file's name suggests. Content has the last word, but a name says what was expected."""

import posixpath
import re

from pipeline.readers.formats import BY_SUFFIX, CSV

PACKINGS = re.compile(r"(\.(gz|gzip|zst|zstd|bz2|xz))+$")
TABLES = set(CSV.suffixes.split())
MANY_PAGES = {suffix for suffix, known in BY_SUFFIX.items() if known.many_pages}
ONE_PAGE = set(BY_SUFFIX) - MANY_PAGES
_NOT_TEXT = """
    png jpg jpeg gif webp avif heic bmp tif tiff ico svg mp3 m4a wav ogg flac mp4 mov avi mkv webm woff woff2 ttf otf
    eot xls xlsx zip tar tgz 7z css js mjs map py pyc sh ini toml yaml yml lock
    md5 sha1 sha256 cdx cdxj
"""
NOT_TEXT = {f".{ending}" for ending in _NOT_TEXT.split()} - set(BY_SUFFIX)
"""Media, spreadsheets, code and checksums, as lie about in a copy of a site or a folder of downloads."""
OFFICE = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".epub"}


def suffix(name: str) -> str:
    """The ending that names a format, in lower case: ".wet" for "a.warc.WET.gz"."""
    base = PACKINGS.sub("", posixpath.basename(name).lower())
    return ".seq" if base.startswith("textdata-") else posixpath.splitext(base)[1]


def promises_data(name: str) -> bool:
    """Whether the name is that of a file of many pages. Plain ".json" is not, since projects are full of those."""
    return suffix(name) in MANY_PAGES or (suffix(name) == ".json" and is_packed(name))


def is_packed(name: str) -> bool:
    return PACKINGS.search(name.lower()) is not None
