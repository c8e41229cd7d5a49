import gzip
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.sources.finding import crawl_of
from pipeline.sources.resolution import resolve, spread
from pipeline.sources.selection import Selection
from tests.pipeline.readers.builders import PAGES, members, read, response, saved, sequence_file, wet
from tests.servers import CRAWL, FORBIDDEN, Refuse, put

pytest_plugins = ["tests.servers"]


@pytest.fixture
def hosts(server):
    return {"data_url": server.url, "index_url": server.url}


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.integers(1, 3000), st.integers(1, 3000))
def test_a_choice_has_no_repeats_and_a_larger_one_includes_it(length, limit, more):
    entries = [str(number) for number in range(length)]
    chosen = spread(entries, limit)
    assert len(set(chosen)) == len(chosen) == min(limit, length)
    assert set(chosen) <= set(spread(entries, limit + more))


@pytest.mark.parametrize("length", [30_374, 56_320, 90_000, 100_000])
@pytest.mark.parametrize("limit", [4, 20, 100])
def test_a_choice_leaves_no_gap_of_over_twice_the_mean(length, limit):
    places = sorted(map(int, spread([str(number) for number in range(length)], limit)))
    assert max(after - before for before, after in pairwise([*places, length])) <= 2 * length / limit


def test_latest_takes_four_files_and_probes_none(server, hosts):
    server.add_crawl([b""] * 1000, segments=10)
    sources = resolve(Selection(crawl="latest", **hosts))
    assert (sources.summary, sources.record["crawl"]) == (f"4 of 1,000 files of {CRAWL}", CRAWL)
    assert [request.path for request in server.requests] == ["/collinfo.json", f"/crawl-data/{CRAWL}/wet.paths.gz"]
    assert server.requests[0].headers["User-Agent"].startswith("phrasemill/")
    assert set(sources.segments) < set(resolve(Selection(crawl=CRAWL.lower(), limit="20", **hosts)).segments)
    assert len(resolve(Selection(crawl=CRAWL, limit="all", **hosts)).segments) == 1000


def test_several_crawls_each_give_their_limit_in_any_order(server, hosts):
    for crawl in CRAWL, "CC-MAIN-2025-51":
        server.add_crawl([b""] * 9, crawl=crawl)
    sources = resolve(Selection(crawl=f"latest, cc-main-2025-51,{CRAWL}", limit="2", **hosts))
    assert sources.summary == f"2 of 9 files of CC-MAIN-2025-51; 2 of 9 files of {CRAWL}"
    assert list(map(crawl_of, sources.segments)) == ["CC-MAIN-2025-51"] * 2 + [CRAWL] * 2
    with pytest.raises(UserError, match="The crawl 2024 is not an id"):
        resolve(Selection(crawl=f"{CRAWL},2024", **hosts))


def test_one_of_common_crawls_own_segments_is_chosen_by_its_id(server, hosts):
    server.add_crawl([wet([page]) for page in PAGES], segments=3)
    assert read(crawl=CRAWL, crawl_segment="1771.10", **hosts) == [PAGES[1]]
    with pytest.raises(UserError, match=r"no segment 1771\.1\. .*such as 1770\.10.*segment\.paths\.gz"):
        read(crawl=CRAWL, crawl_segment="1771.1", **hosts)


def test_a_list_is_asked_for_once_and_a_bad_one_is_never_kept(server, hosts, tmp_path):
    server.add_crawl([b""] * 5)
    selection = Selection(crawl=CRAWL, cache=str(tmp_path), **hosts)
    server.faults[f"/crawl-data/{CRAWL}/wet.paths.gz"] = [Refuse(200, FORBIDDEN)]
    with pytest.raises(UserError, match="web server's reply"):
        resolve(selection)
    assert resolve(selection).segments == resolve(selection).segments
    assert len(server.requests) == 2


def test_a_key_is_the_same_file_by_any_road(server, hosts, bucket, tmp_path):
    [path] = server.add_crawl([wet()])
    for key, content in server.files.items():
        put(bucket + key, content)
    path_list = saved(tmp_path, "keys.txt", path[1:])
    roads = [
        Selection(crawl=CRAWL, **hosts),
        Selection(crawl=CRAWL, data_url=bucket + "/"),
        Selection(f"{path_list},{server.url}{path}", crawl=CRAWL, **hosts),
        Selection(f"{server.url}/crawl-data/{CRAWL}/wet.paths.gz", **hosts),
    ]
    assert len({resolve(selection).segments for selection in roads}) == 1
    assert not server.asked_for(".wet.gz")
    assert read(crawl=CRAWL, data_url=bucket) == PAGES


