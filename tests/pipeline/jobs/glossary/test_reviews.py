import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path

import openpyxl
import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.jobs.base import job_class
from pipeline.jobs.glossary.columns import fingerprint
from pipeline.plan import steps
from tests.pipeline.jobs.glossary.reviewing import (
    STAMP,
    TEXT,
    contents,
    decided,
    edit,
    read,
    run,
    through_libreoffice,
    write,
)

ACCEPT, REJECT, UNDO = ({"status": status} for status in ("accepted", "rejected", "candidate"))
CSV, BOOK = "out/glossary.csv", "out/glossary.xlsx"
PUMP, TANK, VALVE = "heat pump", "buffer tank", "expansion valve"


@pytest.fixture(autouse=True)
def first_round(source):
    run()


@pytest.mark.parametrize("mine", ["mine.xlsx", "mine.csv"])
def test_an_old_copy_does_not_undo_later_work(mine):
    edit(mine, {PUMP: ACCEPT | {"definition": "First."}, TANK: ACCEPT}, BOOK)
    run(reviewed=mine)
    edit(BOOK, {PUMP: {"definition": "Second."}, TANK: REJECT})
    run()
    shutil.copy(mine, f"copy of {mine}")
    for rows in run(reviewed=mine), run(reviewed=f"copy of {mine}"):
        assert (rows[PUMP]["definition"], decided(rows)) == ("Second.", {PUMP: "accepted", TANK: "rejected"})


@pytest.mark.parametrize("edited, twin", [(BOOK, CSV), (CSV, BOOK)])
def test_nor_does_the_twin_that_was_only_saved(edited, twin):
    edit(BOOK, {PUMP: ACCEPT, TANK: ACCEPT})
    run()
    edit(edited, {PUMP: REJECT, TANK: UNDO})
    edit(twin, {})
    assert decided(run(reviewed=twin)) == {PUMP: "rejected"}


def test_an_undone_decision_does_not_return_with_an_edit_of_another_cell():
    edit(BOOK, {PUMP: ACCEPT})
    run()
    edit(BOOK, {PUMP: UNDO | {"note": "ask"}})
    assert [(row["status"], row["note"]) for row in run(top=0).values()] == [("candidate", "ask")]


def test_a_later_edit_in_the_same_file_wins():
    edit("mine.csv", {TANK: ACCEPT}, CSV)
    for number, status in enumerate(["accepted", "rejected", "accepted", "candidate"]):
        edit("mine.csv", {PUMP: {"status": status}, VALVE: {"note": f"round {number}"}})
        assert run(reviewed="mine.csv")[PUMP]["status"] == status
    assert set(run(top=0)) == {TANK, VALVE}


def test_an_older_or_another_s_file_under_the_same_name_undoes_nothing():
    edit("mine.csv", {TANK: ACCEPT}, CSV)
    edit("other.csv", {VALVE: ACCEPT}, CSV)
    shutil.copy("mine.csv", "older.csv")
    run(reviewed="mine.csv")
    edit("mine.csv", {PUMP: ACCEPT})
    run(reviewed="mine.csv")
    for name in "older.csv", "other.csv":
        shutil.copy(name, "mine.csv")
        with pytest.raises(UserError, match="unclear which is newer"):
            run(reviewed="mine.csv")


