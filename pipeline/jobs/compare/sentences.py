"""A sentence from each side for the rows of a comparison: from the run's cached work, or else from its own tables."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

import pyarrow as pa

from pipeline.export.evidence import sentences_at
from pipeline.jobs.compare.sides import LOST_WORK, Side
from pipeline.store import database, results, storage
from pipeline.store.columns import numbers_of
from pipeline.store.results import GUARDED

FROM_TABLES = r"""
WITH listed AS (
    SELECT regexp_replace(COLUMNS(['phrase', 'example', 'example_url', 'example_page']), {guarded}, '\1\2\3', 'g'), kind
    FROM ({tables}) WHERE example IS NOT NULL
),
placed AS (
    SELECT key, kind, example, example_url, example_page,
        if(contains(lower(example), lower(phrase)), phrase, key) AS sought,
        strpos(lower(example), lower(sought)) AS place, strlen(example[:greatest(place - 1, 0)]) AS start
    FROM listed JOIN (SELECT phrase, kind, key FROM both_sides WHERE in_focus = {in_focus}) USING (phrase, kind)
)
SELECT wanted.key, wanted.kind, arg_max(
    struct_pack(
        text := example, start := start, "end" := start + if(place > 0, strlen(sought), 0), url := example_url,
        page := example_page
    ),
    (placed.kind = 'name') = (wanted.kind = 'name')
) AS sentence
FROM placed JOIN wanted USING (key) GROUP BY ALL
"""


def find_sentences(connection: Any, side: Side, folder: str, wanted: pa.Table) -> pa.Table:
    """Return `key`, `kind` and `sentence` for some rows."""
    if side.run:
        with suppress(*LOST_WORK):
            return wanted.append_column("sentence", sentences_at(numbers_of(wanted["occurrence"]), side.run))
    return _from_tables(connection, side.name, folder, storage.read_json(f"{folder}/{results.RUN}"), wanted)


def _from_tables(connection: Any, side: str, folder: str, run: Mapping[str, Any], wanted: pa.Table) -> pa.Table:
    """A table that has been edited since its run is passed over."""
    tables = ["SELECT '' AS phrase, NULL::TEXT AS example, '' AS example_url, '' AS example_page, '' AS kind"]
    with ExitStack() as stack:
        for name in run["tables"]:
            if storage.exists(path := f"{folder}/{name}") and results.fingerprint(path) == run["files"][name]:
                local, kind = (
                    stack.enter_context(storage.open_local(path)),
                    database.literal(name.removesuffix("s.csv")),
                )
                tables.append(f"SELECT COLUMNS('^(phrase|example.*)$'), {kind} AS kind {database.csv(local)}")
        database.register(connection, "wanted", wanted.to_reader)
        parts = {"guarded": database.literal(GUARDED), "tables": " UNION ALL BY NAME ".join(tables)}
        return connection.sql(FROM_TABLES.format(in_focus=side == "focus", **parts)).to_arrow_table()
