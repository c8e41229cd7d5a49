"""Small documents of every format, written without the code under test."""

import io
import tarfile
import zipfile
import zlib

from pipeline.readers.segments import read_pages
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers.builders import saved


def pages_of(folder, name, content, tally=None, **flags):
    """Save a file, and return its pages."""
    segments = resolve(Selection(str(saved(folder, name, content)), **flags)).segments
    return [page for segment in segments for page in read_pages(segment, None, tally or Tally(), False)]


def text_of(folder, name, content, tally=None, **flags) -> str:
    [page] = pages_of(folder, name, content, tally, **flags)
    return page.text.decode()


def placed(folder, name, content, tally=None, **flags) -> list[tuple[str, str]]:
    return [(page.place, page.text.decode()) for page in pages_of(folder, name, content, tally, **flags)]


def zipped(files: dict, method=zipfile.ZIP_DEFLATED) -> bytes:
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_STORED if name == "mimetype" else method)
    return written.getvalue()


def tarred(files: dict) -> bytes:
    """A value that is no bytes is the target of a link."""
    written = io.BytesIO()
    with tarfile.open(fileobj=written, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
            else:
                entry.type, entry.linkname = tarfile.SYMTYPE, str(content)
                archive.addfile(entry)
    return written.getvalue()


WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def docx(body: str, prolog: str = "", **parts: str) -> bytes:
    others = {f"word/{name}.xml": f"<part {WORD}>{xml}</part>" for name, xml in parts.items()}
    main = f"{prolog}<document {WORD}><body>{body}</body></document>"
    return zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": main} | others)


def run(text: str, properties: str = "") -> str:
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def odt(body: str, styles: str = "", manifest: str = "<manifest/>") -> bytes:
    content = f'<content xmlns="urn:text"><styles>{styles}</styles><body>{body}</body></content>'
    kind = "application/vnd.oasis.opendocument.text"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": manifest})


def epub(chapters: dict[str, str], others: dict | None = None) -> bytes:
    """The parts are stored in the reverse of their reading order."""
    items = "".join(
        f'<item id="c{n}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml" '
        f'properties="{"nav" * (name == "nav.xhtml")}"/>'
        for n, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    page = '<?xml version="1.0"?><html><head><title>Book</title><script src="a.js"/></head><body>{}</body></html>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"book/{name}": page.format(body) for name, body in reversed(chapters.items())}
        | (others or {})
    )


def at(x: float, y: float, text: str, size: float = 10) -> str:
    """Draw text in Courier, whose letters are all 0.6 of its size wide. `y` is measured from the top."""
    return f"BT /F {size} Tf {x} {792 - y} Td ({text}) Tj ET\n"


def column(x: float, y: float, lines: list[str]) -> list[str]:
    return [at(x, y + 12 * number, line) for number, line in enumerate(lines)]


def pdf(pages: list, trailer: str = "", filters: str = "/FlateDecode") -> bytes:
    """Each page is a list of drawing commands, or the bytes of its stream as stored."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        stream = page if isinstance(page, bytes) else zlib.compress("".join(page).encode("cp1252"))
        start = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(start + b"/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(b"<</Length %d/Filter[%s]>>stream\n%s\nendstream" % (len(stream), filters.encode(), stream))
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF\n"
    return data + b"xref\n0 %d\n" % (len(objects) + 1) + table + end.encode()
