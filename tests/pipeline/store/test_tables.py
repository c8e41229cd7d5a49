"""Tables that are held in memory read as their files do."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.store import memory, tables

SCHEMA = pa.schema(
    [pa.field("page", pa.int64(), nullable=False), ("site", pa.large_string()), ("starts", pa.list_(pa.int32()))]
)
GROUPS = 8


@pytest.fixture(autouse=True)
def held(monkeypatch):
    monkeypatch.setattr(tables, "held", memory.Held())
    return tables.held


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "table.parquet")


def made_up(seed):
    chance = random.Random(seed)

    def row():
        site = chance.choice([None, "", "é.example", "a" * chance.randrange(40)])
        return {"page": chance.randrange(1000), "site": site, "starts": chance.sample(range(9), chance.randrange(3))}

    return [pa.RecordBatch.from_pylist([row() for _ in range(chance.randint(1, 50))], SCHEMA) for _ in range(GROUPS)]


def in_file(path, columns=None):
    with pq.ParquetFile(path) as file:
        return [file.read_row_group(group, columns).to_batches()[0] for group in range(file.num_row_groups)]


def held_groups(path):
    return [group for group in range(GROUPS) if tables.held.get(path, group, last_use=False) is not None]


def make_room_for(batches, monkeypatch):
    monkeypatch.setattr(memory, "HELD_BYTES", sum(batch.nbytes for batch in batches))


@pytest.mark.parametrize("columns", [None, ["site"], ["starts", "page"]])
@pytest.mark.parametrize("evicted", [0, 1, 5, GROUPS])
def test_a_table_reads_as_its_file_however_much_of_it_is_held(path, monkeypatch, evicted, columns):
    batches = made_up(evicted)
    make_room_for(batches[evicted:], monkeypatch)
    tables.write(path, SCHEMA, [*batches[:2], batches[0][:0], *batches[2:]], hold=SCHEMA.names)
    assert held_groups(path) == list(range(evicted, GROUPS))
    expected = in_file(path, columns)
    assert list(tables.read(path, columns)) == expected
    assert list(tables.read_groups(path, [6, 0, 3], columns)) == [expected[6], expected[0], expected[3]]
    assert tables.read_whole(path, columns) == pa.Table.from_batches(expected)
    assert tables.read_rows(path, 5, 70, columns) == pa.Table.from_batches(expected)[5:70]


def test_a_held_table_is_not_decoded_again(path, monkeypatch):
    tables.write(path, SCHEMA, batches := made_up(0), hold=SCHEMA.names)
    monkeypatch.delattr(tables, "row_group")
    assert list(tables.read(path)) == batches


def test_columns_that_are_not_held_are_read_from_the_file(path):
    tables.write(path, SCHEMA, made_up(8), hold=["page", "site"])
    for columns in None, ["site"], ["starts", "page"]:
        assert list(tables.read(path, columns)) == in_file(path, columns)


def test_a_column_that_is_only_held_is_gone_with_its_row_group(path):
    batches = made_up(9)
    wider = [batch.append_column("again", batch["page"]) for batch in batches]
    tables.write(path, SCHEMA, wider, hold=wider[0].schema.names)
    assert list(tables.read(path, last_use=True)) == wider
    assert list(tables.read(path)) == in_file(path) == batches


def test_held_rows_have_the_types_of_a_file_that_does_not_keep_arrows(path):
    with tables.writing(path, SCHEMA, hold=SCHEMA.names, store_schema=False) as store:
        store(made_up(1)[0])
    assert held_groups(path) == [0]
    assert [batch.schema.field("site").type for batch in tables.read(path)] == [pa.string()]
    assert list(tables.read(path)) == in_file(path)


def test_the_last_use_frees_each_row_group_as_it_is_read(path):
    tables.write(path, SCHEMA, batches := made_up(2), hold=SCHEMA.names)
    assert list(tables.read(path)) == batches
    for group, batch in enumerate(tables.read(path, last_use=True)):
        assert (batch, held_groups(path)) == (batches[group], list(range(group + 1, GROUPS)))
    assert list(tables.read(path, last_use=True)) == batches


def test_the_oldest_table_makes_way_and_freed_room_is_used_again(tmp_path, monkeypatch, held):
    first, second, third = (str(tmp_path / f"{name}.parquet") for name in "abc")
    make_room_for(2 * (batches := made_up(3)), monkeypatch)
    for path in first, second, third:
        tables.write(path, SCHEMA, batches, hold=SCHEMA.names)
    assert [len(held_groups(path)) for path in (first, second, third)] == [0, GROUPS, GROUPS]
    held.release(third)
    tables.write(first, SCHEMA, batches, hold=SCHEMA.names)
    assert [len(held_groups(path)) for path in (first, second, third)] == [GROUPS, GROUPS, 0]
    held.release()
    assert not any(map(held_groups, (first, second, third)))


@pytest.mark.parametrize("hold", [[], SCHEMA.names])
def test_a_table_that_is_written_again_gives_its_new_rows(path, hold):
    tables.write(path, SCHEMA, made_up(4), hold=SCHEMA.names)
    tables.write(path, SCHEMA, batches := made_up(5)[:3], hold=hold)
    assert list(tables.read(path)) == batches
    assert held_groups(path) == ([0, 1, 2] if hold else [])


@pytest.mark.parametrize("fault", [ValueError, KeyboardInterrupt])
def test_a_failed_write_leaves_nothing_held_and_the_old_file_as_it_was(path, fault):
    def failing():
        yield from made_up(7)[:3]
        assert held_groups(path) == [0, 1, 2]
        raise fault

    tables.write(path, SCHEMA, batches := made_up(6), hold=SCHEMA.names)
    with pytest.raises(fault):
        tables.write(path, SCHEMA, failing(), hold=SCHEMA.names)
    assert held_groups(path) == []
    assert list(tables.read(path)) == batches


def test_nothing_is_held_after_a_segment_that_is_far_too_large_until_the_next_one(path, monkeypatch, held):
    make_room_for(batches := made_up(3), monkeypatch)
    with held.new_segment():
        tables.write(f"{path}.large", SCHEMA, 3 * batches, hold=SCHEMA.names)
    tables.write(path, SCHEMA, batches, hold=SCHEMA.names)
    assert held_groups(path) == held_groups(f"{path}.large") == []
    with held.new_segment():
        tables.write(path, SCHEMA, batches, hold=SCHEMA.names)
    assert held_groups(path) == list(range(GROUPS))
