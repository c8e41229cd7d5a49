"""The pages among the records of a WET, WARC or ARC file."""

from collections.abc import Iterator
from typing import IO

from pipeline.readers.charsets import valid_utf8
from pipeline.readers.reading import OVERSIZE, Document, Reading
from pipeline.readers.records import records


def read(stream: IO[bytes], kind: str, reading: Reading) -> Iterator[Document]:
    for record, block in records(stream, kind, reading):
        if record.rec_type != "conversion":
            continue
        header = record.rec_headers.get_header
        language = header("WARC-Identified-Content-Language", "").partition(",")[0].strip()
        if reading.english_only and language not in ("", "eng"):
            reading.drop_page("labelled as another language")
        elif block is None:
            reading.drop_page(OVERSIZE)
        else:
            yield Document(header("WARC-Target-URI"), valid_utf8(block))
