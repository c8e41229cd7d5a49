"""--where: a slice by the fields of pages."""

import csv
import io
import random

import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.jobs.base import job_class
from pipeline.slices.choose_pages import fields_read, holds
from pipeline.slices.condition import parse
from pipeline.slices.page_fields import PageFields
from pipeline.slices.steps import FieldSteps
from pipeline.tally import Tally
from tests.pipeline.readers.builders import as_json_lines, parquet_of, record, saved

THINGS = ["battery life", "touch screen", "phone case", "charging cable", "volume knob", "carry strap"]
COLUMNS = ["phrase", "score", "count", "pages", "example", "example_page"]


def reviews(count=60):
    draw = random.Random(0)
    return [
        {
            "id": f"r{number}",
            "rating": draw.choice([1, 2, 10, None]),
            "date": f"2013-{draw.randint(1, 12):02}-{draw.randint(13, 28)} 18:30",
            "Shop name": draw.choice(["North", "South"]),
            "text": f"I like the {draw.choice(THINGS)}.\nThe {draw.choice(THINGS)} broke after {number} days.",
        }
        for number in range(count)
    ]


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def ranked(source, **flags):
    return phrasemill.rank(str(source), cache="cache", **flags).phrases.select(COLUMNS).to_pylist()


def counts(source, **flags):
    return {row["phrase"]: row["count"] for row in ranked(source, **flags)}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("save", [as_csv, as_json_lines, parquet_of])
def test_a_slice_equals_a_run_on_a_file_that_was_filtered_beforehand(tmp_path, save):
    rows = reviews()
    wanted = [
        row for row in rows if (row["rating"] or 9) <= 2 and row["date"] < "2013-09" and row["Shop name"] == "North"
    ]
    where = "Rating <= 2 AND date <= '2013-08-31' AND \"shop name\" = 'North'"
    whole, filtered = saved(tmp_path, "all", save(rows)), saved(tmp_path, "some", save(wanted))
    assert ranked(whole, where=where) == ranked(filtered) != []


def test_no_text_is_tagged_again_and_a_run_without_fields_reads_none(tmp_path):
    source = saved(tmp_path, "a.csv", as_csv(reviews()))
    ranked(source)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/*/*/*.parquet")}
    assert not (tmp_path / "cache/fields").exists()
    ranked(source, where="rating = 10")
    added = {
        path.parts[-3] for path in tmp_path.glob("cache/*/*/*.parquet") if before.get(path) != path.stat().st_mtime_ns
    }
    assert added == {"fields", "counts"}


@pytest.mark.parametrize(
    ("where", "things"),
    [
        ("site = 'a.org' AND url LIKE '%/1'", ["steel beam"]),
        ("date = '2020-03-04'", ["steel beam", "wine list"]),
        ("date > '2020-03-04 12:00'", ["steel beam"]),
        ("file = 'in/notes.txt' OR page = 'in/rows.jsonl, row 3'", ["garden hose", "taxi driver"]),
        ("meta.zip LIKE '9%' AND meta.zip > '9'", ["taxi driver"]),
        ("meta.zip IS NULL AND date IS NULL", ["garden hose"]),
    ],
)
@pytest.mark.parametrize("lean", [False, True])
def test_the_fields_of_every_kind_of_page_can_be_asked_for(tmp_path, where, things, lean):
    dated = {"WARC-Date": "2020-03-04T23:10:00Z"}
    saved(tmp_path, "in/a.wet", record("conversion", "https://www.a.org/1", b"The crane lifted a steel beam.", dated))
    saved(tmp_path, "in/notes.txt", "We bought a garden hose.")
    rows = [
        {"text": "Das Zimmer war sehr sauber."},
        {"text": "The wine list is short.", "date": "4 March 2020", "meta": {"zip": 10115}},
        {"text": "We thanked the taxi driver.", "meta": {"zip": 90210}},
    ]
    saved(tmp_path, "in/rows.jsonl", as_json_lines(rows))
    assert sorted(counts("in", where=where, lean=lean)) == things


