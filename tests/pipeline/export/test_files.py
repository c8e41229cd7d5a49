"""The files in --out: their evidence, their format, and their place."""

import csv
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest

from pipeline.store.csv_files import write_csv
from tests.browser import luigid, tasks_of

pytest_plugins = ["tests.servers"]

PAGES = [
    ("https://www.a.org/1", "We think that the steel beam is too heavy for us. Two steel beams! It is a steel beam"),
    ("https://b.org/2", "Yes, a steel beam"),
    ("https://c.org/3", "She told us that Apple had made it, and that we could ask Apple for it."),
    ("https://d.org/4", "He ate an apple in the morning, and I think that he liked the apple."),
]
WITHOUT_ADDRESS = ['She said, "The brass\u200b lamp is on\u202e the left", and so it was.']


def written(tmp_path, *cells):
    write_csv(
        str(tmp_path / "table.csv"), [pa.table({"text": cells, "number": [-1.5] * len(cells)})], ["text", "number"]
    )
    return tmp_path / "table.csv"


def test_each_row_has_its_most_readable_sentence_and_its_top_site(mine, corpus):
    run = mine("--source", f"{corpus(PAGES)},{corpus(WITHOUT_ADDRESS, 'more.jsonl')}", "--keep-boilerplate")
    rows = {row["phrase"]: list(row.values())[6:10] for name in run.record["tables"] for row in run.rows(name)}
    assert list(run.rows("names.csv")[0])[6:11] == [
        "example",
        "example_url",
        "top_site",
        "top_site_share",
        "example_page",
    ]
    assert rows["steel beam"] == ["We think that the steel beam is too heavy for us.", PAGES[0][0], "a.org", "0.75"]
    assert rows["Apple"] == [PAGES[2][1], PAGES[2][0], "c.org", "1"]
    assert rows["apple"] == [PAGES[3][1], PAGES[3][0], "d.org", "1"]
    assert rows["brass lamp"] == ['She said, "The brass lamp is on the left", and so it was.', "", "", ""]


def test_every_example_holds_its_phrase_in_a_run_of_many_batches(mine, corpus):
    filler = "It is so, and it was so, as we all know.\n" * 60_000
    things = ["steel beam", "brass lamp", "harbour crane", "garden hose"]
    pages = [(f"https://a.org/{number}", f"{filler}We saw the {thing} there.") for number, thing in enumerate(things)]
    rows = mine("--source", corpus(pages), "--keep-boilerplate").rows("phrases.csv")
    found = {(row["example_url"], row["example"]) for row in rows}
    assert found == {(url, text.removeprefix(filler)) for url, text in pages}


def test_csv_follows_rfc_4180_and_is_marked_as_utf_8_for_excel(tmp_path):
    path = written(tmp_path, 'café, "au"\nlait')
    assert path.read_bytes() == b'\xef\xbb\xbftext,number\r\n"caf\xc3\xa9, ""au""\nlait",-1.5\r\n'
    assert pd.read_csv(path).to_dict("records") == [{"text": 'café, "au"\nlait', "number": -1.5}]


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "|x", "%x"])
def test_text_that_could_run_as_a_formula_gets_a_quote(tmp_path, cell):
    with written(tmp_path, cell, "a = b-c").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [[f"'{cell}", "-1.5"], ["a = b-c", "-1.5"]]


def test_no_formula_starts_after_a_semicolon_either(tmp_path):
    assert pd.read_csv(written(tmp_path, "a;=1+1; b;@c"))["text"][0] == "a;'=1+1; b;'@c"


def test_exporting_loads_neither_pandas_nor_arrow_datasets(tmp_path):
    program = (
        "import sys, luigi, pipeline; assert luigi.build([pipeline.PhraseRanking()], local_scheduler=True);"
        "assert not {'pandas', 'pyarrow.dataset'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)


def test_another_task_keeps_out_of_the_main_results(luigi, mine, tmp_path):
    before = mine().tables()
    flags = "--focus", "results", "--reference", "results"
    assert "Results in results/comparison:" in luigi(*flags, task="ComparePhrases", out=None).stdout
    refused = luigi(*flags, task="ComparePhrases", out="results", fails=True)
    assert "holds the results of PhraseRanking" in refused.stderr
    assert refused.tables() == before


def test_the_scheduler_says_where_the_report_is(luigi, corpus, tmp_path):
    with luigid(tmp_path) as scheduler:
        luigi("--source", corpus(PAGES), "--scheduler-url", scheduler, local=False, env={"no_proxy": "127.0.0.1"})
        [job] = [task for task in tasks_of(scheduler, "DONE").values() if task["name"] == "PhraseRanking"]
    assert str(tmp_path / "results/report.html") in job["status_message"]


def test_runs_on_s3_are_explained_and_compared(luigi, mine, corpus, bucket):
    cache, out = ("--cache", f"{bucket}/cache"), f"{bucket}/out"
    mine("--source", corpus(PAGES), *cache, out=out)
    assert "[[steel beam]]" in luigi("--phrase", "steel beam", task="ExplainPhrase", out=out).stdout
    flags = "--focus", out, "--reference", out, *cache
    assert "steel beam" in luigi(*flags, task="ComparePhrases", out=f"{out}/comparison").stdout
