"""Build the synthetic WET files in data/sample from the plain text in data/source.

Run `python -m data.build` after editing the source. data/README.md describes its format.
"""

import re
import uuid
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path

from warcio.warcwriter import WARCWriter

SOURCE = Path(__file__).parent / "source"
SAMPLE = Path(__file__).parent / "sample"
SITES_FILE = SOURCE / "sites.txt"
SEGMENTS = 3
CRAWLED = datetime(2025, 6, 2, 9, tzinfo=UTC)
UNLABELLED_ONE_IN = 5
STRAY_ONE_IN = 4
WARCINFO = (
    b"Software-Info: phrasemill data/build.py\r\n"
    b"isPartOf: phrasemill-sample\r\n"
    b"description: Synthetic sample. The text is model-written and the sites do not exist.\r\n"
    b"publisher: phrasemill\r\n"
)


@dataclass(frozen=True)
class Site:
    """A site's addresses and the chrome that surrounds each of its pages."""

    hosts: list[str]
    language: str
    chrome: str
    segment: int


@dataclass(frozen=True)
class Page:
    """One conversion record, and the segment that holds it."""

    url: str
    text: str
    language: str | None
    segment: int


def checksum(text: str) -> int:
    """Stand in for chance with a number that is the same on every machine."""
    return zlib.crc32(text.encode())


def read_entries(path: Path) -> Iterator[tuple[list[str], str]]:
    """Yield the fields of each `@ field | field` line, with the text below it."""
    for entry in re.split(r"^@ ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        heading, _, text = entry.partition("\n")
        yield heading.split(" | "), text.strip()


def read_sites() -> dict[str, Site]:
    """Read the sites by name, dealing them out to the segments in turn."""
    return {
        name: Site(hosts.split(), language, chrome.replace(" ~ ", "\n"), number % SEGMENTS)
        for number, ((name, hosts, language), chrome) in enumerate(read_entries(SITES_FILE))
    }


def make_page(site: Site, number: int, title: str, body: str) -> Page:
    """Wrap the body of a site's `number`th page, counted from 1, in its chrome."""
    slug = "-".join(re.findall(r"[a-z0-9]+", title.lower())) if title.isascii() else ""
    url = f"https://{site.hosts[number % len(site.hosts)]}/{slug or f'post-{number}'}/"
    posted = CRAWLED - timedelta(days=1 + checksum(title) % 700)
    text = site.chrome.format(
        title=title,
        heading=re.sub(r"(?<!\S)[a-z]", lambda letter: letter[0].upper(), title),
        date=f"{posted:%B} {posted.day}, {posted.year}",
        iso_date=f"{posted:%Y-%m-%d}",
        body=body,
    )
    language = site.language if checksum(url) % UNLABELLED_ONE_IN else None
    # Most of a site shares a segment, so that its chrome repeats there. The strays make sure
    # that site counts cannot simply be added across files.
    is_stray = number % STRAY_ONE_IN == 0
    return Page(url, text + "\n", language, (site.segment + is_stray) % SEGMENTS)


def read_pages() -> list[Page]:
    """Read every subject's pages, shuffled as a crawl would leave them."""
    sites = read_sites()
    seen: Counter[str] = Counter()
    pages = []
    for path in sorted(set(SOURCE.glob("*.txt")) - {SITES_FILE}):
        for (name, title), body in read_entries(path):
            seen[name] += 1
            pages.append(make_page(sites[name], seen[name], title, body))
    return sorted(pages, key=lambda page: checksum(page.text))


def record_id(name: str) -> str:
    """Derive a record's id from a name, where warcio would draw a random one."""
    return f"<{uuid.uuid5(uuid.NAMESPACE_URL, name).urn}>"


def write_segment(filename: str, pages: list[Page]) -> bytes:
    """Return a WET file of the pages, one gzip member per record."""
    output = BytesIO()
    writer = WARCWriter(output, gzip=True)
    # Common Crawl's WET records carry a block digest only.
    writer.NO_PAYLOAD_DIGEST_TYPES = ("warcinfo", "conversion")

    def write(kind: str, content_type: str, headers: dict[str, str], body: bytes) -> None:
        record = writer.create_warc_record(
            headers.get("WARC-Target-URI", ""),
            kind,
            payload=BytesIO(body),
            length=len(body),
            warc_content_type=content_type,
            warc_headers_dict={"WARC-Type": kind, **headers},
        )
        writer.write_record(record)

    headers = {
        "WARC-Date": f"{CRAWLED:%Y-%m-%dT%H:%M:%SZ}",
        "WARC-Filename": filename,
        "WARC-Record-ID": record_id(filename),
    }
    write("warcinfo", "application/warc-fields", headers, WARCINFO)
    for minute, page in enumerate(pages):
        headers = {
            "WARC-Target-URI": page.url,
            "WARC-Date": f"{CRAWLED + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%SZ}",
            "WARC-Record-ID": record_id(page.url),
            "WARC-Refers-To": record_id(f"{page.url}#response"),
        }
        if page.language:
            headers["WARC-Identified-Content-Language"] = page.language
        write("conversion", "text/plain", headers, page.text.encode())
    return output.getvalue()


def build() -> dict[str, bytes]:
    """Return the content of each sample file, by name."""
    pages = read_pages()
    files = {}
    for segment in range(SEGMENTS):
        filename = f"sample-{segment:05}.warc.wet.gz"
        files[filename] = write_segment(filename, [p for p in pages if p.segment == segment])
    return files


def main() -> None:
    """Write the sample files."""
    SAMPLE.mkdir(exist_ok=True)
    for filename, content in build().items():
        (SAMPLE / filename).write_bytes(content)


if __name__ == "__main__":
    main()
