"""The table of formats, and how a file's content and name tell which one it is."""

import pkgutil
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple

from pipeline.readers.content import Content
from pipeline.readers.context import FETCH_AGAIN, NOT_TEXT, Damage, Document, NotPages, ReadContext, Rows, Unreadable

Sniffer = Callable[[Content], object]
_HEADER = re.compile(r"([!-9;-~]+:.*\n([ \t].*\n)*+)++")
_SENDER = re.compile(r"^from:.*(\n[ \t].*)?@", re.IGNORECASE | re.MULTILINE)
_MIME = re.compile(r"^(mime-version: *1|content-type: *multipart/)", re.IGNORECASE | re.MULTILINE)
_OF_MAIL = re.compile(r"^(date|message-id|received|to):", re.IGNORECASE | re.MULTILINE)
MBOX_OPENING = r"From \S[^\n]{0,200} \d\d?:\d\d"
_RESAVE = "Save it as DOCX, PPTX, XLSX or PDF"
_REPACK = "Unpack it, or pack it as zip, tar, gzip or zstd"
_AS_SRT = "Convert it to SRT or WebVTT"
_AS_ROWS = "Export it as CSV, XLSX, JSON Lines or Parquet"
PACKINGS = re.compile(r"(\.(gz|gzip|zst|zstd|bz2|xz))+$")
_BOOKKEEPING = ("_SUCCESS", "__MACOSX")
_NOT_TEXT = """
    png jpg jpeg gif webp avif heic bmp tif tiff ico svg mp3 m4a wav ogg flac mp4 mov avi mkv webm woff woff2 ttf otf
    eot css js mjs ts tsx jsx map py pyc sh c h cc cpp hpp java go rs rb php cs sql sty cls aux ini toml yaml yml lock
    jar whl apk npz md5 sha1 sha256 cdx cdxj
"""
NOT_TEXT_SUFFIXES = {f".{ending}" for ending in _NOT_TEXT.split()}
"""Media, code and checksums, as lie about in a copy of a site or a folder of downloads."""
_S3_ERROR = re.compile(r"\s*(<\?xml[^>]*>\s*)?<Error>\s*<Code>([^<]{0,80})")
_XML = re.compile(r"\s*(<\?xml|<svg|<!DOCTYPE|<[\w:]+ xmlns)")
_TITLE = re.compile(r"<(?:title|h1)[^>]*>\s*([^<\n]{1,80})", re.I)
_CONVERT = "Convert it to text, HTML, PDF, JSON Lines, CSV, Parquet, WET or WARC"


def magic(pattern: bytes) -> Sniffer:
    """By the first 512 bytes."""
    return lambda content: re.match(pattern, content.magic, re.DOTALL)


def opening(pattern: str) -> Sniffer:
    """By the first MiB of a text, in whatever encoding."""
    return lambda content: re.match(pattern, content.start, re.DOTALL)


def holding(*patterns: str) -> Sniffer:
    """By the names of members of a zip file."""
    return lambda content: all(any(re.fullmatch(pattern, name) for name in content.members) for pattern in patterns)


def mail_header(content: Content) -> bool:
    """A memo may open with "From:" and "Date:" too, but has no address there."""
    header = _HEADER.match(_mail_start(content), len(apple_mail_opening(content)))
    return bool(header and (_MIME.search(header[0]) or (_OF_MAIL.search(header[0]) and _SENDER.search(header[0]))))


def apple_mail_opening(content: Content) -> str:
    """The line with a message's size that Apple Mail puts before it, if there is one."""
    opening = re.match(r"\d{1,10} *\r?\n", _mail_start(content))
    return opening[0] if opening else ""


def mailbox(content: Content) -> bool:
    return bool(re.match(MBOX_OPENING + r".*\n[\w-]+:", _mail_start(content)))


def _mail_start(content: Content) -> str:
    """Each part of a message has an encoding of its own, so the whole may have none."""
    return content.start or content.head.decode("latin-1")


class Format(NamedTuple):
    name: str
    reader: str
    """A function that takes a `Content` and a `ReadContext` and yields pages. It is imported when first needed."""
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


def _is_pdf(content: Content) -> bool:
    """Viewers pass over what a server put before the mark. Under another name, that is a text which quotes it."""
    if suffix_of(content.name) == ".pdf" and not content.magic.startswith(b"PK"):
        return b"%PDF-" in content.head
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*%PDF-\d", content.magic))


def _has_header(content: Content) -> bool:
    from pipeline.readers.tables.headers import looks_like_table

    return looks_like_table(content.start, content.text_field)


_WARC = magic(rb"(\xef\xbb\xbf)?\s*WARC/\d\.\d+(\r?\n|\r?$)")
_HTML = opening(r"(?i)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body|title)[\s>]")

