"""Lists of files, such as Common Crawl's wet.paths.gz, and the choice of some of their files."""

import io
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pipeline.addresses import is_remote
from pipeline.errors import DamagedFile, UserError
from pipeline.readers import formats
from pipeline.readers.content import Content
from pipeline.readers.context import Damage
from pipeline.readers.formats import TEXT, identify
from pipeline.readers.inputs import File

CRAWL_KEY = re.compile(r"(crawl-data|parse-output|crawl-00[12]|contrib)/[^\s*?\[]*[^\s*?\[/]")
LINES_JUDGED = 20
LINE_CHARACTERS = 8192
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


def is_path_list(file: File) -> bool:
    """A list is known by its name or, if it is a local file that was named outright, by lines that are all paths."""
    if formats.suffix_of(file.name) == ".paths":
        return True
    if file.remote or not file.named or formats.suffix_of(file.name) in formats.MANY_PAGES:
        return False
    if file.format() is not TEXT:
        return False
    with open(file.location, "rb") as stored:
        lines = _entries(Content(stored, file.name).start.splitlines())[:LINES_JUDGED]
    return bool(lines) and all(_is_path(line, os.path.dirname(file.location)) for line in lines)


def read(path: Path, name: str) -> list[str]:
    """The distinct entries of a list, in order."""
    try:
        with path.open("rb") as stored:
            content = Content(stored, name)
            if identify(content) is not TEXT:
                raise Damage("is not a list of paths")
            with io.TextIOWrapper(content.stream(), content.encoding, errors="replace") as text:
                entries = _entries(list(iter(lambda: text.readline(LINE_CHARACTERS), "")))
    except Damage as damage:
        raise DamagedFile(f"{name} {damage.cause.replace('{place}', 'its list of paths')}. {damage.cure}.") from None
    if not entries:
        raise UserError(f"{name} lists no files. Put one path or address on each line.")
    return entries


def parse_limit(limit: str) -> float | None:
    if not limit:
        return None
    if limit.lower() == "all":
        return math.inf
    if not (digits := limit.replace(",", "").replace("_", "")).isdecimal() or not int(digits):
        raise UserError(f"--limit is {limit!r}. Give a number of files, from 1 up, or `all`.")
    return int(digits)


def spread(entries: Sequence[str], limit: float) -> list[str]:
    """Choose entries from all over a list, such that a larger choice includes every smaller one.

    Steps of the golden section leave no large gap however many are taken. A step with no factor in common with
    the length comes to each entry once.
    """
    step = round(len(entries) * _GOLDEN_SECTION)
    while math.gcd(step, len(entries)) != 1:
        step += 1
    return [entries[turn * step % len(entries)] for turn in range(int(min(limit, len(entries))))]


def _entries(lines: Sequence[str]) -> list[str]:
    stripped = (line.strip().strip('"') for line in lines)  # Windows's "Copy as path" adds the quotes.
    return list(dict.fromkeys(line for line in stripped if line and not line.startswith("#")))


def _is_path(line: str, folder: str) -> bool:
    if os.path.exists(os.path.join(folder, line)) and formats.suffix_of(line):
        return True
    return " " not in line and bool(
        is_remote(line)
        or CRAWL_KEY.fullmatch(line)
        or formats.suffix_of(line) in formats.MANY_PAGES | formats.DOCUMENTS
    )
