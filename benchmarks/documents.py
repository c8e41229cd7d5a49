"""Time each reader of markup beside libraries alone: `python -m benchmarks.documents FOLDER_OR_FILE...`.

Files are grouped by format, and the HTML pages in WARC and ARC files count as HTML. Times are CPU seconds, the best of
three. A library alone gives text as it finds it, with no reading order, mended words or checks.
"""

import argparse
import email
import email.policy
import io
import json
import resource
import zipfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import docx
import pptx
import pypdfium2
from cmarkgfm import github_flavored_markdown_to_html
from fastwarc.warc import ArchiveIterator
from lxml import etree
from pylatexenc.latex2text import LatexNodes2Text
from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborHTMLParser

from pipeline.readers.content import Content
from pipeline.readers.context import Damage, Document, ReadContext
from pipeline.readers.formats import identify, read_file
from pipeline.readers.prose import html
from pipeline.readers.segments import as_pages
from pipeline.tally import Tally

Reader = Callable[[bytes], object]


def selectolax(page: bytes) -> str:
    """With no line breaks, which would cost a call for each element."""
    tree = LexborHTMLParser(page)
    tree.strip_tags(["script", "style"])
    return tree.root.text()


def lxml(page: bytes) -> str:
    root = etree.fromstring(page, etree.HTMLParser(encoding="utf-8"))
    return "" if root is None else etree.tostring(root, method="text", encoding=str)


def zipped(data: bytes, *endings: str) -> list[bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    return [archive.read(name) for name in archive.namelist() if name.endswith(endings)]


def python_pptx(data: bytes) -> list[str]:
    slides = pptx.Presentation(io.BytesIO(data)).slides
    return [shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame]


def mail(data: bytes) -> list[str]:
    messages = (email.message_from_bytes(one, policy=email.policy.default) for one in data.split(b"\nFrom "))
    return [body.get_content() for message in messages if (body := message.get_body())]


PEERS: dict[str, dict[str, Reader]] = {
    "HTML": {"selectolax": selectolax, "resiliparse": lambda page: extract_plain_text(page.decode()), "lxml": lxml},
    "WET": {"FastWARC": lambda data: [one.reader.read() for one in ArchiveIterator(io.BytesIO(data))]},
    "PDF": {"pypdfium2": lambda data: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]},
    "DOCX": {"python-docx": lambda data: [one.text for one in docx.Document(io.BytesIO(data)).paragraphs]},
    "PPTX": {"python-pptx": python_pptx},
    "ODT": {"lxml": lambda data: "".join(etree.fromstring(zipped(data, "content.xml")[0]).itertext())},
    "EPUB": {"lxml": lambda data: list(map(lxml, zipped(data, "html", ".htm")))},
    "e-mail": {"email": mail},
    "mbox": {"email": mail},
    "LaTeX": {"pylatexenc": lambda data: LatexNodes2Text().latex_to_text(data.decode(errors="replace"))},
    "Markdown": {"cmarkgfm": lambda data: github_flavored_markdown_to_html(data.decode(errors="replace"))},
    "notebook": {"json": json.loads},
    **{name: {} for name in ("reStructuredText", "subtitles", "wikiextractor", "text")},
}


def documents(name: str, data: bytes) -> list[Document]:
    return list(read_file(io.BytesIO(data), name, ReadContext(Tally())))


def by_format(paths: list[Path]) -> dict[str, list[tuple[str, bytes]]]:
    files = defaultdict(list)
    for path in (file for given in paths for file in (given, *sorted(given.rglob("*"))) if file.is_file()):
        with path.open("rb") as stored, suppress(Damage):
            content = Content(stored, path.name)
            name = "WET" if ".wet" in path.name else identify(content).name
            if name in ("HTML", "WARC", "ARC"):
                files["HTML"] += [
                    ("", page.content) for page in documents(path.name, path.read_bytes()) if page.is_html
                ]
            elif name in PEERS:
                files[name].append((path.name, path.read_bytes() if name == "WET" else content.stream().read()))
    return files


def cpu() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def seconds(read: Callable[[str, bytes], object], files: list[tuple[str, bytes]]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        started = cpu()
        for name, data in files:
            read(name, data)
        times.append(cpu() - started)
    return min(times)


def ours(name: str, data: bytes) -> object:
    return list(as_pages(documents(name, data), Tally())) if name else html.to_text(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    print("| Format | Files | MB | Ours | Libraries alone |\n|---|---|---|---|---|")
    for name, files in sorted(by_format(parser.parse_args().paths).items()):
        peers = (
            f"{peer} {seconds(lambda _, data, read=read: read(data), files):.3f}" for peer, read in PEERS[name].items()
        )
        size = sum(len(data) for _, data in files) / 1e6
        print(f"| {name} | {len(files)} | {size:.2f} | {seconds(ours, files):.3f} | {', '.join(peers)} |", flush=True)


if __name__ == "__main__":
    main()
