"""What CSV files and workbooks share: rows of cells, under a header that names the column of text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

from pipeline.readers.context import Damage
from pipeline.readers.fields import BLOCK_BYTES, BLOCK_ROWS, TEXT_FIELD, Block, no_such_field, plain
from pipeline.readers.tables.headers import PROSE, Header, continues_header, names_text

Numbered = tuple[int, Sequence[str]]


def no_header(text_field: str, rows: Iterable[Sequence[str]], start: str) -> Damage:
    """`start` is the text of the table's first rows."""
    widest = max(([cell for cell in row if cell] for row in rows), key=len, default=[])
    fault = no_such_field(text_field or TEXT_FIELD, "--text-field", widest)
    fault.has_prose = PROSE.search(start) is not None
    return fault


def blocks(rows: Iterable[Numbered], header: Header, text_field: str) -> Iterator[Block]:
    """Gather the numbered rows below a header, less empty ones and repeats of the header. Each is as wide as it."""
    columns = [number for number, name in enumerate(header.names) if names_text(text_field)(name)]
    names = [plain(header.names[column]) for column in columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise Damage(f"has two columns named {twice[0]!r}", "Rename one")
    column, heading = columns[0], header.names[columns[0]]
    gathered: list[Sequence[str]] = []
    numbers: list[int] = []
    size = 0
    for number, cells in _answers(iter(rows), header):
        text = cells[column]
        if (not text.strip() and not "".join(cells).strip()) or (text == heading and _repeats(header, cells)):
            continue
        gathered.append(cells)
        numbers.append(number)
        size += len("".join(cells))
        if size >= BLOCK_BYTES or len(gathered) == BLOCK_ROWS:
            yield _block(gathered, numbers, header)
            gathered, numbers, size = [], [], 0
    if gathered:
        yield _block(gathered, numbers, header)


def _answers(rows: Iterator[Numbered], header: Header) -> Iterator[Numbered]:
    """Pass over the second and third header rows of a survey."""
    top = list(islice((row for row in rows if "".join(row[1]).strip()), 2))
    last = max((number for number, cells in top if continues_header(header, cells)), default=0)
    return chain((row for row in top if row[0] > last), rows)


def _repeats(header: Header, cells: Sequence[str]) -> bool:
    return all(cell == name for cell, name in zip(cells[1:], header.names[1:], strict=True) if name)


def _block(rows: list[Sequence[str]], numbers: list[int], header: Header) -> Block:
    places = {name: header.names.index(name) for name in header.names if name.strip()}
    return Block(
        len(rows),
        places,
        lambda name: list(map(itemgetter(places[name]), rows)),
        listed=places,
        decimal_commas=header.separator == ";",
        rows=numbers,
    )
