"""The table of formats: how each is known, and what reads it."""

from typing import NamedTuple

from pipeline.readers.content import Content
from pipeline.readers.sniffers import Sniffer, holding, magic, mail_header, mailbox, opening
from pipeline.readers.tables import delimited


class Format(NamedTuple):
    name: str
    reader: str
    """A function, imported when it is first needed, that takes a `Content` and a `Reading` and yields `Document`s."""
    suffixes: str = ""
    sniffer: Sniffer | None = None
    """Whether a file's content shows it to be of this format, whatever its name."""
    many_pages: bool = False
    """Whether even a small file is a collection, and so a segment of its own. A document is none."""
    signed: bool = False
    """Whether the sniffer knows every sound file. If not, a text file is also taken at its suffix."""
    advice: str = ""
    """What to do with a file of a format that has no reader."""


def refused(name: str, suffixes: str, sniffer: Sniffer | None, advice: str = "Convert it to text or HTML") -> Format:
    return Format(name, "", suffixes, sniffer, advice=advice)


def _has_header(content: Content) -> bool:
    return delimited.looks_like_table(content.start, content.text_field)


_WARC = magic(rb"(\xef\xbb\xbf)?\s*WARC/\d\.\d+(\r?\n|\r?$)")
_HTML = opening(r"(?i)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body|title)[\s>]")
_RESAVE = "Save it as DOCX, PPTX, XLSX or PDF"
_REPACK = "Unpack it, or pack it as zip, tar, gzip or zstd"
_AS_SRT = "Convert it to SRT or WebVTT"
_AS_ROWS = "Export it as CSV, XLSX, JSON Lines or Parquet"

# fmt: off
HTML = Format("HTML", "pipeline.readers.prose.html:read", ".html .htm .xhtml", _HTML)
TEXT = Format("text", "pipeline.readers.documents.plain_text:read", ".txt .text")
CSV = Format("CSV", "pipeline.readers.tables.delimited:read", ".csv .tsv", _has_header, many_pages=True)
ZIP = Format("zip", "pipeline.readers.unpacking.archives:read_zip", ".zip", magic(rb"PK(\x03\x04|\x05\x06)"),
             many_pages=True, signed=True)
TAR = Format("tar", "pipeline.readers.unpacking.archives:read_tar", ".tar .tgz .tbz2 .txz",
             magic(rb".{257}ustar(\x00|  \x00)"), many_pages=True, signed=True)
XLSX = Format("XLSX", "pipeline.readers.tables.workbook:read", ".xlsx .xlsm", holding(r"xl/workbook\.xml"),
              many_pages=True, signed=True)
XML = refused("XML", ".xml .sgml .docbook .dita .tmx .tbx .xlf .xliff .ttml .fb2 .rss", None)
MBOX = Format("mbox", "pipeline.readers.documents.mail:read", ".mbox", mailbox, many_pages=True)

