import csv
from pathlib import Path

import openpyxl
import phrasemill
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from pipeline.errors import UserError
from pipeline.jobs.glossary import review_files
from pipeline.jobs.glossary.columns import COLUMNS
from pipeline.jobs.glossary.workbook import write_workbook

CHECKPOINT = "A checkpoint is a point in the log at which all data files have been written to disk."
DOCUMENTS = {
    "log.txt": f"""Changes go to the write-ahead log (WAL) first. The WAL is flushed at each commit.
Old WAL is recycled.
{CHECKPOINT} We force a checkpoint each hour, and the checkpoint takes a minute.
The standby server reads the WAL. Each standby server keeps a replication slot.
Mr. Peter Smith said that the standby server was slow. Peter Smith told us to drop the replication slot.""",
    "keys.txt": "The certificate authority (CA) signs the key. Ask the CA for a new key, since the CA keeps no copy.",
    "audit.txt": "A chartered accountant (CA) checks the ledger. The CA then signs the ledger for the year.",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    for name, text in DOCUMENTS.items():
        Path("docs", name).write_text(text)


def run(out="out", **flags):
    result = phrasemill.glossary("docs", out=out, cache="cache", **flags)
    return {row["term"]: row for row in result.glossary.to_pylist()}


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def review(edits, saved, added=(), source="out/glossary.xlsx", sheet="Glossary"):
    """Change some terms' cells, and add rows and columns, as in a spreadsheet."""
    book = openpyxl.load_workbook(source)
    cells = book[sheet]
    for term in added:
        cells.append([term])
    for term, changes in edits.items():
        row = next(row[0].row for row in cells.iter_rows() if row[0].value == term)
        for name, value in changes.items():
            names = [cell.value for cell in cells[1]]
            column = names.index(name) + 1 if name in names else cells.cell(1, len(names) + 1, name).column
            cells.cell(row, column).value = value
    if saved.endswith(".xlsx"):
        return book.save(saved)
    with open(saved, "w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(cells.values)


def test_an_acronym_and_its_long_form_are_one_entry():
    rows = run()
    assert (rows["write-ahead log"]["acronym"], rows["write-ahead log"]["count"]) == ("WAL", 5)
    assert "WAL" not in rows
    assert list(read_csv("out/glossary.csv")[0]) == [*COLUMNS, "review_stamp"]


def test_an_acronym_keeps_both_meanings_each_with_its_own_uses():
    rows = run()
    assert [rows[term]["acronym"] for term in ("certificate authority", "chartered accountant")] == ["CA", "CA"]
    assert [list(row.values()) for row in read_csv("out/acronyms.csv")] == [
        ["WAL", "write-ahead log", "5", "1"],
        ["CA", "certificate authority", "4", "1"],
        ["CA", "chartered accountant", "3", "1"],
    ]


def test_an_acronym_s_entry_is_singular_holds_its_lower_case_uses_and_is_not_defined_by_its_long_form():
    Path("docs/ids.txt").write_text(
        "Rows have universally unique identifiers (UUIDs). UUID stands for universally unique identifier.\n"
        "The uuid is long. We store the uuid. They print the uuid. I read the uuid. I like the UUID. Use a UUID.\n"
        "The laptops have solid-state drives (SSDs)."
    )
    rows = run()
    assert (rows["solid-state drive"]["acronym"], rows["universally unique identifier"]["definition"]) == ("SSD", "")
    assert "uuid" not in map(str.lower, rows)


def test_a_definition_is_the_text_s_own_or_empty():
    rows = run()
    assert (rows["checkpoint"]["definition"], rows["checkpoint"]["page"]) == (CHECKPOINT, "docs/log.txt")
    assert "checkpoint" in rows["checkpoint"]["example"]
    assert rows["ledger"]["definition"] == ""


def test_people_are_listed_only_when_asked_for():
    assert "Peter Smith" not in run()
    assert run(types="person")["Peter Smith"]["kind"] == "name"


def test_a_slice_gives_only_its_own_acronyms():
    assert run(mentioning="ledger")["chartered accountant"]["count"] == 3
    assert [row["long_form"] for row in read_csv("out/acronyms.csv")] == ["chartered accountant"]


def test_the_other_tables_show_the_long_form():
    result = phrasemill.rank("docs", cache="cache")
    rows = [*result.names.to_pylist(), *result.nouns.to_pylist()]
    assert {row["phrase"]: row["long_form"] for row in rows if row["long_form"]} == {
        "WAL": "write-ahead log",
        "CA": "chartered accountant; certificate authority",
    }


def test_text_with_no_terms_gives_empty_files():
    result = phrasemill.glossary(texts=["It is so."])
    assert len(result.glossary) == len(result.acronyms) == 0


def test_the_workbook_is_ready_to_review():
    rows = run()
    sheet = openpyxl.load_workbook("out/glossary.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", f"A1:J{len(rows) + 1}")
    assert sheet.column_dimensions["J"].hidden
    assert sheet.column_dimensions["E"].width > 4 * sheet.column_dimensions["H"].width
    (statuses,) = sheet.data_validations.dataValidation
    assert statuses.formula1 == '"accepted,rejected,candidate,new"'
    assert "I2" in statuses


TRICKY = ["=1+1", "{=A1}", "<r>", "</r>", "https://a.example", "007", "&", " a", "é", '"', "'"]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(TRICKY), min_size=1, max_size=3).map(lambda pieces: "".join(pieces).strip()))
def test_page_text_in_a_workbook_stays_that_text(tmp_path_factory, text):
    path = str(tmp_path_factory.mktemp("book") / "a.xlsx")
    write_workbook(path, {"Glossary": [{"term": text, "count": "1"}]}, COLUMNS)
    cell = openpyxl.load_workbook(path).active["A2"]
    assert (cell.data_type, cell.hyperlink) == ("s", None)
    assert review_files.read(path, path)[0].rows[0]["term"] == text


