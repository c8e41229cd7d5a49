"""Remix labelled WET files as a crawl file is: 70% of the bytes not in English, with and without the language header.

python -m benchmarks.mixes FOLDER FILE.warc.wet.gz...
"""

import argparse
import random
from itertools import cycle
from pathlib import Path

from models.training.corpora import Page, wet_pages, write_wet

OTHER_SHARE = 0.7


def remix(pages: list[Page]) -> list[Page]:
    """Return the English pages, and the others as many times over as it takes."""
    mixed = [page for page in pages if page.language.startswith("eng")]
    room = sum(len(text) for _, _, text in mixed) * OTHER_SHARE / (1 - OTHER_SHARE)
    for page in cycle([page for page in pages if not page.language.startswith("eng")]):
        if (room := room - len(page.text)) < 0:
            break
        mixed.append(page)
    random.Random(0).shuffle(mixed)
    return mixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    pages = remix(list(wet_pages(options.files)))
    options.folder.mkdir(parents=True, exist_ok=True)
    write_wet(options.folder / "labelled.warc.wet.gz", pages)
    write_wet(options.folder / "unlabelled.warc.wet.gz", (page._replace(language="") for page in pages))


if __name__ == "__main__":
    main()
