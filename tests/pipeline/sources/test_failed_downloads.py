"""Failed downloads that users of other tools have reported, met by the whole command."""

import pytest

from tests.pipeline.readers.builders import PAGES, members, read, response, saved, wet
from tests.servers import ACCESS_DENIED, CRAWL, FORBIDDEN, Drop, Refuse, point_aws_at

pytest_plugins = ["tests.servers"]

SENTENCE = "The harbour crane was lifted onto the deck, and then it was {} by the people who work there."
VERBS = ["painted", "cleaned", "checked", "moved", "washed", "sold"]


def crawl_file(number: int) -> bytes:
    return wet([(f"https://site{number}.example/", SENTENCE.format(VERBS[number]))])


def cached(tmp_path, stage: str) -> list[str]:
    return [path.name for path in (tmp_path / "cache" / stage).rglob("*") if path.is_file()]


@pytest.fixture
def crawl(luigi, server, few_parts):
    """Run the command on the whole of the server's crawl."""
    flags = ["--crawl", CRAWL, "--limit", "all", "--data-url", server.url, "--index-url", server.url]
    return lambda *more, **options: luigi(*flags, "--keep-boilerplate", *more, env=few_parts, **options)


def test_five_503s_are_outlasted(server):
    [path] = server.add_crawl([wet()])
    server.faults[path] = [Refuse(503)] * 5
    assert read(crawl=CRAWL, data_url=server.url) == PAGES
    assert len(server.asked_for(path)) == 6


def test_a_503_and_a_dropped_connection_change_no_count(crawl, server):
    busy, dropped = server.add_crawl([crawl_file(0), crawl_file(1)])
    server.faults |= {busy: [Refuse(503)], dropped: [Drop(200)]}
    run = crawl(workers=2)
    assert run.counts("phrases.csv")["harbour crane"] == (2, 2, 2)
    assert len(server.asked_for(busy)) == 2
    assert [request.headers.get("Range") for request in server.asked_for(dropped)] == [None, "bytes=200-"]


def test_a_server_that_never_recovers_is_named_and_nothing_is_cached(crawl, server, tmp_path):
    [path] = server.add_crawl([crawl_file(0)])
    server.faults[path] = [Refuse(503)] * 10
    assert f"{server.url}{path} gave 503" in crawl("--retry-seconds", 0, fails=True).said
    assert cached(tmp_path, "downloads") == cached(tmp_path, "english") == []


def test_a_403_stops_the_run_and_a_rerun_skips_the_files_it_has(crawl, server):
    paths = server.add_crawl([crawl_file(number) for number in range(6)])
    refusals = [None, None, *[Refuse(403, FORBIDDEN)] * 4]
    server.faults |= dict.fromkeys(paths, refusals)  # One list for all, so the first two requests get through.
    assert "probably rate limited" in crawl("--downloads", 1, workers=3, fails=True).said
    assert len(server.asked_for(".wet.gz")) == 3
    refusals.clear()
    assert crawl().counts("phrases.csv")["harbour crane"] == (6, 6, 6)
    assert len(server.asked_for(".wet.gz")) == 3 + 4


def test_a_refusal_by_s3_is_one_message_about_credentials(luigi, server, monkeypatch):
    point_aws_at(server.url, monkeypatch)
    server.missing = Refuse(403, ACCESS_DENIED)
    said = luigi("--source", f"s3://commoncrawl/crawl-data/{CRAWL}/a.warc.wet.gz", fails=True).said
    assert said.count("S3 needs AWS credentials") == 1
    assert "over HTTPS, which is the default for --crawl, needs none" in said
    assert len(server.requests) == 1


def test_a_crawl_that_does_not_exist_is_named_with_where_to_find_others(luigi, server, tmp_path):
    said = luigi("--crawl", "CC-MAIN-2024-07", "--data-url", server.url, "--index-url", server.url, fails=True).said
    assert "The crawl CC-MAIN-2024-07 has no list" in said
    assert f"{server.url}/collinfo.json" in said
    assert (len(server.requests), cached(tmp_path, "")) == (1, [])


def test_a_warc_file_of_responses_is_mined(mine, tmp_path):
    page = response("https://a.example/", f"<html><p>{SENTENCE.format('painted')}".encode())
    run = mine("--source", saved(tmp_path, "a.warc.gz", members([page])), "--keep-boilerplate")
    assert run.counts("phrases.csv")["harbour crane"] == (1, 1, 1)


def test_a_download_that_arrives_corrupt_is_fetched_afresh_by_the_next_run(crawl, server, tmp_path):
    _, bad = server.add_crawl([crawl_file(0), crawl_file(1)])
    server.faults[bad] = [Refuse(200, FORBIDDEN)]
    assert f"{bad} is a web server's reply" in crawl(fails=True).said
    assert [name.partition(".")[2] for name in sorted(cached(tmp_path, "downloads"))] == ["", "seal"]
    assert sorted(name.partition(".")[2] for name in cached(tmp_path, "english")) == ["pages.parquet", "parquet"]
    assert crawl().counts("phrases.csv")["harbour crane"] == (2, 2, 2)
    assert len(server.asked_for(".wet.gz")) == 3


def test_secrets_reach_neither_the_results_nor_luigis_log(luigi, server, few_parts, tmp_path):
    server.add_crawl([crawl_file(0)])
    server.files["/a.wet.gz"] = crawl_file(1)
    host = server.url.replace("//", "//me:hunter2@")
    flags = ["--crawl", "latest", "--data-url", host, "--index-url", host, "--source", f"{host}/a.wet.gz?key=hunter2"]
    run = luigi(*flags, "--log-level", "DEBUG", env=few_parts)
    assert f"source={server.url}/a.wet.gz" in run.said
    assert "hunter2" not in run.said
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
