"""The main job."""

import gzip
import json
import os
import random
import socket
from importlib.resources import files

import pyarrow.parquet as pq
import pytest

import pipeline
from tests.conftest import ROOT

PAGES = [
    ("https://www.a.co.uk/1", "The harbour crane lifted a steel beam. We painted the harbour cranes."),
    ("https://blog.a.co.uk/2", "A harbour crane is very tall, and it was built by Siemens."),
    ("https://one.blogspot.com/", "They sold the old harbour crane to Siemens. It carried a steel beam."),
    ("https://two.blogspot.com/", "Last year, Microsoft bought Wind River for $884 million. We saw a steel beam."),
    ("https://de.example/", "Der große Kran hat gestern einen schweren Träger auf das Schiff gehoben."),
]
MORE = ["I dropped the steel beam on my foot.", "We think that the steel beam is too heavy."]
SAMPLE = sorted(str(path) for path in (files("phrasemill_data") / "sample").iterdir())


def cached(tmp_path):
    """Each file of the cache, with the time that it was written."""
    return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*") if path.is_file()}


def redone(tmp_path, before):
    """The stages that have written since, with how many targets each."""
    new = [path for path, time in cached(tmp_path).items() if before.get(path) != time]
    stages = [path.relative_to(tmp_path / "cache").parts[0] for path in new if path.name.count(".") == 1]
    return {
        stage: 1 if stage == "exports" else stages.count(stage)
        for stage in stages
        if stage not in ("runs", "duplicates")
    }


def test_counts_are_those_worked_out_by_hand(luigi, corpus):
    run = luigi("--source", f"{corpus(PAGES)},{corpus(MORE, 'more.jsonl')}")
    assert run.counts("phrases.csv") == {
        "harbour crane": (3, 2, 1),
        "old harbour crane": (1, 1, 1),
        "steel beam": (5, 5, 5),
    }
    assert run.counts("names.csv") == {"Siemens": (2, 2, 2), "Microsoft": (1, 1, 1), "Wind River": (1, 1, 1)}
    assert run.counts("nouns.csv") == {"year": (1, 1, 1), "foot": (1, 1, 1)}
    assert list(run.rows("phrases.csv")[0])[:6] == ["rank", "phrase", "score", "count", "pages", "sites"]
    assert (run.record["pages_read"], run.record["pages_english"]) == (7, 6)
    assert run.record["drops"]["pages"] == {"not English": 1}
    everything = pq.read_table(run.out / "all.parquet").to_pylist()
    assert sorted(row["kind"] for row in everything) == ["name"] * 3 + ["noun"] * 2 + ["phrase"] * 3


def test_with_no_flags_it_mines_the_sample_and_shows_the_funnel(luigi, tmp_path):
    with socket.socket() as unused:  # It stands for port 8082, where a developer's own luigid may listen.
        unused.bind(("127.0.0.1", 0))
        host, port = unused.getsockname()
        (tmp_path / "luigi.cfg").write_text(f"[core]\nscheduler_host = {host}\nscheduler_port = {port}\n")
        (tmp_path / "sitecustomize.py").write_text(
            f"from pipeline.cli import startup\nstartup.USUAL_SCHEDULER = 'http://{host}:{port}'\n"
        )
        run = luigi(out=None, workers=None, local=False, env={"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path}"})
    assert len(run.rows("phrases.csv")) >= 50
    assert "242 pages > 217 in English" in run.stdout
    assert run.rows("phrases.csv")[0]["phrase"] in run.stdout
    assert "100%" in run.stderr
    assert "INFO" not in run.said


