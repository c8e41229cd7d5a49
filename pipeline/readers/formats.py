"""The table of formats: how each is known, and what reads it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipeline.readers import delimited
from pipeline.readers.content import Content

Sniffer = Callable[[Content], object]


class Format(NamedTuple):
    name: str
    reader: str
    """A function, imported when it is first needed, that takes a `Content` and a `Reading` and yields `Document`s."""
    suffixes: str = ""
    sniffer: Sniffer | None = None
    """Whether a file's content shows it to be of this format, whatever its name."""
    many_pages: bool = False
    signed: bool = False
    """Whether the sniffer knows every sound file. If not, a text file is also taken at its suffix."""


def magic(pattern: bytes) -> Sniffer:
    return lambda content: re.match(pattern, content.magic, re.DOTALL)


def opening(pattern: str) -> Sniffer:
    return lambda content: re.match(pattern, content.start, re.DOTALL)


def _has_header(content: Content) -> bool:
    return delimited.looks_like_table(content.start, content.text_field)


_WARC = magic(rb"(\xef\xbb\xbf)?\s*WARC/\d\.\d+(\r?\n|\r?$)")
_HTML = opening(r"(?i)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body|title)[\s>]")

HTML = Format("HTML", "pipeline.readers.html:read", ".html .htm .xhtml", _HTML)
TEXT = Format("text", "pipeline.readers.plain_text:read", ".txt .text")
CSV = Format("CSV", "pipeline.readers.delimited:read", ".csv .tsv", _has_header, many_pages=True)

# fmt: off
FORMATS = (
    Format("WARC", "pipeline.readers.warc:read", ".wet .warc", _WARC, many_pages=True, signed=True),
    Format("ARC", "pipeline.readers.warc:read", ".arc", magic(rb"filedesc://"), many_pages=True, signed=True),
    Format("SequenceFile", "pipeline.readers.sequencefile:read", ".seq", magic(rb"SEQ[\x00-\x08]"),
           many_pages=True, signed=True),
    Format("Parquet", "pipeline.readers.parquet:read", ".parquet", magic(rb"PAR1[\x00-\x1f]"),
           many_pages=True, signed=True),
    Format("Arrow", "pipeline.readers.arrow:read", ".arrow .arrows .feather",
           magic(rb"ARROW1\0\0|\xff{4}...\0.\0\0\0"), many_pages=True, signed=True),

    Format("JSON", "pipeline.readers.json_lines:read", ".jsonl .ndjson", opening(r'\s*(\[\s*)?\{\s*["}]'),
           many_pages=True),
    HTML,
    CSV,
    Format("Markdown", "pipeline.readers.markdown:read", ".md .markdown .mdx"),
    Format("reStructuredText", "pipeline.readers.rst:read", ".rst"),
    TEXT,
)
"""The first whose sniffer knows a file reads it. Those that need only its first bytes are cheap, and come first."""
# fmt: on

BY_SUFFIX = {suffix: known for known in FORMATS for suffix in known.suffixes.split()}
