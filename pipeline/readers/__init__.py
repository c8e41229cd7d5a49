"""From a segment's files to its pages."""

import json
from collections.abc import Iterator

from pipeline.errors import DamagedFile
from pipeline.pages import Page
from pipeline.readers.charsets import utf8
from pipeline.readers.reading import Damage, Document, Reading
from pipeline.readers.streams import unpacked
from pipeline.sources import Segment
from pipeline.tally import Tally


def read_pages(
    segment: Segment, fetched: str | None, tally: Tally, english_only: bool, *, skip_damaged: bool = False
) -> Iterator[Page]:
    """Give the text of each page of a segment. `fetched` is the local copy of a remote one."""
    from pipeline.readers import warc

    reading = Reading(tally, english_only)
    with open(fetched or segment.files[0].location, "rb") as stored:
        try:
            is_warc = unpacked(stored).read(5) == b"WARC/"
            stream = unpacked(stored)
            rows = (json.loads(line) for line in stream)
            jsonl = (Document(row.get("url"), utf8(row["text"])) for row in rows)
            for document in warc.read(stream, "warc", reading) if is_warc else jsonl:
                tally.totals["pages_read"] += 1
                yield Page(document.url, document.content)
        except Damage as damage:
            cause = damage.cause.replace("{place}", reading.place)
            raise DamagedFile(
                f"{segment.name} {cause}. {damage.cure}, or pass --skip-damaged to go on without it."
            ) from None
