"""Items found on pages: the tables that every finder writes, and from which all counting starts."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline.steps.sites import site_of
from pipeline.store.arrays import as_array, as_column
from pipeline.store.tables import required

OCCURRENCES = required(
    ("page", pa.int64()),
    # Bytes from the start of the page's text, as the stage before stored it.
    ("start", pa.int32()),
    ("end", pa.int32()),
    ("sentence_start", pa.int32()),
    ("sentence_end", pa.int32()),
    ("sentence", pa.int64()),  # A hash that copies of the sentence share, from 0 up. The lowest is the example.
    ("reading", pa.uint8()),  # The bits NAME and SURE of `nlp.names.use_bits`.
    ("key", pa.large_string()),
    ("spelling", pa.large_string()),
)
"""One row for each occurrence, in the order of the text. A page's rows are all in one batch."""
BUCKETS = 1 << 16
COUNTS = required(
    ("bucket", pa.int32()),
    ("key", pa.large_string()),
    ("spelling", pa.large_string()),
    ("site", pa.string()),
    ("page", pa.int64()),
    ("name", pa.uint8()),
    ("count", pa.int32()),
    ("sure", pa.int32()),  # How many of those uses had a sure reading.
    ("first_of_key", pa.uint8()),  # 1 in one row of each key on a page, so that it adds up to a count of pages.
    ("first_of_reading", pa.uint8()),  # Likewise, for a key's rows that are, or are not, names.
    ("sentences", pa.int32()),  # The different sentences of the page that hold the key with this reading.
    ("sentence", pa.int64()),  # The smallest hash among this row's sentences.
    ("occurrence", pa.int32()),  # The number, in the segment, of the occurrence in that sentence.
)


def _ranked_names(name: str) -> pa.DataType:
    return pa.large_list(pa.struct([("count", pa.int64()), (name, pa.large_string())]))


TOTALS = pa.schema(
    [
        *required(
            ("phrase", pa.large_string()),  # The spelling that is shown.
            ("key", pa.large_string()),
            ("name", pa.uint8()),
            ("spaced", pa.bool_()),  # Whether any of its spellings has a space.
            *((name, pa.int64()) for name in ("count", "pages", "sites")),
            ("uses", pa.int64()),  # The sources that hold it in different sentences.
            ("repeats", pa.int64()),  # Those of them that come back to it.
            ("depth", pa.float64()),  # The same, each weighted by how often it does.
        ),
        ("example", pa.int64()),  # Its low bits are the numbers of a segment and of an occurrence in that.
        ("examples", pa.large_list(pa.int64())),
        ("variants", _ranked_names("spelling")),
        ("top_sites", _ranked_names("site")),
        ("top_tlds", _ranked_names("tld")),
        ("top_site", pa.large_string()),
    ]
)
"""One row for each item, as the merge writes it."""
ROW_BITS, PLACE_BITS = 32, 41
"""The bits of an example that number the occurrence, and those that number its segment too."""
SITES = pa.schema([("page", pa.int64()), ("url", pa.large_string()), ("site", pa.string())])
EXAMPLE_SEGMENTS = 256
"""Examples come from this many segments, the first in a run's order."""
NO_ADDRESS = "#"
"""Starts the site of a page with no address, which is a site of its own."""


def pages_beside(occurrences_path: str) -> str:
    """Return the path of the table of pages that goes with a table of occurrences."""
    return occurrences_path.removesuffix(".parquet") + ".pages.parquet"


def with_sites(batches: Iterable[pa.RecordBatch], segment_key: str) -> Iterator[pa.RecordBatch]:
    """Yield the pages' numbers and addresses, with their sites."""
    for batch in batches:
        pages = zip(batch["page"].to_pylist(), batch["url"].to_pylist(), strict=True)
        sites = Texts.of(site_of(url) or f"{NO_ADDRESS}{segment_key[:16]}/{page}" for page, url in pages)
        yield pa.record_batch([batch["page"], batch["url"], as_column(sites).cast(pa.string())], schema=SITES)


def occurrences(*columns: object) -> pa.RecordBatch:
    """Make a batch from arrays of numbers and from `Texts`, in the order of OCCURRENCES."""
    arrays = [
        as_column(column) if isinstance(column, Texts) else as_array(column, field.type)
        for column, field in zip(columns, OCCURRENCES, strict=True)
    ]
    return pa.record_batch(arrays, schema=OCCURRENCES)


EXAMPLE = occurrences(*[np.zeros(1)] * 7, *[Texts.of(["mill"])] * 2)