def test_the_bytes_depend_on_neither_workers_nor_source_order_nor_how_processes_start(luigi, mine, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import multiprocessing\nmultiprocessing.set_start_method('spawn')\n")
    flags = "--grammar", "<JJ>*<NN.*>+", "--rank-by", "sites"
    one = mine("--source", ",".join(SAMPLE[:2]), *flags)
    forked = luigi("--source", ",".join(reversed(SAMPLE[:2])), *flags, "--cache", "c2", out="forked", workers=3)
    spawning = {"PYTHONPATH": str(tmp_path)}
    spawned = luigi("--source", ",".join(SAMPLE[:2]), *flags, "--cache", "c3", out="spawned", workers=2, env=spawning)
    assert one.tables() == forked.tables() == spawned.tables()
    sites = [int(row["sites"]) for row in one.rows("phrases.csv")]
    assert sites == sorted(sites, reverse=True)


def test_each_change_redoes_just_the_stages_that_it_affects(mine, corpus, tmp_path):
    sources = "--source", f"{corpus(PAGES)},{corpus(MORE, 'more.jsonl')}"
    first = mine(*sources).tables()
    ending = {"merged": 1, "ranked": 1, "exports": 1}
    for flags, expected in [
        ((), {}),
        (("--top", 1), {"exports": 1}),
        (("--min-count", 2), {"exports": 1}),
        (("--rank-by", "pages"), {"ranked": 1, "exports": 1}),
        (("--only-tlds", "uk"), {"counts": 2, **ending}),
        (("--grammar", "<NNP>+"), {"phrases": 2, "counts": 2, **ending}),
        (("--keep-boilerplate",), {"main-text": 2, "phrases": 2, "counts": 2, **ending}),
        (("--detector", "langdetect"), {"english": 2, "main-text": 2, "phrases": 2, "counts": 2, **ending}),
        ((), {}),
    ]:
        before = cached(tmp_path)
        run = mine(*sources, *flags)
        assert redone(tmp_path, before) == expected, flags
    assert run.tables() == first

    before = cached(tmp_path)
    corpus([*MORE, "They ordered another steel beam."], "more.jsonl")
    assert mine(*sources).counts("phrases.csv")["steel beam"] == (6, 6, 6)
    assert redone(tmp_path, before) == {"english": 1, "main-text": 1, "phrases": 1, "counts": 1, **ending}


def test_a_second_run_touches_nothing_and_a_lost_or_edited_table_comes_back(luigi, corpus):
    run = luigi("--source", corpus(PAGES))
    tables, times = run.tables(), [path.stat().st_mtime_ns for path in sorted(run.out.iterdir())]
    assert "steel beam" in luigi("--source", "pages.jsonl").stdout
    assert [path.stat().st_mtime_ns for path in sorted(run.out.iterdir())] == times

    (run.out / "names.csv").unlink()
    (run.out / "phrases.csv").write_text("my notes")
    again = luigi("--source", "pages.jsonl").tables()
    (kept,) = again.keys() - tables.keys()
    assert again.pop(kept) == b"my notes"
    assert again == tables


def test_a_file_that_is_not_ours_is_never_replaced(luigi, corpus, tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/names.csv").write_text("mine")
    assert "names.csv was not written by phrasemill" in luigi("--source", corpus(PAGES), fails=True).stderr
    assert [path.read_text() for path in (tmp_path / "results").iterdir()] == ["mine"]


def test_with_no_english_the_old_tables_go_and_the_run_says_why(luigi, mine, corpus):
    mine("--source", corpus(PAGES))
    run = luigi("--source", corpus(PAGES[-1:], "german.jsonl"))
    assert "no page is in English" in run.stdout
    assert run.rows("phrases.csv") == []


def test_glued_boilerplate_gives_nothing(mine, corpus):
    page = "Skip to content\nMay 3, 2016by Sam Sample4 min readReply\nThe harbour crane lifted a steel beam.\nLog in"
    run = mine("--source", corpus([page]))
    assert sorted(pq.read_table(run.out / "all.parquet")["phrase"].to_pylist()) == ["harbour crane", "steel beam"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--top", "ten"], "--top takes a whole number"),
        (["--top", "0"], "--top takes a whole number"),
        (["--rank-by", "size"], "--rank-by takes one of score, count, pages, sites"),
        (["--source", "a", "--source=b"], "--source is given twice"),
        (["--source", ""], "--source is empty"),
        (["--source", "a.txt", "b.txt"], "No flag takes 'b.txt'. Put quotes around a glob"),
        (["--sorce", "a.txt"], "no flag --sorce. Did you mean --source?"),
        (["--top"], "--top: expected one argument"),
        (["--grammar", "<JJ><NN"], "  <JJ><NN\n      ^"),
        (["--engine", "spacy", "--spacy-model", "en_core_web_xx"], "python -m spacy download en_core_web_xx"),
        (["--cache", "/dev/null/cache"], "--cache cannot be used"),
        (["--url-pattern", "(a"], "--url-pattern is no regular expression"),
        (["--exclude", "stop.txt"], "there is no file stop.txt"),
    ],
)
def test_a_mistake_gets_one_message_before_any_work(luigi, tmp_path, flags, message):
    run = luigi(*flags, fails=True)
    assert message in run.stderr
    assert not list(tmp_path.iterdir())


def test_a_mistyped_task_gets_a_guess_and_the_list_of_tasks(luigi):
    run = luigi(task="phraserank", fails=True)
    assert "Did you mean PhraseRanking?" in run.stderr
    assert "KeywordSearch" in run.stderr


def test_a_filter_that_no_row_passes_is_named_as_the_cause(luigi):
    assert "no row passes the filters" in luigi("--head", "zzz").stdout


def test_a_listed_site_with_no_page_is_named_and_the_slice_is_in_the_funnel(luigi, corpus):
    pages = [(f"https://www.{site}/", "The harbour crane lifted a steel beam.") for site in ("a.org", "b.org")]
    said = luigi("--source", corpus(pages), "--only-sites", "a.org,typo.org").stdout
    assert "> 1 page in the slice >" in said
    assert "no page that was mined is from typo.org." in said


def test_missing_nltk_data_stops_the_run_with_the_command_that_installs_it(luigi, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import nltk\nnltk.data.path.clear()\n")
    run = luigi("--engine", "nltk", fails=True, env={"PYTHONPATH": str(tmp_path)})
    assert "python -m nltk.downloader punkt_tab averaged_perceptron_tagger_eng" in run.stderr
    assert not (tmp_path / "cache").exists()


@pytest.mark.usefixtures("borrowed_models")
@pytest.mark.parametrize("engine", ["spacy", "nltk"])
def test_the_other_engines_run_the_same_pipeline(luigi, corpus, engine):
    run = luigi("--source", corpus(PAGES), "--engine", engine, workers=2)
    assert run.counts("phrases.csv")["steel beam"] == (3, 3, 3)
    assert run.counts("names.csv")["Wind River"] == (1, 1, 1)


def sample_pages():
    from warcio import ArchiveIterator

    for path in SAMPLE:
        with gzip.open(path) as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "conversion":
                    yield record.rec_headers["WARC-Target-URI"], record.content_stream().read().decode()


@pytest.mark.parametrize("addresses", ["their own", "one site", "none"])
def test_neither_a_spam_page_nor_a_copied_sentence_reaches_the_top(mine, corpus, addresses):
    generator = random.Random(0)
    words = ["cheap", "genuine", "luxury", "discount", "vintage", "stylish", "golden", "modern", "classic", "elegant"]
    sentences = (
        f"You can buy zircon cufflinks and {' '.join(generator.sample(words, 4))} zircon cufflinks" for _ in range(5000)
    )
    copied = "Our turbo widget polisher is loved in Zorblax City."
    pages = [*sample_pages(), ("https://spam.example/", " here.\n".join(sentences))]
    pages += [(f"https://copy{site}.example/", f"It was {site} degrees. {copied}") for site in range(1000)]
    if addresses != "their own":
        pages = [
            (f"https://one.example/{number}", text) if addresses == "one site" else text
            for number, (_, text) in enumerate(pages)
        ]
    run = mine("--source", corpus(pages))
    assert run.counts("phrases.csv")["zircon cufflinks"][0] >= 4000
    assert run.counts("phrases.csv")["turbo widget polisher"][0] == 1000
    top = json.dumps([row["phrase"] for row in run.rows("phrases.csv")[:25] + run.rows("names.csv")[:25]])
    assert "solar panels" in top
    assert not any(word in top for word in ("zircon", "polisher", "Zorblax", "information"))


def test_a_slice_equals_a_fresh_run_on_just_its_pages(mine, corpus):
    # Each line once, since the lines that a whole segment repeats are the one thing that a slice sees otherwise.
    pages = [(url, max(text.split("\n"), key=len)) for url, text in sample_pages()]
    corpus(pages)
    for number, (flags, wanted) in enumerate(
        [
            (
                ["--mentioning", "Coffee, solar panels"],
                lambda url, text: "coffee" in text.lower() or "solar panels" in text.lower(),
            ),
            (["--url-pattern", r"//(www|blog)\."], lambda url, text: "//www." in url or "//blog." in url),
        ]
    ):
        sliced = mine("--source", "pages.jsonl", "--keep-boilerplate", *flags).tables()
        chosen = corpus([page for page in pages if wanted(*page)], f"chosen{number}.jsonl")
        assert mine("--source", chosen, "--keep-boilerplate", out="fresh").tables() == sliced
        assert sliced["phrases.csv"].count(b"\n") > 50


def test_slices_by_site_and_filters_on_rows(mine, corpus, tmp_path):
    source = "--source", corpus(PAGES)
    run = mine(*source, "--only-sites", "https://www.A.co.uk/, two.blogspot.com")
    assert run.counts("phrases.csv") == {"harbour crane": (3, 2, 1), "steel beam": (2, 2, 2)}
    assert run.record["drops"]["pages"]["outside the slice"] == 1
    (tmp_path / "stop.txt").write_bytes(b"\xef\xbb\xbfHarbour-Cranes\r\n\r\n")
    for flags, expected in [
        (["--head", "cranes"], {"harbour crane", "old harbour crane"}),
        (["--min-sites", 2], {"steel beam"}),
        (["--min-words", 3], {"old harbour crane"}),
        (["--max-words", 2, "--exclude", "stop.txt"], {"steel beam"}),
    ]:
        rows = mine(*source, *flags).rows("phrases.csv")
        assert {row["phrase"] for row in rows} == expected
        assert [int(row["rank"]) for row in rows] == list(range(1, len(rows) + 1))


@pytest.mark.parametrize("task", ["PhraseRanking", "KeywordSearch", "ComparePhrases", "CleanCache"])
def test_help_explains_every_flag_once(luigi, task):
    text = " ".join(luigi("--help", task=task).stdout.split())
    for name, parameter in getattr(pipeline, task).get_params():
        assert f" --{name.replace('_', '-')} " in text
        assert parameter.description.split()[-1] in text
    assert f"--{task}-" not in text


def test_spellings_share_a_row_and_what_differs_does_not(mine, corpus):
    pages = [
        "Apple makes good phones. We went to China with the kids, and the battery-life was short.",
        "She ate an apple in the garden. She put the china on the shelf.",
        "How To Improve Your Battery Life\nWe think that the battery life is long. The US told us so.",
    ]
    run = mine("--source", corpus(pages), "--keep-boilerplate")
    assert run.counts("phrases.csv")["battery life"] == (3, 2, 2)
    assert run.counts("names.csv") == dict.fromkeys(["Apple", "China", "US"], (1, 1, 1))
    assert run.counts("nouns.csv")["apple"] == run.counts("nouns.csv")["china"] == (1, 1, 1)


def test_a_spam_page_among_a_dozen_stays_below_their_subjects(mine, corpus):
    verbs = ["sell", "love", "ship", "stock", "want", "offer", "make", "like", "need", "buy"]
    spam = " ".join(f"We {verbs[number % 10]} cheap zorbex pills from Zorbex Labs." for number in range(10_000))
    pages = [text for _, text in sample_pages() if "solar" in text.split("\n")[0].lower() or "solar panel" in text][:12]
    run = mine("--source", corpus([*pages, spam]))
    assert run.counts("phrases.csv")["cheap zorbex pills"][0] == 10_000
    assert "cheap zorbex pills" not in [row["phrase"] for row in run.rows("phrases.csv")[:10]]


def test_a_program_can_build_the_job_twice_and_gets_exceptions_for_mistakes(tmp_path, corpus):
    from luigi import build

    from pipeline.errors import UserError

    places = {"source": tmp_path / "pages.jsonl", "out": str(tmp_path / "out"), "cache": str(tmp_path / "cache")}
    for pages in PAGES, MORE:
        corpus(pages)
        assert build([pipeline.PhraseRanking(**places)], local_scheduler=True, log_level="WARNING")
        assert json.loads((tmp_path / "out/run.json").read_bytes())["pages_read"] == len(pages)
    with pytest.raises(UserError, match="--top takes a whole number"):
        pipeline.PhraseRanking(**places, top=0)
