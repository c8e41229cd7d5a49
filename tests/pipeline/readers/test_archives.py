import bz2
import gzip
import io
import lzma
import zipfile

import pytest
from backports import zstd

from pipeline.errors import DamagedFile
from pipeline.tally import Tally
from tests.pipeline.readers.builders import arrow_of, read, saved
from tests.pipeline.readers.documents.builders import at, docx, pdf, placed, run, tarred, zipped

FILES = {
    "a/notes.txt.gz": gzip.compress(b"Some notes."),
    "b.pdf": pdf([[], [at(72, 72, "A leaflet.")]]),
    "c.csv": b"text\nA row.\n",
    "d.zip": zipped({"letter.docx": docx(f"<p>{run('A letter.')}</p>")}),
    "logo.png": b"\x89PNG",
    "old.doc": b"\xd0\xcf\x11\xe0",
    "package.json": b'{"name": "x"}',
    "__MACOSX/._b.pdf": b"\0\5",
}
PACKINGS = {
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tgz": lambda files: gzip.compress(tarred(files)),
    "a.tar.bz2": lambda files: bz2.compress(tarred(files)),
    "a.tar.xz": lambda files: lzma.compress(tarred(files)),
}


@pytest.mark.parametrize("name", PACKINGS)
def test_an_archive_is_read_as_a_folder(tmp_path, name):
    tally = Tally()
    assert placed(tmp_path, name, PACKINGS[name](FILES), tally) == [
        ("/a/notes.txt.gz", "Some notes."),
        ("/b.pdf, page 2", "A leaflet."),
        ("/c.csv, row 1", "A row."),
        ("/d.zip/letter.docx", "A letter."),
    ]
    assert tally.drops["files"].total() == 4


@pytest.mark.parametrize("name", PACKINGS)
def test_a_cut_archive_is_refused(tmp_path, name):
    content = PACKINGS[name]({f"{number}.txt": b"Page %d." % number for number in range(3)})
    for end in range(600, 3073, 103) if name == "a.tar" else range(10, len(content), 7):
        with pytest.raises(DamagedFile):
            read(saved(tmp_path, name, content[:end]))


def test_a_garbled_header_is_not_the_end_of_a_tar_file(tmp_path):
    with pytest.raises(DamagedFile, match="corrupt"):
        read(saved(tmp_path, "a.tar", tarred({"a.txt": b"One.", "b.txt": b"Two."}).replace(b"b.txt", b"c.txt")))


def test_no_path_in_an_archive_is_written_or_followed(tmp_path, monkeypatch):
    secret = saved(tmp_path, "in/secret.txt", "Secret.")
    monkeypatch.chdir(secret.parent)
    files = {"../up.txt": b"Up.", f"{tmp_path}/root.txt": b"Root.", "link.txt": secret}
    assert [text for _, text in placed(secret.parent, "a.tar", tarred(files))] == ["Up.", "Root."]
    assert {path.name for path in tmp_path.rglob("*")} == {"in", "secret.txt", "a.tar"}


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": "Deep."})


def test_archives_may_be_three_deep(tmp_path):
    assert read(saved(tmp_path, "a.zip", nested(3))) == [(None, "Deep.")]
    with pytest.raises(DamagedFile, match="inside 3 others"):
        read(saved(tmp_path, "a.zip", nested(4)))


def test_a_bomb_is_refused_even_if_each_of_its_layers_and_members_is_within_the_limit(tmp_path):
    member = gzip.compress(bytes(20 << 20), 1)
    for files in {"a.txt": bytes(70 << 20)}, {f"{number}.gz": member for number in range(40)}:
        with pytest.raises(DamagedFile, match="bomb"):
            read(saved(tmp_path, "a.zip", zipped(files)))


def with_password(content):
    flags = content.index(b"PK\x01\x02") + 8
    return content[:flags] + b"\x01" + content[flags + 1 :]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_password(zipped({"a.txt": "Secret."})), "holds a.txt, which is locked with a password"),
        (zipped({"a.txt": "Text."}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (zipped({"a.txt": "Text."}, zipfile.ZIP_STORED).replace(b"Text", b"Test"), "corrupt.*CRC"),
        (zipped({"in/a.jsonl": '{"text": "a"}\n{"te'}), "holds in/a.jsonl, which ends inside line 2"),
        (zipped({"a.png": "x"}), "holds no file of pages"),
    ],
    ids=["password", "method", "checksum", "member", "nothing"],
)
def test_an_error_names_the_member_and_the_cause(tmp_path, content, message):
    with pytest.raises(DamagedFile, match=f"a.zip .*{message}"):
        read(saved(tmp_path, "a.zip", content))


@pytest.mark.parametrize("zeros", [4, 40_000])
@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
def test_padding_may_follow_any_stream_but_nothing_else_may(tmp_path, packer, zeros):
    content = packer.compress(b"Some ") + bytes(zeros) + packer.compress(b"notes.") + bytes(zeros)
    assert read(saved(tmp_path, "a.txt", content)) == [(None, "Some notes.")]
    with pytest.raises(DamagedFile):
        read(saved(tmp_path, "b.txt", content + b"the rest of another file"))


def test_the_oldest_tar_has_no_mark(tmp_path):
    content = bytearray(tarred({"a.txt": b"Some notes."}))
    content[257:265], content[148:156] = bytes(8), b" " * 8
    content[148:155] = b"%06o\0" % sum(content[:512])
    assert placed(tmp_path, "notes", bytes(content)) == [("/a.txt", "Some notes.")]


def test_a_zip_from_a_mac_has_links_and_unmarked_utf8(tmp_path):
    link = zipfile.ZipInfo("latest.pdf")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("cafe??.txt", "Some notes.")
        archive.writestr(link, "old.pdf")
    content = stored.getvalue().replace(b"e??", "e\u0301".encode())
    assert placed(tmp_path, "a.zip", content) == [("/café.txt", "Some notes.")]


@pytest.mark.parametrize("name", ["a.zip", "a.tgz", ""])
def test_only_the_shards_that_a_saved_dataset_lists_are_read(tmp_path, name):
    shards = {"cache-12ab": "Copy.", "data-00000-of-00001": "New.", "data-00000-of-00002": "Old."}
    files = {f"d/{shard}.arrow": arrow_of([{"text": text}]) for shard, text in shards.items()}
    files["d/dataset_info.json"] = b"{}"
    files["d/state.json"] = b'{"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}'
    for path, content in ({name: PACKINGS[name](files)} if name else files).items():
        saved(tmp_path, path, content)
    assert read(tmp_path) == [(None, "New.")]
