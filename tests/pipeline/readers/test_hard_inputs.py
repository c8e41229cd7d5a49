"""Misread files that users of other tools have reported."""

import gzip

from pipeline.tally import Tally
from tests.pipeline.readers.builders import members, read, record, saved, wet, wet_records

pytest_plugins = ["tests.servers"]

LANGUAGE = "WARC-Identified-Content-Language"
ENGLISH = "The harbour crane lifted a steel beam onto the deck of the ship, and then it was time for all of us to go."
GERMAN = "Der Hafenkran hob einen Stahlträger auf das Deck des Schiffes, und dann war es für uns alle Zeit zu gehen."
FIVE = [(f"https://site{number}.example/", f"It was on day {number}. {ENGLISH}") for number in range(5)]


def tagged_files(tmp_path) -> set[str]:
    return {path.name.partition(".")[0] for path in (tmp_path / "cache/phrases").rglob("*.parquet")}


def test_cut_files_stop_the_run_unless_they_are_skipped_and_are_never_counted(luigi, tmp_path):
    saved(tmp_path, "in/cut.wet.gz", members(wet_records(FIVE)[:3])[:-40])
    saved(tmp_path, "in/header.wet", b"WARC/1.0")
    saved(tmp_path, "in/good.wet.gz", wet(FIVE))
    flags = "--source", "in", "--keep-boilerplate"
    said = luigi(*flags, fails=True).said
    assert "cut.wet.gz ends inside record 3" in said
    assert "header.wet ends inside record 1" in said
    assert len(tagged_files(tmp_path)) == 1

    run = luigi(*flags, "--skip-damaged")
    assert run.counts("phrases.csv")["steel beam"] == (5, 5, 5)
    assert (run.record["pages_read"], len(run.record["skipped"])) == (5, 2)
    assert "cut.wet.gz" in run.stdout
    assert "cut.wet.gz ends inside record 3" in luigi(*flags, fails=True).said


def test_a_file_gzipped_as_a_whole_gives_the_same_pages(tmp_path):
    rezipped = gzip.compress(gzip.decompress(wet(FIVE)))
    assert read(saved(tmp_path, "whole.wet.gz", rezipped)) == read(saved(tmp_path, "a.wet.gz", wet(FIVE))) == FIVE


def test_a_thousand_gzip_members_give_a_thousand_pages(tmp_path):
    pages, tally = [(f"https://a.example/{number}", f"Page {number}") for number in range(1000)], Tally()
    assert read(saved(tmp_path, "a.wet.gz", wet(pages)), tally) == pages
    assert tally.totals["pages_read"] == 1000


def test_headers_are_found_by_name(tmp_path):
    headers = [{}, {LANGUAGE: "eng"}, {"WARC-Something-New": "deu"}]
    records = [record("conversion", url, text.encode(), more) for (url, text), more in zip(FIVE, headers, strict=False)]
    assert read(saved(tmp_path, "a.wet.gz", members(records))) == FIVE[:3]


def test_the_labels_three_letter_codes_meet_the_detectors_two_letter_ones(mine, tmp_path):
    pages = [("eng", ENGLISH), ("eng,fra", ENGLISH), (None, ENGLISH), ("deu,eng", GERMAN), (None, GERMAN)]
    records = [record("conversion", "https://a.example/", text.encode(), {LANGUAGE: label}) for label, text in pages]
    run = mine("--source", saved(tmp_path, "a.wet.gz", members(records)))
    assert (run.record["pages_read"], run.record["pages_english"]) == (5, 3)
    assert run.record["drops"]["pages"]["labelled as another language"] == 1


def test_a_missing_file_fails_the_command(luigi):
    assert "missing.wet.gz does not exist" in luigi("--source", "missing.wet.gz", fails=True).said


def test_tables_are_the_same_utf8_with_a_cache_on_s3_and_under_any_locale(luigi, mine, bucket, tmp_path):
    text = "We all know that the crème brûlée is the best thing that they make in the kitchen of the old hotel."
    saved(tmp_path, "crème/menu.txt", text)
    flags = "--source", "crème", "--keep-boilerplate"
    local = mine(*flags, out="local")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    remote = luigi(*flags, "--cache", f"{bucket}/cache", out="remote", env=ascii_only, workers=2)
    assert "crème brûlée".encode() in b"".join(local.tables()[name] for name in ("phrases.csv", "names.csv"))
    assert remote.tables() == local.tables()


def test_the_same_pages_give_the_same_tables_from_records_and_from_loose_files(mine, tmp_path):
    """The readers' own tests show that the other formats give these very pages."""
    pages = [("", text) for _, text in read()]
    for number, (_, text) in enumerate(pages):
        saved(tmp_path, f"pages/{number:04}.txt", text)
    records = mine("--source", saved(tmp_path, "pages.wet.gz", wet(pages)), "--keep-boilerplate", out="records")
    assert len(records.rows("phrases.csv")) > 50
    loose = mine("--source", "pages", "--keep-boilerplate")
    assert loose.tables()["all.parquet"] == records.tables()["all.parquet"]
    for table in "phrases.csv", "names.csv", "nouns.csv":
        ours, theirs = ([row | {"example_page": ""} for row in run.rows(table)] for run in (loose, records))
        assert ours == theirs