FORMATS = (
    Format("WARC", "pipeline.readers.crawls.warc:read", ".wet .warc", _WARC, many_pages=True, signed=True),
    Format("ARC", "pipeline.readers.crawls.warc:read", ".arc", magic(rb"filedesc://"), many_pages=True, signed=True),
    Format("SequenceFile", "pipeline.readers.crawls.sequencefile:read", ".seq", magic(rb"SEQ[\x00-\x08]"),
           many_pages=True, signed=True),
    Format("Parquet", "pipeline.readers.tables.parquet:read", ".parquet", magic(rb"PAR1[\x00-\x1f]"),
           many_pages=True, signed=True),
    Format("Arrow", "pipeline.readers.tables.arrow:read", ".arrow .arrows .feather",
           magic(rb"ARROW1\0\0|\xff{4}...\0.\0\0\0"), many_pages=True, signed=True),
    TAR,
    Format("PDF", "pipeline.readers.documents.pdf.pages:read", ".pdf",
           magic(rb"(\xef\xbb\xbf)?\s*%PDF-\d"), signed=True),

    Format("DOCX", "pipeline.readers.documents.docx:read", ".docx .docm .dotx",
           holding(r"word/document\d*\.xml"), signed=True),
    Format("PPTX", "pipeline.readers.documents.pptx:read", ".pptx .pptm .ppsx",
           holding(r"ppt/presentation\.xml"), signed=True),
    XLSX,
    refused("an OpenDocument spreadsheet", ".ods", magic(rb"PK.{28}mimetype[\w/.]+\.spreadsheet"), _AS_ROWS),
    Format("ODT", "pipeline.readers.documents.odt:read", ".odt .ott .odp",
           holding(r"content\.xml", "mimetype"), signed=True),
    Format("EPUB", "pipeline.readers.documents.epub:read", ".epub", holding(r"META-INF/container\.xml"), signed=True),
    refused("an Office format", ".xlsb .vsdx .xps .oxps", holding(r"\[Content_Types\]\.xml"), _RESAVE),
    refused("an Apple iWork format", ".numbers", holding(r"Index/Document\.iwa"), _RESAVE),
    ZIP,

    refused("an old or password-locked Office format", ".doc .ppt .xls .msg", magic(rb"\xd0\xcf\x11\xe0"),
            f"{_RESAVE}, with no password"),
    refused("an Outlook mailbox", ".pst .ost", magic(rb"!BDN.{4}SM"), "Export it as mbox, as `readpst` does"),
    refused("a Kindle book", ".mobi .azw .azw3", magic(rb".{60}BOOKMOBI"), "Convert it to EPUB"),
    refused("DjVu", ".djvu", magic(rb"AT&TFORM"), "Convert it to PDF or text"),
    refused("compiled HTML help", ".chm", magic(rb"ITSF\x03\0"), _REPACK),
    refused("7-Zip", ".7z", magic(rb"7z\xbc\xaf"), _REPACK),
    refused("RAR", ".rar", magic(rb"Rar!\x1a\x07"), _REPACK),
    refused("LZ4", ".lz4", magic(rb"\x04\x22\x4d\x18"), _REPACK),
    refused("SQLite", ".sqlite .sqlite3", magic(rb"SQLite format 3\0"), _AS_ROWS),
    refused("Avro", ".avro", magic(rb"Obj\x01"), _AS_ROWS),
    refused("ORC", ".orc", magic(rb"ORC[\x00-\x08\x11]"), _AS_ROWS),

    Format("notebook", "pipeline.readers.documents.notebook:read", ".ipynb",
           opening(r'\s*\{(\s*"nbformat":|.{0,5000}?"cells":\s*\[\s*\{.{0,200}"cell_type":)')),
    Format("JSON", "pipeline.readers.tables.json_lines:read", ".jsonl .ndjson", opening(r'\s*(\[\s*)?\{\s*["}]'),
           many_pages=True),
    HTML,
    Format("wikiextractor", "pipeline.readers.documents.wikiextractor:read", "",
           opening(r'\s*<doc id="'), many_pages=True),
    Format("subtitles", "pipeline.readers.documents.subtitles:read", ".srt .vtt",
           opening(r"WEBVTT\s|\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->")),
    MBOX,
    Format("e-mail", "pipeline.readers.documents.mail:read", ".eml .mht .mhtml", mail_header),
    Format("LaTeX", "pipeline.readers.documents.latex:read", ".tex .ltx",
           opening(r"(\s*+%[^\n]*+)*+\s*\\documentclass\b")),
    refused("RTF", ".rtf", opening(r"\s*\{\\rtf"), _RESAVE),
    refused("PostScript", ".ps .eps", opening(r"%!PS"), "Convert it to PDF"),
    refused("SubStation Alpha", ".ass .ssa", opening(r"\[Script Info\]"), _AS_SRT),
    refused("SubViewer or SAMI", ".sbv .sub .smi", None, _AS_SRT),
    refused("a calendar or an address book", ".ics .vcf", opening(r"BEGIN:V(CALENDAR|CARD)"), _AS_ROWS),
    refused("a gettext catalogue", ".po .pot", opening(r'(\s*+#[^\n]*+)*+\s*msgid "'), _AS_ROWS),
    refused("AsciiDoc", ".adoc .asciidoc", None),
    refused("Org", "", opening(r"(?i)#\+(title|author|startup|options):")),
    refused("wiki markup", ".wiki .mediawiki .textile", None),
    refused("Perl's POD", ".pod", opening(r"\s*=(pod|head1|encoding)\s")),
    refused("BibTeX", ".bib", None, _AS_ROWS),
    refused("Texinfo", ".texi .texinfo", opening(r"\\input texinfo")),
    refused("a manual page in roff", ".roff", opening(r"""([.']\\"[^\n]*\n)*+\.(TH|Dd) """)),
    CSV,
    Format("Markdown", "pipeline.readers.documents.markdown:read", ".md .markdown .mdx .rmd .qmd .md.txt"),
    Format("reStructuredText", "pipeline.readers.documents.rst:read", ".rst .rst.txt"),
    TEXT,
    XML,
)
"""The first whose sniffer knows a file reads it. Those that need only its first bytes are cheap, and come first."""
# fmt: on

BY_SUFFIX = {suffix: known for known in FORMATS for suffix in known.suffixes.split()}