def test_translate_toolkit_reads_the_termbase():
    tbx = pytest.importorskip("translate.storage.tbx")
    run()
    review({"checkpoint": {"status": "accepted", "term (de)": "Prüfpunkt"}, "ledger": {"status": "rejected"}}, "r.xlsx")
    rows = run(reviewed="r.xlsx")
    units = {unit.source: unit for unit in tbx.tbxfile.parsefile("out/glossary.tbx").units}
    assert list(units) == list(rows)
    assert (units["checkpoint"].target, units["checkpoint"].getnotes("definition")) == ("Prüfpunkt", CHECKPOINT)
    kinds = etree.parse("out/glossary.tbx").xpath("//tig[term='WAL']/termNote[@type='termType']/text()")
    assert kinds == ["acronym"]


@pytest.mark.parametrize("saved", ["r.xlsx", "r.csv", "out/glossary.xlsx", "out/glossary.csv", "docs/r.xlsx"])
def test_a_review_lasts_through_later_rounds(saved):
    run()
    edits = {
        "checkpoint": {"status": "Accepted", "definition": "=A safe point; naïve."},
        "key": {"status": "rejected"},
        "ledger": {"definition": "A book of accounts."},
        "chartered accountant": {"status": "accepted"},
        "standby server": {"Notes, by Q": "ask"},
        "hot spare": {"definition": "Not in the text."},
    }
    edits["checkpoint"]["definition"] = edits["checkpoint"]["definition"].removeprefix("=" * saved.endswith(".xlsx"))
    review(edits, saved, added=["hot spare"])
    Path("docs/audit.txt").unlink()
    Path("docs/new.txt").write_text("The query planner picks a plan. We trust the query planner.")
    second = run(reviewed=saved)
    assert (second["query planner"]["status"], second["replication slot"]["status"]) == ("new", "candidate")
    Path("next.csv").write_bytes(Path("out/glossary.csv").read_bytes())
    Path("next.xlsx").write_bytes(Path("out/glossary.xlsx").read_bytes())
    Path("docs/r.xlsx").unlink(missing_ok=True)
    for rows in second, run(), run(reviewed="next.csv"), run("elsewhere", reviewed="next.xlsx"):
        assert "key" not in rows
        assert "year" not in rows  # It left with its page, and nobody had touched it.
        assert (rows["checkpoint"]["status"], rows["chartered accountant"]["count"]) == ("accepted", 0)
        for term, changes in edits.items():
            assert all(rows[term][name] == cell for name, cell in changes.items() if name != "status")


def test_an_edited_glossary_is_carried_on_without_the_flag():
    run()
    review({"key": {"status": "rejected"}, "checkpoint": {"definition": None}}, "out/glossary.xlsx")
    rows = run()
    assert "key" not in rows
    assert rows["checkpoint"]["definition"] == ""
    review({"key": {"status": "accepted"}}, "out/glossary.xlsx", sheet="Rejected")
    assert run()["key"]["status"] == "accepted"


