import pytest

from pipeline.errors import DamagedFile
from tests.pipeline.readers.builders import CODECS, PAGES, read, saved, sequence_file


@pytest.mark.parametrize(
    ("codec", "blocks"), [("", False), *((codec, blocks) for codec in CODECS for blocks in (False, True))]
)
def test_every_packing_gives_the_pages(tmp_path, codec, blocks):
    pages = [*PAGES, ("https://long.example/", "A length of three bytes. " * 3000)]
    assert read(saved(tmp_path, "textData-00000", sequence_file(pages, codec, blocks))) == pages


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"GzipCodec", b"LzopCodec", "unknown codec 'org.apache.hadoop.io.compress.LzopCodec'"),
        (b"io.Text\x01", b"io.Blob\x01", "values of the class 'org.apache.hadoop.io.Blob'"),
        (b"SEQ\x06", b"SEQ\x04", "version 4"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(tmp_path, old, new, cause):
    with pytest.raises(DamagedFile, match=cause):
        read(saved(tmp_path, "textData-00000", sequence_file().replace(old, new)))
