"""The tables that pass from the finders to counting, and from the merge to ranking."""

import pyarrow as pa

from pipeline.store.tables import required

OCCURRENCES = required(
    ("page", pa.int64()),
    # Bytes from the start of the page's text, as the stage before stored it.
    ("start", pa.int32()),
    ("end", pa.int32()),
    ("sentence_start", pa.int32()),
    ("sentence_end", pa.int32()),
    ("sentence", pa.int64()),  # A hash that copies of the sentence share, from 0 up. The lowest is the example.
    ("flags", pa.uint8()),  # The bits of `nlp.names.use_bits`.
    ("key", pa.large_string()),
    ("spelling", pa.large_string()),
)
"""What a finder yields: one row for each occurrence, in the order of the text. A page's rows are all in one batch."""
BUCKETS = 1 << 16
"""A key's bucket is the top of its hash. Each part of the merge takes a range of them."""
TYPE_VOTES = ("votes_1", "votes_2", "votes_3", "votes_4")
"""How many uses voted for each type of name, by its number in the TYPE_BITS of their flags."""
MARKED = ("tentative", "introduced", *TYPE_VOTES)
"""How many of a row's uses have each of these in their flags."""


def _ranked_names(name: str) -> pa.DataType:
    return pa.large_list(pa.struct([("count", pa.int64()), (name, pa.large_string())]))


TOTALS = pa.schema(
    [
        *required(
            ("phrase", pa.large_string()),  # The spelling that is shown.
            ("key", pa.large_string()),
            ("hash", pa.uint64()),  # Of the key.
            ("name", pa.uint8()),
            ("spaced", pa.bool_()),  # Whether any of its spellings has a space.
            *((name, pa.int64()) for name in ("count", "pages", "sites")),
            ("uses", pa.int64()),  # The sources that hold it in different sentences.
            ("repeats", pa.int64()),  # Those of them that come back to it.
            ("depth", pa.float64()),  # The same, each weighted by how often it does.
            ("top_site_excess", pa.int64()),  # How many more uses its top site has than the next, if there is one.
        ),
        ("example", pa.int64()),  # The number of a segment, and in the low ROW_BITS that of an occurrence there.
        ("examples", pa.large_list(pa.int64())),
        ("variants", _ranked_names("spelling")),
        ("top_sites", _ranked_names("site")),
        ("top_tlds", _ranked_names("tld")),
        ("top_site", pa.large_string()),
        *required(*((name, pa.int64()) for name in MARKED)),
    ]
)
"""One row for each item, as the merge writes it. A list that would say no more than the other columns is null."""
ROW_BITS = 38

TIE_BITS = 18
"""The low bits of a sentence's hash do not choose the example. Of two that agree in the rest, the earlier does."""
NO_ADDRESS = "#"
"""Starts the site of a page with no address, which is a site of its own."""
