"""The scripts that people write: a warcio loop and Python's `re`. They share no code with the pipeline.

python benchmarks/plain_loops.py LOOP ARGUMENT FILE...
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

Finder = Callable[[str], Iterable[str]]


def whole_word(choices: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, choices))})(?!\w)", flags)


def regex_for_each(keywords: list[str]) -> Finder:
    patterns = {keyword: whole_word([keyword], re.IGNORECASE) for keyword in keywords}
    return lambda text: (keyword for keyword, pattern in patterns.items() for _ in pattern.finditer(text))


def regex_for_all(keywords: list[str]) -> Finder:
    """It would miss a keyword inside another, so it is right only for lists with none."""
    typed = {keyword.lower(): keyword for keyword in keywords}
    pattern = whole_word(typed)
    return lambda text: (typed[match] for match in pattern.findall(text.lower()))


def substring_first(keywords: list[str]) -> Finder:
    """Run a keyword's expression only on pages that hold its letters."""
    patterns = [(keyword, keyword.lower(), whole_word([keyword.lower()])) for keyword in keywords]

    def find(text: str) -> Iterator[str]:
        text = text.lower()
        for keyword, lower, pattern in patterns:
            if lower in text:
                yield from (keyword for _ in pattern.finditer(text))

    return find


def captures(patterns: list[str]) -> Finder:
    return re.compile(patterns[0], re.ASCII).findall


def pages(paths: Iterable[object]) -> Iterator[str]:
    """Yield the text of WET records, and the HTML of WARC responses."""
    for path in map(str, paths):
        with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
            for record in ArchiveIterator(file, arc2warc=True):
                http = record.http_headers if record.rec_type == "response" else None
                is_html = http and http.get_statuscode() == "200" and "html" in http.get_header("Content-Type", "")
                if record.rec_type == "conversion" or is_html:
                    yield record.content_stream().read().decode(errors="replace")


def count(find: Finder, texts: Iterable[str]) -> dict[str, list[int]]:
    """Return each item's count, and its number of pages."""
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for text in texts:
        for item, uses in Counter(find(text)).items():
            totals[item][0] += uses
            totals[item][1] += 1
    return dict(totals)


if __name__ == "__main__":
    loop, argument, *files = sys.argv[1:]
    Path("loop.json").write_text(json.dumps(count(globals()[loop](argument.split("\n")), pages(files))))
