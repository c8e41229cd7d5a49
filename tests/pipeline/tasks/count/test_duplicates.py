"""The decisions across pages: repeated lines, pages given twice, and slices."""

import csv
import json
import random

import phrasemill
import pyarrow.parquet as pq
import pytest

from pipeline import pages

THINGS = ["steel beam", "fishing boat", "diesel generator", "wind turbine", "water tank", "cargo net", "oil drum"]
LINES = [f"The {who} lifted a {thing}." for who in ("harbour crane", "night crew", "old sailor") for thing in THINGS]
SLOGAN = "Our family has built wooden boats on this river for three generations."


class Run:
    def __init__(self, out):
        self.out, self.record = out, json.loads((out / "run.json").read_bytes())
        self.ranked = pq.read_table(out / "all.parquet").to_pylist()
        self.counts = {row["phrase"]: row["count"] for row in self.ranked}
        self.lines = self.record.get("lines_read"), self.record.get("lines_kept"), self.record["drops"].get("lines")

    def rows(self, name):
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a task on some files of rows. Equal files are the same files, in the same cache."""
    monkeypatch.chdir(tmp_path)
    folders = {}

    def call(*files, task="rank", **flags):
        folder = tmp_path / folders.setdefault(repr(files), f"in{len(folders)}")
        if not folder.exists():
            folder.mkdir()
            for number, rows in enumerate(files):
                (folder / f"{number}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        getattr(phrasemill, task)(folder.name, out=task, cache="cache", workers=1, **flags)
        return Run(tmp_path / task)

    return call


def made_up(seed, count=60):
    """Return two files of pages that share many lines. Some pages are there twice, in one file or in both."""
    draw = random.Random(seed)
    rows = [
        {"url": f"https://s{draw.randrange(30)}.{draw.choice(['org', 'com'])}/{number}"}
        | {"text": "\n".join(draw.choices(LINES, k=draw.randint(1, 4)))}
        for number in range(count)
    ]
    rows += draw.choices(rows, k=count // 5)
    draw.shuffle(rows)
    return rows[: count // 2], rows[count // 2 :]


@pytest.mark.parametrize("seed", range(3))
def test_a_slice_equals_a_run_on_just_its_pages_and_never_exceeds_the_whole(run, monkeypatch, seed):
    monkeypatch.setattr(pages, "BATCH_PAGES", 11)
    monkeypatch.setattr("pipeline.tasks.chunk.occurrences.BLOCK_OCCURRENCES", 150)
    files = made_up(seed)
    whole = run(*files)
    for flags, holds in (
        ({"only_tlds": "org"}, lambda row: ".org/" in row["url"]),
        ({"mentioning": "oil drum"}, lambda row: "oil drum" in row["text"]),
    ):
        sliced, fresh = run(*files, **flags), run(*(list(filter(holds, rows)) for rows in files))
        assert (sliced.ranked, sliced.lines) == (fresh.ranked, fresh.lines)
        assert sliced.record["templates"] == fresh.record["templates"]
        assert sliced.counts
        assert all(count <= whole.counts[phrase] for phrase, count in sliced.counts.items())


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_changes_no_count(run, seed):
    files = made_up(seed)
    shuffled = [random.Random(seed).sample(rows, len(rows)) for rows in files]
    first, second = run(*files), run(*shuffled)
    assert (first.ranked, first.lines) == (second.ranked, second.lines)


def test_a_repeated_line_counts_once_however_far_apart_its_pages_are(run):
    ends = [{"url": f"https://{site}.example/", "text": f"{SLOGAN}\n{LINES[n]}"} for n, site in enumerate("abc")]
    rows = [*ends[:2], *[{"text": "We are at it."}] * 50_001, ends[2]]
    whole = run(rows)
    assert whole.counts["wooden boats"] == 1
    assert whole.record["templates"] == {SLOGAN: 3}
    assert whole.record["drops"]["lines"] == {"copy of a template": 2}
    for site in "ac":
        assert run(rows, only_sites=f"{site}.example").counts["wooden boats"] == 1


@pytest.mark.parametrize("text", ["The battery life is terrible.", "Bad phone\nThe battery life is terrible."])
def test_rows_that_say_the_same_all_count_but_are_one_use(run, text):
    others = [{"id": f"b{n}", "text": f"The charging cable broke in the {thing}."} for n, thing in enumerate(THINGS)]
    many = run([*({"id": f"a{number}", "text": text} for number in range(500)), *others])
    assert (many.counts["battery life"], many.counts["charging cable"]) == (500, 7)
    merged = [row for path in (many.out.parent / "cache/merged").iterdir() for row in pq.read_table(path).to_pylist()]
    assert {row["phrase"]: row["uses"] for row in merged}.items() >= {"battery life": 1, "charging cable": 7}.items()


@pytest.mark.parametrize("name", ["url", "id"])
@pytest.mark.parametrize("flags", [{}, {"lean": True}])
def test_a_page_given_twice_counts_once_and_the_run_says_so(run, name, flags):
    page = {name: "https://a.example/", "text": LINES[0]}
    same_text, same_name = page | {name: "https://b.example/"}, page | {"text": LINES[1]}
    found = run([page, page, same_text], [same_name, page], **flags)
    assert (found.counts["steel beam"], found.counts["harbour crane"]) == (2, 3)
    assert found.record["drops"]["pages"] == {"given twice": 2}
    assert any(note.startswith("2 pages had the name and text of another") for note in found.record["notes"])
    assert run([page, page, same_text], **flags).counts["steel beam"] == 2


def test_a_large_run_has_every_example_and_a_lean_one_says_what_it_cannot_know(run, monkeypatch):
    monkeypatch.setattr("pipeline.plan.sizes.EXAMPLE_SEGMENTS", 2)
    page = {"url": "https://a.example/", "text": SLOGAN}
    files = [[page, page, {"text": line}] for line in LINES[:3]]
    lean = run(*files, lean=True)
    assert lean.counts["wooden boats"] == 3
    assert any("too large to compare its files" in note for note in lean.record["notes"])
    assert [row["phrase"] for row in lean.rows("phrases.csv") if not row["example"]] == [THINGS[2]]
    full = run(*files)
    assert full.counts["wooden boats"] == 1
    assert not any("too large" in note for note in full.record["notes"])
    assert all(row["phrase"] in row["example"] for row in full.rows("phrases.csv"))


def test_examples_and_matches_name_their_pages(run):
    rows = [{"url": "https://a.example/x", "text": LINES[0]}, {"id": "t7", "text": LINES[1]}, {"text": LINES[2]}]
    names = dict(zip(THINGS, ["https://a.example/x", "t7", "in0/0.jsonl, row 3"], strict=False))
    found = run(rows).rows("phrases.csv")
    assert list(found[0])[-4:] == ["top_site_share", "example_page", "total", "long_form"]
    assert {row["phrase"]: row["example_page"] for row in found}.items() >= names.items()
    matches = run(rows, task="keywords", keywords=list(names)).rows("addresses.csv")
    assert list(matches[0]) == ["url", "site", "keyword", "count", "page"]
    assert {row["keyword"]: row["page"] for row in matches} == names


def test_escape_codes_reach_no_table(run):
    rows = [{"id": "t\x1b[2J", "text": "It said \x1bcred\x07 and \x9b0m stopped."}]
    found = run(rows, task="patterns", pattern=r"said (.*) stopped")
    assert found.rows("matches.csv")[0]["match"] == r"\x1bcred\x07 and \x9b0m"
    for path in found.out.glob("*.csv"):
        assert not set(path.read_text("utf-8")) & set("\x1b\x07\x9b")
