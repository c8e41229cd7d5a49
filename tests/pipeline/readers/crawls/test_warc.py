import gzip
import zlib

import brotli
import pytest
from backports import zstd

from pipeline.errors import DamagedFile
from pipeline.readers.segments import read_documents, read_pages
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers.builders import PAGES, members, read, record, response, saved, wet_records

URL = "https://a.example/"
HTML = "<title>Café</title><p>The baker’s oven"
TEXT = "Café\nThe baker’s oven"


def chunked(data: bytes) -> bytes:
    return b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in (data[:9], data[9:], b""))


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (HTML.encode(), {}),
        (HTML.encode("cp1252"), {}),
        (HTML.encode("cp1252"), {"Content_Type": "text/html; charset=ISO-8859-1"}),
        (b'<meta charset="shift_jis">' + HTML.encode("shift_jis", "xmlcharrefreplace"), {}),
        (HTML.encode("utf-16"), {"Content_Type": "TEXT/HTML"}),
        (chunked(HTML.encode()), {"Transfer_Encoding": "chunked"}),
        (chunked(gzip.compress(HTML.encode())), {"Transfer_Encoding": "chunked", "Content_Encoding": "gzip"}),
        (zlib.compress(HTML.encode()), {"Content_Encoding": "deflate"}),
        (chunked(brotli.compress(HTML.encode())), {"Transfer_Encoding": "chunked", "Content_Encoding": "br"}),
        (zstd.compress(HTML.encode()), {"Content_Encoding": "zstd"}),
        (HTML.encode(), {"Transfer_Encoding": "chunked", "Content_Encoding": "gzip"}),  # The crawler undid both.
        (TEXT.encode(), {"Content_Type": "text/plain"}),
    ],
)
def test_charsets_chunking_and_content_encodings_are_undone(tmp_path, body, headers):
    assert read(saved(tmp_path, "a.warc", response(URL, body, **headers))) == [(URL, TEXT)]


def test_errors_redirects_and_images_are_not_pages(tmp_path):
    records = [
        record("request", URL, b"GET / HTTP/1.1\r\n\r\n"),
        response(URL, b"<p>Not found", "404 Not Found"),
        response(URL, b"<p>Moved", "301 Moved Permanently"),
        response(URL, b"\x89PNG", Content_Type="image/png"),
        response(URL + "robots.txt", b"User-agent: *", Content_Type="text/plain"),
        response(URL, b"Not brotli at all", Content_Encoding="br"),
        record("revisit", URL, b""),
        record("response", "dns:a.example", b"20260101000000"),
        record("resource", URL, b"<p>A snapshot", {"Content-Type": "text/html"}),
    ]
    tally = Tally()
    assert read(saved(tmp_path, "a.warc.gz", members(records)), tally) == [(URL, "A snapshot")]
    assert tally.totals["pages_read"] == 1
    assert tally.drops["records"] == {
        "an error page or a part of a page": 1,
        "a redirect": 1,
        "neither HTML nor plain text": 2,
        "a content encoding that cannot be undone": 1,
        "a revisit record": 1,
        "not from the web": 1,
    }


def test_arc_gives_pages_and_refuses_a_cut(tmp_path):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n\n"
    block = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML.encode()
    content = b"filedesc://a.arc 0.0.0.0 20080430204825 text/plain %d\n%s\n" % (len(version), version)
    content += b"%s 127.0.0.1 20080430204826 text/html %d\n%s\n" % (URL.encode(), len(block), block) * 2
    assert read(saved(tmp_path, "a.arc", content)) == [(URL, TEXT)] * 2
    with pytest.raises(DamagedFile, match="ends inside record 3"):
        read(saved(tmp_path, "a.arc", content[:-5]))