# fmt: off
HTML = Format("HTML", "pipeline.readers.prose.html:read", ".html .htm .xhtml", _HTML)
TEXT = Format("text", "pipeline.readers.documents.plain_text:read", ".txt .text")
CSV = Format("CSV", "pipeline.readers.tables.delimited:read", ".csv .tsv", _has_header, many_pages=True)
ZIP = Format("zip", "pipeline.readers.archives:read_zip", ".zip", magic(rb"PK(\x03\x04|\x05\x06)"),
             many_pages=True, signed=True)
TAR = Format("tar", "pipeline.readers.archives:read_tar", ".tar .tgz .tbz2 .txz",
             magic(rb".{257}ustar(\0|  \0)|.{99}\0([ 0-7]{6}[ 0-7\0]{2}){3}[ 0-7\0]{32}"), many_pages=True, signed=True)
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
    Format("PDF", "pipeline.readers.documents.pdf.pages:read", ".pdf", _is_pdf, signed=True),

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
    Format("RIS or MEDLINE", "pipeline.readers.tables.citations:read", ".ris .nbib",
           opening(r"\s*+([^\r\n]{0,200}+[\r\n]++){0,8}?(TY  - \w+|PMID- \d+)\s+[A-Z][A-Z\d ]{3}- "), many_pages=True),
    MBOX,
    Format("e-mail", "pipeline.readers.documents.mail:read", ".eml .emlx .mht .mhtml", mail_header),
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
TABLES = {*CSV.suffixes.split(), *XLSX.suffixes.split()}
MANY_PAGES = {suffix for suffix, known in BY_SUFFIX.items() if known.many_pages}
DOCUMENTS = {suffix for suffix, known in BY_SUFFIX.items() if known.reader and not known.many_pages}
_CONTAINERS = {suffix for known in (ZIP, TAR, MBOX) for suffix in known.suffixes.split()}


def suffix_of(name: str) -> str:
    """The ending that names a format, in lower case: ".wet" for "a.warc.WET.gz". Sphinx publishes ".rst.txt"."""
    base = PACKINGS.sub("", posixpath.basename(name).lower())
    stem, last = posixpath.splitext(base)
    both = posixpath.splitext(stem)[1] + last
    return ".seq" if base.startswith("textdata-") else both if both in BY_SUFFIX else last


def promises_data(name: str) -> bool:
    """Whether the name is that of a file of many pages. Plain ".json" is not, since projects are full of those."""
    return suffix_of(name) in MANY_PAGES - _CONTAINERS or (suffix_of(name) == ".json" and is_packed(name))


def must_hold_pages(name: str) -> bool:
    """Whether it is an error if a file that merely turned up in a folder holds something else."""
    return promises_data(name) and suffix_of(name) not in TABLES


def why_hidden(parts: Iterable[str]) -> str:
    """Why a path in a folder or an archive is passed over, given its parts, or nothing."""
    hidden = any(part.startswith((".", "~$")) or part.endswith("~") or part in _BOOKKEEPING for part in parts)
    return "hidden, or a backup" * hidden


def why_unread(name: str) -> str:
    """Why a file in a folder or an archive is not even opened, or nothing."""
    if known := BY_SUFFIX.get(suffix_of(name)):
        return "" if known.reader else not_read(known)
    return NOT_TEXT * (suffix_of(name) in NOT_TEXT_SUFFIXES)


def not_read(known: Format) -> str:
    return f"{known.name}, which is not read"


def is_packed(name: str) -> bool:
    return PACKINGS.search(name.lower()) is not None


def read_file(stored: IO[bytes], name: str, context: ReadContext) -> Iterator[Document | Rows]:
    yield from read_content(Content(stored, name, context.text_field, context.threads), context)


def read_content(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    found = identify(content)
    if not found.reader:
        raise Unreadable(f"is {found.name}, which phrasemill does not read", found.advice, not_read(found))
    return pkgutil.resolve_name(found.reader)(content, context)


def identify(content: Content) -> Format:
    """Raise `Damage` for a file that is not what its name promises nor of any other known format."""
    suffix = suffix_of(content.name)
    named = BY_SUFFIX.get(suffix, TEXT)
    found = next((known for known in FORMATS if known.sniffer and known.sniffer(content)), None)
    data_expected = named.many_pages or named.signed or suffix == ".json" or is_packed(content.name)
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
        raise Damage("is empty") if promises_data(content.name) else Unreadable("is empty", FETCH_AGAIN, "empty")
    if not named.reader:
        return named
    if named.signed or (content.encoding is None and promises_data(content.name)):
        start = repr(content.start[:40]) if content.encoding else repr(content.magic[:12])[1:]
        raise Damage(f"is named as a {suffix} file but starts with {start}, which is no known format")
    if content.encoding is None:
        raise NotPages("is neither text nor a known format of pages", _CONVERT)
    if named is TEXT and suffix == ".json":
        raise NotPages("is JSON of a kind that holds no pages", _CONVERT)
    return XML if named is TEXT and _XML.match(content.start) else named


def _error_page(title: str) -> Damage:
    return Damage(f"is a web server's reply ({title!r}) that was saved in place of the data", "Download it again")
