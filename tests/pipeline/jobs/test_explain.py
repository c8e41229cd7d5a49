"""ExplainPhrase."""

import shutil

import pytest
from luigi import build

from pipeline import ExplainPhrase, PhraseRanking
from pipeline.run import TRACED_SEGMENTS
from tests.pipeline.readers.builders import as_json_lines, saved

PROSE = "It was a long day for all of us, and we were glad when it was over and we could go back to the house."
PAGES = [
    ("https://a.org/", f"Cookie settings\nHome\nAbout\nWe met at noon. The steel beam is heavy. We left.\n{PROSE}"),
    ("https://b.org/", "They painted the steel beams quickly, and then they sold the old brass lamp to us."),
    ("https://c.org/", "We think that the garden hose is too short for \x1b[2J what we want to do with it."),
    ("https://d.com/", "The harbour crane is by the water, and we like to look at it when we are there."),
    ("https://e.de/", "Der große Kran hat gestern einen schweren Träger auf das Schiff gehoben."),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    saved(folder, "pages.jsonl", as_json_lines([{"url": url, "text": text} for url, text in PAGES]))
    flags = {"top": 1, "rank_by": "count", "only_tlds": "org", "exclude": "old brass lamp"}
    run(
        PhraseRanking(source=str(folder / "pages.jsonl"), out=str(folder / "out"), cache=str(folder / "cache"), **flags)
    )
    return folder


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(job):
    assert build([job], local_scheduler=True, workers=1)
    return " ".join(job.on_success().split())


def files(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Steel-Beams", ["has rank 1 of", "row 1 of phrases.csv", "Found 2 times, on 2 pages of 2 sites."]),
        ("steel beam", ["steel beams (1)", "specificity", "We met at noon. The [[steel beam]] is heavy. We left."]),
        ("garden hose", ["under the cut", "--top 2 would list it", "short for [2J what"]),
        ("old brass lamp", ["left out of phrases.csv by --exclude"]),
        (
            "brass lamp",
            ["part of a longer phrase", "Found there: old brass lamp", "Longer phrases: old brass lamp (1)"],
        ),
        ("quickly", ["tagged as something else", "[[quickly]]", "Found there: no noun phrase"]),
        ("harbour crane", ["only on pages outside the slice", "https://d.com/"]),
        ("cookie setting", ["On 1 page, it is only in boilerplate", "[[Cookie settings]]"]),
        ("SCHWEREN TRÄGER", ["only on non-English pages", "[[schweren Träger]]"]),
        ("quick", ["never seen"]),
        ("it's (a) [zebra]\\", ["never seen"]),
    ],
)
def test_it_says_what_became_of_a_phrase(folder, phrase, expected):
    said = run(ExplainPhrase(phrase=phrase, out=str(folder / "out")))
    assert [part for part in expected if part not in said] == [], said


def test_the_command_finds_the_run_by_its_flags_or_in_out_and_only_adds_to_the_cache(luigi, corpus, tmp_path):
    flags = "--source", corpus(PAGES), "--keep-boilerplate"
    luigi(*flags)
    before = files(tmp_path)
    said = [
        luigi(*own, "--phrase", "steel beam", task="ExplainPhrase", out=None, workers=2).stdout for own in (flags, ())
    ]
    assert said[0].splitlines()[1:] == said[1].splitlines()[1:]
    assert "[[steel beam]]" in said[0]
    changed = {path.relative_to(tmp_path).parts[:2] for path, _ in files(tmp_path).items() ^ before.items()}
    assert changed <= {("cache", "exports"), ("cache", "runs")}


def test_with_no_run_it_mines_the_sample_and_writes_no_results(luigi):
    explained = luigi("--phrase", "solar panel", task="ExplainPhrase", out=None)
    assert '"solar panels" has rank' in explained.stdout
    assert not explained.out.exists()


def test_it_says_when_it_could_not_look_everywhere(corpus, tmp_path):
    names = [corpus([PROSE], f"{number:02}.jsonl") for number in range(TRACED_SEGMENTS + 1)]
    run(PhraseRanking(source=",".join(names)))
    (tmp_path / names[0]).unlink()
    said = run(ExplainPhrase(phrase="zebra"))
    assert f"only the first {TRACED_SEGMENTS} of {TRACED_SEGMENTS + 1} files" in said
    assert "1 file could not be read again" in said


def test_a_lean_run_does_not_take_boilerplate_for_another_language(corpus):
    run(PhraseRanking(source=corpus(PAGES), lean=True))
    assert "it is only in boilerplate" in run(ExplainPhrase(phrase="cookie settings"))


def test_mistakes_get_one_message(luigi, corpus, tmp_path):
    assert "--phrase takes the words" in luigi(task="ExplainPhrase", fails=True).stderr
    assert "holds no finished run" in luigi("--phrase", "a", task="ExplainPhrase", out="typo", fails=True).stderr


@pytest.mark.parametrize("lost", ["merged", "exports"])
def test_without_its_cached_work_a_run_is_explained_from_its_results(corpus, tmp_path, lost):
    run(PhraseRanking(source=corpus(PAGES)))
    shutil.rmtree(tmp_path / "cache" / lost)
    said = run(ExplainPhrase(phrase="steel beam"))
    assert "Found 2 times, on 2 pages of 2 sites." in said
    assert "lacks the work of that run" in said
    assert "[[steel beam]]" in run(ExplainPhrase(phrase="steel beam", source="pages.jsonl"))