def test_a_conflict_is_named_and_can_be_settled():
    edit("mine.xlsx", {PUMP: ACCEPT, TANK: ACCEPT}, BOOK)
    edit(CSV, {PUMP: REJECT})
    before = contents()
    with pytest.raises(UserError, match=r"'heat pump', status: 'accepted' in .*mine.xlsx, but 'rejected' in .*ry.csv"):
        run(reviewed="mine.xlsx")
    assert contents() == before
    edit("mine.xlsx", {PUMP: REJECT})
    assert decided(run(reviewed="mine.xlsx")) == {PUMP: "rejected", TANK: "accepted"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_review_outlives_ctrl_c():
    edit(BOOK, {PUMP: ACCEPT})
    run()
    edit(CSV, {TANK: REJECT})
    Path("n.txt").write_text(f"{TEXT} The fan coil is loud.")
    command = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", "Glossary", "--local-scheduler"]
    before = os.stat("out/run.json").st_ino
    with subprocess.Popen([*command, "--source", "n.txt", "--out", "out"], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and os.stat("out/run.json").st_ino == before:
            pass
        process.send_signal(signal.SIGINT)
    assert os.stat("out/run.json").st_ino != before or "fan coil" in Path(CSV).read_text()
    assert json.loads(Path("out/run.json").read_bytes())["task"] == "Glossary"
    rows = run()
    assert decided(rows) == {PUMP: "accepted", TANK: "rejected"}
    assert (rows[VALVE]["status"], rows["fan coil"]["status"]) == ("candidate", "new")


def test_an_edit_that_is_saved_during_a_run_is_not_replaced():
    job = job_class("Glossary")(source="n.txt", out="out", top=3)
    steps.run_missing((plan := job.checked_plan()).last)
    edit(BOOK, {PUMP: ACCEPT})
    with pytest.raises(UserError, match="changed during this run"):
        job.finish(plan)
    assert decided(run()) == {PUMP: "accepted"}


def test_save_carries_a_review_on_or_refuses():
    unreviewed = phrasemill.glossary("n.txt")
    unreviewed.save("out")
    edit(BOOK, {PUMP: ACCEPT, TANK: REJECT})
    for _ in "before the edits are read", "and after":
        before = contents()
        with pytest.raises(UserError, match="holds a review that this glossary lacks"):
            unreviewed.save("out")
        assert contents() == before
        run()
    edit(BOOK, {VALVE: ACCEPT})
    reviewed = phrasemill.glossary("n.txt", reviewed=BOOK)
    for folder in "out", "elsewhere":
        reviewed.save(folder)
        assert decided(run(out=folder, top=0)) == {PUMP: "accepted", TANK: "rejected", VALVE: "accepted"}


def test_terms_stay_seen_through_a_smaller_top():
    edit(BOOK, {PUMP: ACCEPT})
    assert list(run(top=0)) == [PUMP]
    assert [row["status"] for term, row in run().items() if term != PUMP] == ["candidate"] * 5


@pytest.mark.parametrize("out", ["out", "elsewhere"])
def test_untouched_rows_of_a_copy_stay_out_of_the_termbase(out):
    edit("mine.xlsx", {PUMP: ACCEPT}, BOOK)
    run(top=2)
    assert list(run(out=out, reviewed="mine.xlsx", top=0)) == [PUMP]
    assert Path(out, "glossary.tbx").read_text().count("<termEntry") == 1


@pytest.mark.parametrize("trip", ["excel", "excel without stamps", "libreoffice"])
def test_cells_that_a_spreadsheet_rewrites_are_no_edits(trip, corpus):
    if trip == "libreoffice" and not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    pages = {"007": "The heat pump is ≥ the buffer tank.", "2020-03-04": "We study SEPT2."}
    Path("r.jsonl").write_text("".join(json.dumps({"id": key, "text": text}) + "\n" for key, text in pages.items()))
    run("r.jsonl")
    edit(CSV, {PUMP: {"code": "0042"}})
    run("r.jsonl")
    edit(CSV, {"SEPT2": ACCEPT})
    if trip == "libreoffice":
        through_libreoffice(CSV)
        assert {"7", "42"} <= {cell for row in read(CSV) for cell in row.values()}
    else:
        forms = {"SEPT2": "02-Sep", "007": "7", "0042": "42", "2020-03-04": "04/03/2020"}
        edit(CSV, {}, without=[STAMP] * ("without" in trip))
        rows = [{name: forms.get(cell, cell) for name, cell in row.items()} for row in read(CSV)]
        write(CSV, rows, "cp1252", delimiter=";")
    rows = run("r.jsonl", top=0)
    assert {term: (row["page"], row["count"], row["code"]) for term, row in rows.items()} == {
        "SEPT2": ("2020-03-04", 1, ""),
        PUMP: ("007", 1, "0042"),
    }
    assert rows[PUMP]["example"] == pages["007"]


def test_typed_cells_come_back_as_they_were_shown():
    book = openpyxl.load_workbook(BOOK)
    typed = {"ok": (True, "General"), "day": (date(2024, 3, 4), "yyyy-mm-dd"), "code": (42, "0000")}
    for column, (name, (value, shown)) in enumerate(typed.items(), 11):
        book.active.cell(1, column, name)
        book.active.cell(2, column, value).number_format = shown
    book.save(BOOK)
    row = run()[book.active["A2"].value]
    assert [row[name] for name in typed] == ["TRUE", "2024-03-04", "0042"]


def test_a_sort_that_leaves_the_stamps_behind_moves_no_decision():
    edit(BOOK, {PUMP: ACCEPT})
    run()
    rows = read(CSV)
    write(CSV, [row | {STAMP: other[STAMP]} for row, other in zip(rows[1:] + rows[:1], rows, strict=True)])
    edit(CSV, {TANK: REJECT, PUMP: UNDO})
    assert {term: row["status"] for term, row in run(top=0).items()} == {TANK: "rejected"}


def test_a_reworded_term_is_still_its_entry_and_a_copied_row_is_another():
    rows = {row["term"]: row for row in read(CSV)}
    write("mine.csv", [rows[TANK] | {"term": "fan coil"}, rows[TANK], rows[PUMP] | {"term": "thermal pump"}])
    for rows in run(reviewed="mine.csv"), run(reviewed="mine.csv"):
        counts = [rows[term]["count"] if term in rows else None for term in (TANK, "fan coil", PUMP, "thermal pump")]
        assert counts == [2, 0, None, 2]
        assert len(read(CSV)) == 7


def test_a_deleted_row_or_file_loses_no_decision():
    edit(BOOK, {PUMP: ACCEPT, TANK: REJECT, VALVE: {"definition": "Mine."}})
    run()
    write(CSV, [row for row in read(CSV) if row["term"] != PUMP])
    for name in "rejected.csv", "review.json":
        os.remove(f"out/{name}")
        rows = run(top=0)
        assert (decided(rows), rows[VALVE]["definition"]) == ({PUMP: "accepted", TANK: "rejected"}, "Mine.")


def test_headings_in_another_case_are_the_same_columns():
    edit(BOOK, {PUMP: {"note": "ask"}})
    before = run()
    write(CSV, [{name.replace("_", " ").upper(): cell for name, cell in row.items()} for row in read(CSV)])
    assert run() == before


def test_without_stamps_a_cell_is_kept_over_a_spreadsheet_s_form_of_it():
    edit(CSV, {PUMP: {"code": "42"}}, without=[STAMP])
    edit(BOOK, {PUMP: {"code": "0042"}}, without=[STAMP])
    assert run()[PUMP]["code"] == "0042"


def test_a_damaged_ledger_stops_the_run():
    Path("out/review.json").write_text('{"terms": ')
    with pytest.raises(UserError, match=r"review\.json is damaged"):
        run()


def test_the_ledger_is_no_source():
    edit(BOOK, {PUMP: ACCEPT})
    assert set(run()) == set(run(".", "other")) == set(run(".", ".")) == set(run(".", "."))


def test_without_stamps_a_new_decision_is_taken_and_a_contrary_one_stops():
    edit("old.csv", {PUMP: ACCEPT}, CSV, without=[STAMP])
    edit(BOOK, {PUMP: REJECT, TANK: ACCEPT}, without=[STAMP])
    assert decided(rows := run(top=0)) == {PUMP: "rejected", TANK: "accepted"}
    assert len(rows) == 2
    with pytest.raises(UserError, match="unclear which is newer"):
        run(reviewed="old.csv")


def test_a_review_of_0_2_0_is_carried_on():
    untouched = [fingerprint(row) for row in read(CSV)]
    row = {"term": PUMP, "kind": "phrase", "example": "The heat pump warms the house.", "page": "n.txt"}
    assert fingerprint(row) == "a74958ec16"  # From a run.json of 0.2.0.
    edit(BOOK, {PUMP: ACCEPT, TANK: REJECT, VALVE: ACCEPT | {"definition": "Mine.", "note": "ask"}})
    run()
    os.remove("out/review.json")
    record = json.loads(Path("out/run.json").read_bytes()) | {"offered": " ".join(untouched), "hash": "0.2.0"}
    for name in "glossary.csv", "glossary.xlsx", "rejected.csv":
        edit(f"out/{name}", {}, without=[STAMP])
        content = Path("out", name).read_bytes()
        record["files"][name] = {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    Path("out/run.json").write_text(json.dumps(record))
    edit(BOOK, {PUMP: REJECT})
    rows = run(top=0)
    assert decided(rows) == {PUMP: "rejected", TANK: "rejected", VALVE: "accepted"}
    assert (len(rows), rows[VALVE]["definition"], rows[VALVE]["note"]) == (3, "Mine.", "ask")
    assert run()["hot water"]["status"] == "candidate"
