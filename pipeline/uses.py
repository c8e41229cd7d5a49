"""From a phrase as someone typed it to its ranked rows, and to the longer rows whose uses make up its `total`."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from nlp.english.lexicon import hyphenate_compounds, possible_keys
from nlp.ranking.subphrases import Phrases, subphrases_of
from pipeline.store import database
from pipeline.store.columns import as_array, as_texts

BETWEEN_WORDS = "[ \u00a0\u2010\u2011-]+"
ROWS_AT_ONCE = 1 << 17


def own_rows(connection: Any, typed: str, *further: str) -> pa.Table:
    """Return the rows that a phrase may mean, the commonest first. `further` are more columns of `own`, in SQL."""
    keys = ", ".join(map(database.literal, sorted(possible_keys(typed))))
    query = (
        f"SELECT {', '.join(['*', *further])} FROM ranked AS own WHERE key IN ({keys}) ORDER BY count DESC, kind, key"
    )
    return connection.sql(query).to_arrow_table()


def longer_rows(connection: Any, keys: Iterable[str]) -> pa.Table:
    """Return the `phrase`, `key`, `kind` and `count` of the rows that hold one of some keys, the commonest first."""
    keys = sorted(keys)
    # A plural may be of any form, but it starts as its singular does.
    starts = (key[: key.rfind(" ") + 2] for key in keys)
    may_hold = " OR ".join(f"contains(' ' || key, {database.literal(f' {start}')})" for start in starts)
    query = f"SELECT phrase, key, kind, count FROM ranked WHERE count > 0 AND contains(key, ' ') AND ({may_hold})"
    reader, wanted, found = connection.sql(query).to_arrow_reader(ROWS_AT_ONCE), hash_texts(Texts.of(keys)), []
    for rows in reader:
        own_keys, spellings = (as_texts(rows[name].cast(pa.large_string())) for name in ("key", "phrase"))
        runs = subphrases_of(Phrases(own_keys, spellings))
        found.append(rows.take(as_array(np.unique(runs.owners[np.isin(runs.hashes, wanted)]))))
    order = [("count", "descending"), ("phrase", "ascending"), ("kind", "ascending")]
    return pa.Table.from_batches(found, reader.schema).sort_by(order)


def pattern_of(spellings: Iterable[str]) -> str:
    """Return what matches some words in either number, with spaces or hyphens. Both RE2 and `re` can run it."""
    spellings = dict.fromkeys(form for spelling in spellings for form in (spelling, hyphenate_compounds(spelling)))
    patterns = (
        BETWEEN_WORDS.join(re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"[\s-]+", spelling) if word)
        for spelling in spellings
    )
    return f"(?:{'|'.join(re.sub('y$', '(?:y|ie)', pattern) for pattern in patterns if pattern)})(?:e?s)?"


def as_whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){pattern}(?!\w)", re.IGNORECASE)