def test_callers_can_have_every_language_and_the_html_itself(tmp_path):
    german = record("conversion", URL, b"Guten Tag", {"WARC-Identified-Content-Language": "deu"})
    [segment] = resolve(Selection(str(saved(tmp_path, "a.warc", german + response(URL, HTML.encode()))))).segments
    assert [page.text.decode() for page in read_pages(segment, None, Tally(), False)] == ["Guten Tag", TEXT]
    assert [found[:3] for found in read_documents(segment, None, Tally(), True)] == [(URL, HTML.encode(), True)]


def test_a_page_has_the_date_of_its_record_and_is_known_as_crawled(tmp_path):
    dated = {"WARC-Date": "2024-05-06T07:08:09Z"}
    saved(tmp_path, "a.wet", record("conversion", URL, b"A page", dated))
    saved(tmp_path, "b.warc", record("resource", URL, b"A page", dated))
    arc = b"filedesc://a 0.0.0.0 20240101000000 text/plain 14\n1 0 T\nURL IP\n\n\n"
    saved(tmp_path, "c.arc", arc + URL.encode() + b" 127.0.0.1 20240506070809 text/plain 6\nA page\n")
    segments = resolve(Selection(str(tmp_path))).segments
    pages = [page for segment in segments for page in read_documents(segment, None, Tally(), True)]
    assert [(page.date, page.crawled) for page in pages] == [("2024-05-06T07:08:09Z", True)] * 3


@pytest.mark.parametrize(
    "resave", [lambda data: data.replace(b"\r\n", b"\n"), lambda data: b"\xef\xbb\xbf" + data + b"\n\n"]
)
def test_a_wet_file_survives_an_editor_that_leaves_its_pages_alone(tmp_path, resave):
    assert read(saved(tmp_path, "a.wet", resave(b"".join(wet_records(PAGES))))) == PAGES


def test_a_wet_file_whose_pages_gained_carriage_returns_is_refused_with_the_cause(tmp_path):
    content = b"".join(wet_records(PAGES)).replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
    with pytest.raises(DamagedFile, match="line ends were converted"):
        read(saved(tmp_path, "a.wet", content))


def test_bytes_that_are_not_utf8_are_replaced_and_wgets_brackets_removed(tmp_path):
    content = record("conversion", f"<{URL}>", b"caf\xe9 and \xed\xa0\x80")
    assert read(saved(tmp_path, "a.wet", content)) == [(URL, "caf\ufffd and \ufffd\ufffd\ufffd")]


def test_wgets_revisits_and_records_of_an_unknown_type_are_sound(tmp_path):
    of_nothing = {"WARC-Block-Digest": "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"}
    content = record("revisit", URL, b"HTTP/1.1 200 OK\r\n\r\n", of_nothing) + record("annotation", URL, b"A note")
    tally = Tally()
    assert read(saved(tmp_path, "a.warc", content + response(URL, HTML.encode())), tally) == [(URL, TEXT)]
    assert tally.drops["records"] == {"a revisit record": 1, "a record of an unknown type": 1}


def test_the_fields_of_a_header_may_be_folded_repeated_and_in_any_case(tmp_path):
    fields = {"warc-target-uri": f"\r\n {URL}", "WARC-Concurrent-To": "<a>\r\nWARC-Concurrent-To: <b>"}
    assert read(saved(tmp_path, "a.wet", record("conversion", "", b"A page", fields))) == [(URL, "A page")]


@pytest.mark.parametrize("pack", [bytes, zstd.compress])
def test_a_zstd_file_may_hold_its_own_dictionary(tmp_path, pack):
    dictionary = zstd.train_dict(wet_records(PAGES) * 30, 1000)
    stored = pack(dictionary.dict_content)
    frames = b"".join(zstd.compress(one, zstd_dict=dictionary) for one in wet_records(PAGES))
    content = b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + frames
    assert read(saved(tmp_path, "a.warc.zst", content)) == PAGES


def test_a_zstd_window_may_be_of_2_gib(tmp_path):
    data = b"".join(wet_records(PAGES))
    frame = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3]) + (len(data) << 3 | 1).to_bytes(3, "little") + data
    assert read(saved(tmp_path, "a.warc.zst", frame)) == PAGES
