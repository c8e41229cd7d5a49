"""Tickets, reviews and lists are counted as people wrote them, and the run says what it left out."""

import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.export.summary import funnel
from tests.pipeline.readers.builders import as_json_lines, saved, wet

STORY = "The harbour crane lifted a steel beam."
WEB_PAGE = f"Home | About | Contact\n{STORY}\nSubscribe to our weekly newsletter\nCopyright 2024. All rights reserved."
GERMAN = "Der Kran steht seit vielen Jahren am Hafen und wird nicht mehr benutzt."


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def counts(result):
    tables = result.phrases, result.names, result.nouns
    return {row["phrase"].lower(): row["count"] for table in tables for row in table.to_pylist()}


def test_subjects_labels_and_short_reviews_all_count(tmp_path):
    subjects = ["Reset my password", "Newsletter sign-up form", "Scrumptious lasagne", "<p>Loose door&nbsp;hinge</p>"]
    saved(tmp_path, "in/a.csv", "\n".join(["text", *subjects, GERMAN]))
    saved(tmp_path, "in/labels.txt", "Log in\nPrivacy policy\nShopping cart\nGift card\n")
    found = counts(phrasemill.rank("in"))
    assert {"password", "scrumptious lasagne", "loose door hinge", "privacy policy", "shopping cart"} <= found.keys()
    assert "hafen" not in found


def test_a_subject_that_many_rows_share_counts_each_time_but_their_last_line_once(tmp_path):
    bodies = [f"It died after {days} days.\nWritten on the train with my mobile phone" for days in range(2, 7)]
    saved(tmp_path, "a.jsonl", as_json_lines([{"title": "The battery life is poor", "body": body} for body in bodies]))
    found = counts(phrasemill.rank("a.jsonl", text_field="title,body"))
    assert (found["battery life"], found["mobile phone"]) == (5, 1)


def test_the_run_says_how_each_source_was_read_and_a_flag_overrides_it(tmp_path):
    saved(tmp_path, "crawl.wet.gz", wet([("https://a.org/", WEB_PAGE)]))
    saved(tmp_path, "mixed.jsonl", as_json_lines([{"text": WEB_PAGE}, {"text": "The wine list is short."}]))
    saved(tmp_path, "notes.txt", f"Cookie settings\n{STORY}")
    result = phrasemill.rank("crawl.wet.gz,mixed.jsonl,notes.txt")
    assert [note for note in result.notes if note.startswith("read ")] == [
        "read as chosen text, with no search for menus: notes.txt.",
        "read as crawled pages: crawl.wet.gz.",
        "read partly as crawled pages: mixed.jsonl (1 of 2).",
    ]
    assert "weekly newsletter" not in counts(result)
    assert "cookie settings" in counts(result)
    assert "cookie settings" not in counts(phrasemill.rank("notes.txt", strip_boilerplate=True))
    with pytest.raises(UserError, match="are opposites"):
        phrasemill.rank("notes.txt", strip_boilerplate=True, keep_boilerplate=True)


def test_the_run_says_how_much_was_left_out_why_and_what_keeps_it(tmp_path):
    saved(tmp_path, "a.jsonl", as_json_lines([{"text": text} for text in (WEB_PAGE, GERMAN, "", None)]))
    run = phrasemill.rank("a.jsonl").run
    assert funnel(run).startswith("4 pages > 2 with text > 1 in English > 1 line kept")
    assert run["notes"][:3] == [
        "1 of 4 pages (25%) left out as not in English. --detector none keeps them.",
        "2 of 4 pages (50%) left out as empty. If they are rows, check --text-field.",
        "3 of 4 lines (75%) left out as menus, footers or markup. --keep-boilerplate keeps them.",
    ]
    assert phrasemill.rank("a.jsonl", detector="none").run["pages_english"] == 2


def test_a_keyword_is_found_behind_an_entity_and_the_total_of_its_list_is_named(tmp_path):
    saved(tmp_path, "a.csv", "text\nWe shop at H&amp;M.\n")
    saved(tmp_path, "brands.csv", "keyword,sales\nH&M,3\nTotal,3\n")
    result = phrasemill.keywords("a.csv", keywords="brands.csv")
    assert [(row["keyword"], row["count"]) for row in result.keywords.to_pylist()] == [("H&M", 1)]
    assert "--keywords: took 'Total, 3' as a total." in result.run["notes"]


def test_a_complaint_between_a_greeting_and_a_name_counts_each_time(tmp_path):
    tickets = [{"text": f"Hello,\nThe parcel locker will not open.\nThanks, {name}"} for name in ("Ana", "Kim", "Raj")]
    saved(tmp_path, "a.jsonl", as_json_lines(tickets))
    assert counts(phrasemill.rank("a.jsonl"))["parcel locker"] == 3


def test_markdown_in_a_row_gives_its_prose_and_is_still_searched_whole(tmp_path):
    post = (
        "---\ntitle: Secret blurb\n---\nThe build server is down, as [the guide][g] says.\n"
        "```python\nimport garden gnome\n```\n[Update]: The disk cache is full.\n---\n[g]: /help/spare-catalogue"
    )
    saved(tmp_path, "a.jsonl", as_json_lines([{"text": post}]))
    assert counts(phrasemill.rank("a.jsonl")).keys() - {"update"} == {"build server", "guide", "disk cache"}
    assert phrasemill.keywords("a.jsonl", keywords="gnome").keywords["count"].to_pylist() == [1]


def test_a_stray_table_is_named_and_passed_over_unless_it_is_nearly_all_there_is(tmp_path):
    saved(tmp_path, "in/parts.csv", f"id,body\n1,{STORY}\n")
    with pytest.raises(UserError, match=r"mostly tables with no field of text, such as parts\.csv"):
        phrasemill.rank("in")
    saved(tmp_path, "in/README.md", "The wine list is short.")
    result = phrasemill.rank("in")
    assert counts(result) == {"wine list": 1}
    assert "passed over 1 file (parts.csv): no field of text (see --text-field)." in result.run["notes"]
    saved(tmp_path, "in/parts.csv", "id,body\n" + f"1,{STORY}\n" * 500)
    with pytest.raises(UserError, match="mostly tables"):
        phrasemill.rank("in")


def test_results_beside_their_source_are_not_read_by_the_next_run(tmp_path):
    saved(tmp_path, "a.txt", STORY)
    for _ in range(2):
        assert counts(phrasemill.rank(".", out=".", cache="cache")) == {"harbour crane": 1, "steel beam": 1}


def test_an_html_file_loses_lines_only_if_it_has_a_site_s_boilerplate(tmp_path):
    body = f"<h1>Gift card</h1><p>{STORY}</p><ul><li>Shopping cart</li></ul>"
    saved(tmp_path, "written.html", f"<html><body>{body}</body></html>")
    saved(tmp_path, "fetched.html", f"<html><body>{body}<footer>Privacy policy</footer></body></html>")
    assert counts(phrasemill.rank("written.html")).keys() == {
        "gift card",
        "harbour crane",
        "steel beam",
        "shopping cart",
    }
    assert "privacy policy" not in counts(phrasemill.rank("fetched.html"))