def test_a_column_of_the_users_takes_the_place_of_our_site(tmp_path):
    saved(tmp_path, "a.csv", "url,site,text\nhttps://a.org/,The Post,The wine list is short.\n")
    assert counts("a.csv", where="site = 'The Post'") == {"wine list": 1}


def test_an_ambiguous_date_is_refused_until_its_order_is_given_and_unread_ones_are_said(tmp_path):
    saved(tmp_path, "a.csv", "date,text\n03/04/2020,The wine list is short.\nsoon,We bought a garden hose.\n")
    with pytest.raises(UserError, match=r"a\.csv has '03/04/2020' as 'date', which is ambiguous"):
        counts("a.csv", where="month(date) = 4")
    result = phrasemill.rank("a.csv", where="month(date) = 4", date_order="dmy")
    assert result.phrases["phrase"].to_pylist() == ["wine list"]
    assert any("1 page" in note and "'soon'" in note for note in result.notes)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("stars > 1", "no page has a field 'stars'. They have page, url, site, file, date, Rating, text"),
        ("rating > 1", "'rating' holds text, such as 'five'.*TRY_CAST"),
        ("date > '03/04/2020'", "Write a date as '2020-04-03'"),
        ("length(text)", "must be true or false"),
    ],
)
def test_a_condition_that_does_not_fit_the_pages_is_explained(tmp_path, where, message):
    saved(tmp_path, "a.csv", "date,Rating,text\n2020-01-01,five,The wine list is short.\n")
    with pytest.raises(UserError, match=message):
        counts("a.csv", where=where)


@pytest.mark.parametrize(
    "where",
    [
        "a IN (SELECT content FROM read_text('notes.txt'))",
        "a FROM 'other.csv'",
        "current_setting('home_directory') = a",
        "a = 1; SELECT 2",
        "a = 1 UNION SELECT true",
        "a = 1, b = 2",
        "a = 1 LIMIT 1",
        "random() < 0.5",
        "row_number() OVER () = 1",
        "COLUMNS(*) = 1",
        "length(repeat(a, 1000000000)) > 1",
        "a = ?",
        "a = ",
        pytest.param("NOT " * 300 + "a", id="too deep"),
    ],
)
def test_a_condition_can_read_nothing_but_the_fields(where):
    with pytest.raises(UserError, match="--where"):
        parse(where)


def test_a_date_in_a_condition_may_be_in_words_and_is_never_compared_with_text(tmp_path):
    rows = [
        {"sent": "2020-03-04", "due": "2021-01-05", "price": "#DIV/0!", "text": "We bought a garden hose."},
        {"sent": "2020-04-03", "due": "pending", "price": "5", "text": "The wine list is short."},
    ]
    source = saved(tmp_path, "a.csv", as_csv(rows))
    for where in "sent >= '1 April 2020'", "sent BETWEEN '25/03/2020' AND 'May 1, 2020'", "price < 10":
        assert counts(source, where=where) == {"wine list": 1}
    for where, cause in ("sent > '03/04/2020'", "ambiguous"), ("due > '2020-01-01'", "text such as 'pending'"):
        with pytest.raises(UserError, match=cause):
            counts(source, where=where)


