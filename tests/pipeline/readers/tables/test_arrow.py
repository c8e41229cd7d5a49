"""Arrow's files and streams."""

import pyarrow as pa
import pytest

from pipeline.errors import DamagedFile
from pipeline.tally import Tally
from tests.pipeline.readers.builders import PAGES, arrow_of, read, saved

ROWS = [{"url": url, "text": text} for url, text in PAGES]
both_kinds = pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])


@both_kinds
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_the_rows_come_back_and_any_cut_is_refused(tmp_path, new, compression):
    content = arrow_of(ROWS, new, compression)
    assert read(saved(tmp_path, "rows", content)) == PAGES
    for size in range(20, len(content), 37):
        with pytest.raises(DamagedFile):
            read(saved(tmp_path, "a.arrow", content[:size]))


@both_kinds
def test_a_compressed_buffer_is_refused_by_the_size_that_it_claims(tmp_path, new):
    content = arrow_of([{"text": "x" * 54321}], new, "zstd")
    claimed = content.replace(
        (54321).to_bytes(8, "little") + b"\x28\xb5", (1 << 40).to_bytes(8, "little") + b"\x28\xb5"
    )
    assert claimed != content
    with pytest.raises(DamagedFile, match="decompression bomb"):
        read(saved(tmp_path, "a.arrow", claimed))


def test_one_long_value_that_stands_in_every_row_is_refused(tmp_path):
    table = pa.table({"text": pa.DictionaryArray.from_arrays(pa.array([0] * 5000, pa.int8()), ["word " * 20_000])})
    with pa.ipc.new_file(tmp_path / "a.arrow", table.schema) as writer:
        writer.write_table(table)
    with pytest.raises(DamagedFile, match="decompression bomb"):
        read(tmp_path / "a.arrow")


def test_an_offset_outside_its_buffer_is_damage(tmp_path):
    content = arrow_of([{"text": "x" * 4321}, {"text": "y"}]).replace(
        b"\xe1\x10\0\0\xe2\x10", b"\xe1\x10\0\x70\xe2\x10"
    )
    with pytest.raises(DamagedFile, match="is corrupt"):
        read(saved(tmp_path, "a.arrow", content))


def test_a_saved_dataset_gives_its_rows_once_and_nothing_else(tmp_path):
    saved(tmp_path, "dataset_dict.json", '{"splits": ["train", "test"]}')
    for split, rows in ("test", ROWS[:1]), ("train", ROWS[1:]):
        saved(tmp_path, f"{split}/state.json", '{"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}')
        saved(tmp_path, f"{split}/dataset_info.json", '{"features": {"text": {"dtype": "string"}}}')
        for name in "data-00000-of-00001.arrow", "cache-5f3a9c.arrow":
            saved(tmp_path, f"{split}/{name}", arrow_of(rows))
    assert read(tmp_path, tally := Tally()) == PAGES
    assert not tally.drops