def test_a_long_list_needs_its_limit_said(hosts, tmp_path):
    keys = "".join(f"crawl-data/{number}.warc.wet.gz\n" for number in range(101))
    path_list = str(saved(tmp_path, "wet.paths.gz", gzip.compress(keys.encode())))
    with pytest.raises(UserError, match=r"lists 101 files.*--limit"):
        resolve(Selection(path_list, **hosts))
    assert len(resolve(Selection(path_list, limit="all", **hosts)).segments) == 101


def test_the_2012_text_files_are_read_from_a_list_of_their_keys(server, hosts, tmp_path):
    key = "parse-output/segment/1341690169105/textData-00112"
    server.files[f"/{key}"] = sequence_file()
    assert read(saved(tmp_path, "textData.paths", key), **hosts) == PAGES


@pytest.mark.parametrize(("crawl", "cause"), [("2026-08", r"not an id.*collinfo\.json"), ("CC-MAIN-2012", "no WET")])
def test_a_crawl_that_cannot_be_is_refused_with_no_request(server, hosts, crawl, cause):
    with pytest.raises(UserError, match=cause):
        resolve(Selection(crawl=crawl, **hosts))
    assert not server.requests


@pytest.fixture
def indexed(server):
    """A WARC file with six pages of one site among others' pages, and three index pages that point into it."""
    server.add_crawl([b""])
    key, content, captures = f"crawl-data/{CRAWL}/segments/1.0/warc/0.warc.gz", b"", []
    for number in range(6):
        url = f"https://www.a.example/{number}"
        content += members([response("https://other.example/", b"<p>Not wanted")])
        member = members([response(url, b"<p>Page %d" % number)])
        place = {"filename": key, "offset": str(len(content)), "length": str(len(member))}
        captures.append({"url": url, "status": "200", "mime": "text/html", **place})
        content += member
    others = [captures[0] | {"url": "x", "status": "301"}, captures[0] | {"url": "y", "mime-detected": "image/png"}]
    server.files[f"/{key}"] = content
    server.index["a.example"] = [captures[:3] + captures[2:3] + others, [], captures[3:]]
    return key


def test_a_site_is_fetched_by_byte_ranges_from_every_page_of_the_index(server, hosts, indexed):
    pages = read(site="https://WWW.a.example/, blog.a.example", **hosts)
    assert pages == [(f"https://www.a.example/{number}", f"Page {number}") for number in range(6)]
    assert [request.query.get("page") for request in server.asked_for("-index")] == [None, "0", "1", "2"]
    assert ["Range" in request.headers for request in server.asked_for(".warc.gz")] == [True] * 6
    assert server.most_at_once == 1


def test_a_sites_ranges_may_come_from_s3(server, indexed, bucket):
    put(f"{bucket}/{indexed}", server.files[f"/{indexed}"])
    assert len(read(site="a.example", crawl=CRAWL, index_url=server.url, data_url=bucket)) == 6


def test_the_cap_on_a_sites_pages_is_said_and_spares_the_index(server, hosts, indexed):
    sources = resolve(Selection(site="a.example", site_pages=2, **hosts))
    assert sources.summary == f"the first 2 pages of a.example in {CRAWL} (raise --site-pages for more)"
    assert (len(sources.segments[0].files), len(server.asked_for("-index"))) == (2, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"site": "b.example"}, "has no pages of b.example"),
        ({"site": "a.example/blog"}, "with no path"),
        ({"site": "a.example", "limit": "5"}, "--site-pages"),
        ({"site": "a.example", "crawl": "CC-MAIN-2024-07"}, "CC-MAIN-2024-07 has no index"),
    ],
)
def test_a_site_that_gives_nothing_is_an_error(hosts, indexed, flags, cause):
    with pytest.raises(UserError, match=cause):
        read(**flags, **hosts)


def test_a_mirror_that_ignores_ranges_is_refused(server, hosts, indexed):
    server.ranges = False
    with pytest.raises(UserError, match="serves ranges"):
        read(site="a.example", **hosts)