def test_two_reviewers_work_adds_up():
    run()
    review({"key": {"status": "accepted", "definition": "A secret."}}, "one.xlsx")
    review({"ledger": {"status": "accepted"}, "commit": {"status": "ask"}}, "other.xlsx")
    run(reviewed="one.xlsx")
    rows = run(reviewed="other.xlsx", top=0)
    assert {term: row["status"] for term, row in rows.items()} == {
        "key": "accepted",
        "ledger": "accepted",
        "commit": "ask",
    }
    assert rows["key"]["definition"] == "A secret."


def test_a_bare_list_is_filled_in_and_a_rejected_acronym_takes_its_long_form_along():
    Path("r.csv").write_text("Our terms\n\nTerm,Status\nCheckpoints,OK\nWAL,reject\n")
    rows = run(reviewed="r.csv")
    assert (rows["Checkpoints"]["definition"], rows["Checkpoints"]["count"]) == (CHECKPOINT, 3)
    assert not {"checkpoint", "WAL", "write-ahead log"} & set(rows)


@pytest.mark.parametrize(
    "content, message",
    [
        (None, "is no file"),
        (b"word,status\na,b\n", "no column headed 'term'"),
        (b"term,notes\na,b\n", "no column headed 'status'"),
        (b'term,status\n"a,b\n', "not valid CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(range(256)), "neither an .xlsx workbook nor text"),
    ],
)
def test_a_file_that_is_no_glossary_is_refused(content, message):
    if content:
        Path("r.csv").write_bytes(content)
    with pytest.raises(UserError, match=message):
        run(reviewed="r.csv")


def test_a_chance_match_does_not_explain_an_acronym_that_writers_take_for_granted():
    pages = [
        f"On day {day} we watched CNN. Then we wrote {day} reports for NATO. We sent {day} files to the QZB."
        for day in range(60)
    ]
    pages += [
        "Hartford, Connecticut (CNN) -- The vote was close. They back the speaker on everything. [So] it passed.",
        "The North Atlantic Treaty Organization (NATO) met the quiet zone board (QZB).",
    ]
    meant = {"NATO": "North Atlantic Treaty Organization", "QZB": "quiet zone board"}
    assert {row["acronym"]: row["long_form"] for row in phrasemill.glossary(pages).acronyms.to_pylist()} == meant
    ranked = phrasemill.rank(pages)
    cells = {row["phrase"]: row["long_form"] for row in ranked.names.to_pylist() + ranked.nouns.to_pylist()}
    assert {name: cells[name] or None for name in ("CNN", *meant)} == meant | {"CNN": None}


def test_a_well_known_acronym_takes_the_meaning_that_a_few_pages_give_it():
    pages = ["The crew notice network (CNN) is down.", "We must restart the CNN before the night shift."]
    assert [row["long_form"] for row in phrasemill.glossary(pages).acronyms.to_pylist()] == ["crew notice network"]


def test_a_possessive_acronym_is_the_acronym():
    pages = ["He read the National Security Agency's (NSA's) report, and then he wrote to the NSA."]
    assert [row["acronym"] for row in phrasemill.glossary(pages).acronyms.to_pylist()] == ["NSA"]


@pytest.mark.parametrize(
    "chance",
    [
        "Choosing the right [CRM](https://example.org/crm) is hard for a small team.",
        "The vote went to Senator Landrieu (La.) in the end.",
        "We used the enzyme SuperScript II (Invitrogen) for the test.",
        "The team was slow in its adoption (AI) of the new tools.",
    ],
)
def test_links_numerals_and_stray_words_give_no_meaning(chance):
    pages = [f"We spoke about artificial intelligence (AI) on day {day}." for day in range(10)]
    found = phrasemill.glossary([*pages, chance]).acronyms.to_pylist()
    assert [(row["acronym"], row["long_form"]) for row in found] == [("AI", "artificial intelligence")]


def test_a_term_s_count_is_its_total_so_a_verb_is_no_use_of_it():
    Path("docs/pump.txt").write_text("The test is easy. We test the pump. They test it daily. The pump test failed.")
    assert run()["test"]["count"] == 2


def test_a_reviewer_s_variant_adds_its_uses_to_the_count():
    Path("r.csv").write_text("term,variants,status\nledger,checkpoint,accepted\n")
    assert run(reviewed="r.csv")["ledger"]["count"] == 2 + 3
