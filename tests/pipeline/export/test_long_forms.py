import json

import phrasemill
import pytest


def acronyms(pages):
    return [(row["acronym"], row["long_form"], row["count"]) for row in phrasemill.glossary(pages).acronyms.to_pylist()]


@pytest.mark.parametrize("files", [1, 3])
@pytest.mark.parametrize(
    "address", [{}, {"url": "https://a.example/"}, {"url": "https://site{}.example/"}, {"id": "p{}"}]
)
def test_a_page_given_thirty_times_has_one_vote(tmp_path, files, address):
    copied = "We asked the chartered accountant (CA) to check the ledger."
    rows = [{"text": copied} | {name: value.format(copy) for name, value in address.items()} for copy in range(30)]
    for day in range(12):
        text = f"We asked the certificate authority (CA) for {day} keys. Then the CA signed {day} of them."
        rows.append({"text": text} | dict.fromkeys(address, f"https://b.example/{day}"))
    (source := tmp_path / "rows").mkdir()
    for part in range(files):
        (source / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[part::files]))
    ranked = phrasemill.rank(str(source), cache=str(tmp_path / "cache"))
    meant = {row["long_form"] for row in ranked.names.to_pylist() + ranked.nouns.to_pylist() if row["phrase"] == "CA"}
    assert meant == {"certificate authority"}  # One vote is under a tenth of twelve.


def test_the_spellings_of_an_acronym_are_one_row():
    pages = ["We sued the Department of Justice (DOJ).", "They wrote to the Department of Justice (DoJ) about the DOJ."]
    assert acronyms(pages) == [("DOJ", "Department of Justice", 5)]


def test_two_acronyms_of_one_long_form_are_one_row():
    pages = ["We sold the heat pump (HP).", "They bought a heat pump (HPu).", "You fixed the heat pump (HP)."]
    assert acronyms(pages) == [("HP; HPu", "heat pump", 6)]


def test_a_use_counts_for_one_meaning_whatever_its_case():
    pages = ["We print the portable document format (PDF). We mail the PDF."]
    pages.append("We plot the probability density function (pdf). We scale the pdf.")
    assert [count for _, _, count in acronyms(pages)] == [3, 3]


def test_a_long_form_that_leaves_words_out_is_the_same_meaning():
    pages = ["We found the error bound (EBM).", "You halve the error bound (EBM)."]
    pages.append("It is the error bound for a population mean (EBM).")
    assert [row[:2] for row in acronyms(pages)] == [("EBM", "error bound for a population mean")]
