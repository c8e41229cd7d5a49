import tempfile

import pytest

from pipeline.errors import UserError
from pipeline.store import database


def test_each_connection_starts_empty_and_can_spill_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(database, "_idle", {})
    for _ in range(2):
        with database.connect(memory=50) as connection:
            connection.execute("CREATE TABLE numbers AS SELECT range AS number, hash(range) FROM range(3000000)")
            assert list(tmp_path.glob("*/*"))
            assert connection.sql("SELECT sum(number) FROM numbers").fetchall() == [(3_000_000 * 2_999_999 // 2,)]
        assert not list(tmp_path.iterdir())


def test_connections_that_are_open_together_share_no_table():
    with database.connect() as first, database.connect() as second:
        first.execute("CREATE TABLE own AS SELECT 1")
        second.execute("CREATE TABLE own AS SELECT 2")
        assert [each.sql("FROM own").fetchall() for each in (first, second)] == [[(1,)], [(2,)]]


def test_running_out_of_memory_names_the_flag():
    with pytest.raises(UserError, match="Raise --memory"), database.connect(memory=50) as connection:
        connection.execute("SELECT list(range) FROM range(20000000)").fetchall()
