"""The committed sample is what its source builds, in Common Crawl's framing."""

import gzip

import pytest
from warcio.archiveiterator import ArchiveIterator

from data import build

FILENAMES = [f"sample-0000{number}.warc.wet.gz" for number in range(3)]


def test_committed_files_hold_the_records_that_the_source_builds() -> None:
    # Compressed bytes differ between builds of zlib.
    built = {name: gzip.decompress(content) for name, content in build.build().items()}
    committed = {path.name: gzip.decompress(path.read_bytes()) for path in build.SAMPLE.glob("*.gz")}
    assert committed == built, "Run `python -m data.build` and commit data/sample."


@pytest.mark.parametrize("filename", FILENAMES)
def test_a_file_says_it_is_synthetic_then_holds_pages_with_true_digests(filename: str) -> None:
    with (build.SAMPLE / filename).open("rb") as stream:
        records = [
            (record.rec_headers, record.content_stream().read())
            for record in ArchiveIterator(stream, check_digests="raise")
        ]
    (info_headers, info), *pages = records
    assert info_headers["WARC-Type"] == "warcinfo"
    assert b"Synthetic" in info
    assert {headers["WARC-Type"] for headers, _ in pages} == {"conversion"}
    assert all(headers["WARC-Block-Digest"].startswith("sha1:") for headers, _ in records)


def test_every_page_has_its_own_example_address() -> None:
    urls = [page.url for page in build.read_pages()]
    assert len(set(urls)) == len(urls)
    assert all(url.split("/")[2].endswith(".example") for url in urls)


@pytest.mark.parametrize("word", ["Privacy", "Impressum"])
def test_english_and_other_pages_come_with_and_without_a_language_header(word: str) -> None:
    labelled = {page.language is not None for page in build.read_pages() if word in page.text}
    assert labelled == {True, False}
