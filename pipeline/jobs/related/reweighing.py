"""Weigh what the lists found by how like the examples its words are."""

from typing import Any

import pyarrow as pa

from nlp.lists.forms import JOINED
from nlp.lists.likeness import likeness
from pipeline.store import database
from pipeline.store.arrays import as_array
from pipeline.store.columns import strings

SPELLINGS = f"""
-- Menus capitalise in their own way, so sentences choose the spelling.
SELECT key, max(struct_pack(in_sentences, uses, spelling)).spelling
FROM (
    SELECT key, spelling, count_if(form = '{JOINED}') AS in_sentences, count(*) AS uses
    FROM (SELECT form, unnest(keys) AS key, unnest(spellings) AS spelling FROM shared) WHERE key IN {{}} GROUP BY ALL
) GROUP BY key ORDER BY key
"""
REWEIGH = """
CREATE TABLE reweighed AS
SELECT * REPLACE (greatest(round(score * likeness, 6), 1e-6) AS score) FROM scored JOIN alike USING (key)
"""


def reweigh(connection: Any, given: str) -> None:
    """Make the table `reweighed` from `scored` and `shared`. `given` is an SQL list of the examples' keys."""
    found, examples = (
        dict(connection.execute(SPELLINGS.format(keys)).fetchall()) for keys in ("(SELECT key FROM scored)", given)
    )
    alike = pa.table({"key": strings(found), "likeness": as_array(likeness(found, examples))})
    database.register(connection, "alike", alike.to_reader)
    connection.execute(REWEIGH)
