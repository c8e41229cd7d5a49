"""Remix labelled WET files as a crawl file is: 70% of the bytes not in English, with and without the language header.

python -m benchmarks.mixes FOLDER FILE.warc.wet.gz...
"""

import argparse
import io
import random
from itertools import cycle
from pathlib import Path

from warcio import ArchiveIterator, WARCWriter

HEADER = "WARC-Identified-Content-Language"
OTHER_SHARE = 0.7
Page = tuple[str, str, bytes]


def remix(pages: list[Page]) -> list[Page]:
    """Return the English pages, and the others as many times over as it takes."""
    mixed = [page for page in pages if page[1].startswith("eng")]
    room = sum(len(text) for _, _, text in mixed) * OTHER_SHARE / (1 - OTHER_SHARE)
    for page in cycle([page for page in pages if not page[1].startswith("eng")]):
        if (room := room - len(page[2])) < 0:
            break
        mixed.append(page)
    random.Random(0).shuffle(mixed)
    return mixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    pages = [
        (record.rec_headers["WARC-Target-URI"], record.rec_headers.get(HEADER, ""), record.content_stream().read())
        for path in options.files
        for record in ArchiveIterator(io.BytesIO(path.read_bytes()))
        if record.rec_type == "conversion"
    ]
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in "labelled", "unlabelled":
        with (options.folder / f"{name}.warc.wet.gz").open("wb") as file:
            writer = WARCWriter(file)
            for url, language, text in remix(pages):
                headers = {"Content-Type": "text/plain"} | ({HEADER: language} if name == "labelled" else {})
                record = writer.create_warc_record(
                    url, "conversion", io.BytesIO(text), len(text), "text/plain", headers
                )
                writer.write_record(record)


if __name__ == "__main__":
    main()
