"""Real files from crawlers and from Hadoop. They are not ours to ship, so these tests skip where they are absent."""

import re

import pytest

from models.training.corpora import records
from pipeline.errors import DamagedFile
from pipeline.readers.segments import read_pages
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers.builders import read

PAGES_READ = {
    "wet/cc-2015-32.plain.warc.wet": 13,
    "wet/cc-2016-50.no-pages.warc.wet.gz": 0,
    "wet/cc-2016-50.whole-file-gzip.warc.wet.gz": 25,
    "wet/cc-2024-22.one-page.warc.wet.gz": 1,
    "archives/cc-16-pages.warc.gz": 16,
    "archives/cc-2024-22.one-page.warc.gz": 1,
    "archives/example-iana.org-chunked.warc": 1,
    "archives/example-resource.warc.gz": 1,
    "archives/example-space-in-target-uri.warc.gz": 0,
    "archives/example-wget-bad-target-uri.warc.gz": 1,
    "archives/heritrix-2008.arc.gz": 97,
    "archives/heritrix-revisit.warc.gz": 0,
    "text/c4-sample.jsonl.gz": 1000,
    "text/dolma-sample.jsonl.gz": 697,
    "text/oanc.jsonl.gz": 1615,
    "text/wet-2019-lines.txt.gz": 1,
}
"""Counted apart from the readers: records by their headers, with a plain warcio loop for the ARC file, and lines."""
ERRORS = {
    "wet/cc-2017-30.cut-short.warc.wet.gz": "ends inside record 45",
    "wet/cc-2026-12.whole-file-gzip.warc.wet.gz": "ends inside record 264",  # It holds 93 KB of the 271 KB it states.
    "wet/edited-lf-line-ends.warc.txt": "checksum in record 2. If it was edited",
}


@pytest.mark.parametrize(("name", "count"), PAGES_READ.items())
def test_a_sound_file_gives_its_page_count(name, count, outside):
    tally = Tally()
    read(*outside(name), tally)
    assert tally.totals["pages_read"] == count


@pytest.mark.parametrize(("name", "cause"), ERRORS.items())
def test_a_damaged_file_gives_its_error(name, cause, outside):
    with pytest.raises(DamagedFile, match=cause):
        read(*outside(name))


@pytest.mark.parametrize("packing", ["plain", "record-deflate", "block-gzip", "block-snappy"])
def test_hadoops_own_files_give_the_pages_that_went_in(packing, outside):
    expected = [(row["url"], row["text"]) for row in records(*outside("sequencefiles/expected.jsonl.gz"))]
    assert read(*outside(f"sequencefiles/textData-{packing}")) == expected


def test_a_warc_page_gives_the_lines_of_its_wet_twin(outside):
    twins = ",".join(map(str, outside("*/cc-2024-22.one-page.*")))
    [ours], [theirs] = (read_pages(segment, None, Tally(), False) for segment in resolve(Selection(twins)).segments)
    pairs = zip(ours.text.replace(b"\t", b" ").splitlines(), theirs.text.splitlines(), strict=True)
    assert ours.url == theirs.url
    assert [
        line for line, twin in pairs if line != twin and not re.search(rb"\[\d\]|1,0 1,1", twin)
    ] == []  # Footnotes.


@pytest.mark.parametrize(("crawl", "files"), [("CC-MAIN-2026-08", "100,000"), ("CC-MAIN-2018-39", "56,320")])
def test_a_real_path_list_is_sampled_across_its_segments(crawl, files, outside):
    [listed] = outside(f"crawl-lists/{crawl}.wet.paths.gz")
    sources = resolve(Selection(str(listed), limit="50", data_url="http://127.0.0.1"))
    assert sources.summary.startswith(f"50 of {files} files")
    assert len({segment.name.split("/segments/")[1].split("/")[0] for segment in sources.segments}) == 50