PLANS = """date,plan,version,stars,sent,paid,text
2024-03-01 09:00,hourly,3.1,3,1 March 2024 08:00,yes,The wine list is short.
2024-03-01 23:30,monthly,3.10,4,N/A,no,We bought a garden hose.
2024-03-02 01:00,second class,3.9,N/A,1 March 2024 23:00,,We thanked the taxi driver.
"""
CHOSEN = {
    "date = '2024-03-01' AND plan = 'hourly'": [1],
    "date <= '2024-03-01' AND plan != 'second class'": [1, 2],
    "date <= '2024-03-01' AND plan NOT LIKE '%member%' AND plan != '12:30'": [1, 2],
    "date <= '2024-03-01' AND date > '2024-03-01 12:00'": [2],
    "date = '2024-03-01' AND hour(date) = 23": [2],
    "date = '2024-03-01' AND date::TIME < '10:00' AND strftime(date, '%H') = '09'": [1],
    "date IN ('1 March 2024')": [1, 2],
    "date IN ['1 March 2024']": [1, 2],
    "date IN ('2 March 2024', '1 March 2024 9:00 am')": [1, 3],
    "date NOT IN ('02.03.2024', '2024-03-01 09:00')": [2],
    "date BETWEEN '2024-03-01 12:00' AND 'March 2, 2024'": [2, 3],
    "date NOT BETWEEN '29/02/2024' AND '1 March 2024'": [3],
    "'1 March 2024' >= date": [1, 2],
    "date = DATE '1 March 2024'": [1, 2],
    "date + 1 = '2 March 2024'": [1, 2],
    "date = '2024' AND date <= 'March 2024' AND date = '2024-03' AND date > 2023": [1, 2, 3],
    "date = '45352'": [1, 2],
    "date > '1709337600'": [3],
    "date = '2024-03-01T23:30:00-08:00'": [2],
    "date >= to_timestamp(1709337600)": [3],
    "date >= TIMESTAMPTZ '2024-03-02 02:00:00+02'": [3],
    "date > DATE '2024-03-01' + INTERVAL 10 HOUR": [2, 3],
    "date > DATE '2024-03-01' + INTERVAL '10 hours'": [2, 3],
    "date > DATE '2024-02-29' + INTERVAL '1 day'": [3],
    "date > strptime('1.3.2024 10', '%d.%m.%Y %H')": [2, 3],
    "date > strptime('1.3.2024', '%d.%m.%Y')": [3],
    "date_trunc('hour', date) = '2024-03-01 23:00'": [2],
    "date_diff('hour', sent, date) = 2": [3],
    "date_diff('day', '1 March 2024', date) = 1": [3],
    "date = sent": [1],
    "sent = '1 Mar 2024' AND sent != 'pending'": [1, 3],
    "coalesce(sent, date) = '1 March 2024'": [1, 2, 3],
    "sent LIKE '1 March%'": [1, 3],
    "version = '3.10'": [2],
    "version != '3.10'": [1, 3],
    "version IN ('3.10')": [2],
    "version IN ('3.10', 3.9)": [2, 3],
    "version LIKE '%0' AND version < 3.5": [2],
    "CAST(version AS VARCHAR) = '3.10'": [2],
    "coalesce(version, '') = '3.10'": [2],
    "CASE version WHEN '3.10' THEN true END": [2],
    "version = 3.10": [1, 2],
    "version > '3.10'": [3],
    "stars > '3.5'": [2],
    "stars + 1 = '4'": [1],
    "stars = 'N/A' AND stars IS NULL": [3],
    "left(plan, stars) = 'mont'": [2],
    "paid = 'true' OR paid = 'maybe'": [1],
    "NOT paid": [2],
}


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    """The fields of PLANS, as a run reads them."""
    folder = tmp_path_factory.mktemp("plans")
    job = job_class("PhraseRanking")(source=str(saved(folder, "a.csv", PLANS)), cache=str(folder / "cache"))
    [segment] = job.sources.segments
    names = ["plan", "version", "stars", "sent", "paid"]
    step = FieldSteps([segment], job.cache, False, False).step("Read", "read", "pipeline.slices:read", names, {})
    [path] = fields_read(step.arguments["fields"], [segment])
    return PageFields(path, segment), segment


@pytest.mark.parametrize("where", CHOSEN)
def test_each_comparison_takes_a_field_in_the_form_that_suits_it(plans, where):
    met = holds(parse(where), *plans, Tally())
    assert [row for row, is_met in enumerate(met, 1) if is_met] == CHOSEN[where]


def test_the_order_of_dates_also_settles_one_in_the_condition(tmp_path):
    source = saved(tmp_path, "a.csv", PLANS)
    assert counts(source, where="date = '02/03/2024'", date_order="dmy") == {"taxi driver": 1}


def test_the_machines_time_zone_changes_nothing(luigi, tmp_path):
    flags = "--source", saved(tmp_path, "a.csv", PLANS), "--where", "date >= to_timestamp(1709337600)"
    assert list(luigi(*flags, env={"TZ": "America/Los_Angeles"}).counts("phrases.csv")) == ["taxi driver"]
