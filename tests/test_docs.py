"""The commands, code and links of the README and the docs."""

import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import pipeline
from pipeline.jobs import JOBS

pytest_plugins = ["tests.servers"]
ROOT = Path(__file__).parent.parent
PAGES = sorted(page for pages in ("*.md", "docs/**/*.md", "models/*.md") for page in ROOT.glob(pages))
SAMPLE = sorted((files("phrasemill_data") / "sample").iterdir(), key=str)
ELSEWHERE = re.compile(r"s3://|--site |--html|\.paths")
"""A command that needs more than this test sets up. Only its flags are checked."""
REVIEWS = b"""link,product,rating,date,body
https://a.example/,phone,5,2024-01-05,The battery life is very good on this phone.
https://b.example/,phone,1,2024-02-10,The touch screen broke and the battery life is short.
https://c.example/,tablet,2,2024-03-15,The touch screen is slow.
"""


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def flags_of(task):
    return {f"--{name.replace('_', '-')}" for name in getattr(pipeline, task).get_param_names(True)}


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("luigi --module pipeline ")]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands(luigi, mine, page, server, few_parts, tmp_path):
    server.add_crawl([path.read_bytes() for path in SAMPLE])
    for name, content in {
        "pages/a.wet.gz": SAMPLE[0].read_bytes(),
        "notes/a.txt": b"The harbour crane lifted a steel beam.",
        "reviews.csv": REVIEWS,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    mine()  # Some commands look at the results of a first run.
    for command in commands(page):
        task, *flags = shlex.split(command, comments=True)[3:]
        assert {flag for flag in flags if flag.startswith("--")} <= flags_of(task) | {"--scheduler-url"}, command
        if not ELSEWHERE.search(command):
            mirrors = ["--data-url", server.url, "--index-url", server.url] * ("--crawl" in flags)
            luigi(*flags, *mirrors, task=task, out=None, env=few_parts if mirrors else None)


def test_every_flag_is_documented():
    documented = set(re.findall(r"--[\w-]+", "".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))))
    assert {flag for task in JOBS for flag in flags_of(task)} - documented == set()


def test_the_readme_shows_the_real_output(luigi):
    assert blocks(ROOT / "README.md", "text")[0].strip() in luigi().stdout


@pytest.mark.parametrize(
    "name", ["guides/python.md", "reference/groups.md", "reference/keyphrases.md", "reference/results.md"]
)
def test_python(mine, name, tmp_path):
    mine()
    code = "\n".join(blocks(ROOT / "docs" / name, "python"))
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ, check=True)


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_to_files_and_headings():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_views_of_the_cache_give_readable_rows(tmp_path, monkeypatch):
    import duckdb
    import phrasemill

    monkeypatch.chdir(tmp_path)
    first, second = "The café owner bought a steel beam.", "Two steel beams fell on the roof."
    rows = [{"url": f"https://{site}.example/", "text": f"  {first}\n\n{second}"} for site in "ab"]
    phrasemill.rank(rows, cache="cache")
    with duckdb.connect() as connection:
        connection.execute(blocks(ROOT / "docs/reference/cache.md", "sql")[0])
        assert connection.sql("SELECT text FROM main_text").fetchall() == [(f"{first}\n{second}",)] * 2
        found = "SELECT spelling, sentence FROM occurrences WHERE key = 'steel beam' AND page = 1 ORDER BY 1"
        assert connection.sql(found).fetchall() == [("steel beam", first), ("steel beams", second)]
        counted = "SELECT site, count FROM counts WHERE spelling = 'steel beams' ORDER BY 1"
        assert connection.sql(counted).fetchall() == [("a.example", 1), ("b.example", 1)]
