"""KeywordSearch, PatternCount and a user's own finder."""

import gzip
import random
import re
import subprocess
import sys
import unicodedata
from collections import Counter, defaultdict

import pytest

from benchmarks import plain_loops
from benchmarks.keywords import HUNDRED, PATTERN
from tests.conftest import ROOT, Run
from tests.pipeline.readers.builders import members, record, response, wet
from tests.servers import CRAWL

pytest_plugins = ["tests.servers"]
INVISIBLE, LIGATURES = "\xad\u200b-\u206f\ufe00-\ufe0f\ufeff", "\ufb00-\ufb06"
FANCY = "\uff21-\uff5a\U0001d400-\U0001d7ff"
THEMES = "wp-content/themes/([^/]+)/"
SITES = ("a.com", "b.com", "c.org", "d.co.uk")
ARTICLE = "The bakers of the town order their flour from Amazon, and they say that it always arrives on time."


def cells(run, name, *columns):
    return [tuple(row[column] for column in columns) for row in run.rows(name)]


def counts(run, name, label):
    rows = (row for row in run.rows(name) if row["count"] != "0")
    return {row[label].removeprefix("'"): [int(row["count"]), int(row["pages"])] for row in rows}


def test_keyword_tables_equal_a_plain_loop_however_the_work_is_shared(luigi, mine, corpus):
    chance = random.Random(6)
    words = ["Java", "JAVA", "JavaScript", "C++", "New York", "York,", "é", "\n", "=1"]
    pages = [
        (
            f"https://{chance.choice(['www', 'blog'])}.{site}/{number}",
            " ".join(["x", *chance.choices(words, k=6)]),
            site,
        )
        for number, site in enumerate(chance.choices(SITES, k=60))
    ]
    files = [corpus([page[:2] for page in pages[start : start + 20]], f"{start}.jsonl") for start in (0, 20, 40)]
    keywords = ["Java", "C++", "New York", "York", "=1"]
    flags = "--keywords", ", ".join([*keywords, "java", "Cobol"])
    run = mine(*flags, "--source", ",".join(files), task="KeywordSearch")

    found, find = defaultdict(list), plain_loops.regex_for_each(keywords)
    for url, text, site in pages:
        for keyword, count in Counter(find(text)).items():
            for group in (), (site.rpartition(".")[2],):
                found[*group, keyword.replace("=", "'=")].append((url, site, count))
    totals = {
        (*group, str(sum(count for *_, count in rows)), str(len(rows)), str(len({site for _, site, _ in rows})))
        for group, rows in found.items()
    }
    figures = "keyword", "count", "pages", "sites"
    table = cells(run, "keywords.csv", *figures)
    assert table[-1] == ("Cobol", "0", "0", "0")
    assert sorted([*table[:-1], *cells(run, "tlds.csv", "tld", *figures)]) == sorted(totals)
    addresses = [(*group, url, site, str(n)) for group, rows in found.items() if not group[1:] for url, site, n in rows]
    assert sorted(cells(run, "addresses.csv", "keyword", "url", "site", "count")) == sorted(addresses)
    assert (run.record["sites_matched"], run.record["pages_matched"]) == (4, len({row[1] for row in addresses}))
    assert "Top-level domains" in (run.out / "report.html").read_text()

    other = "--source", ",".join(files[::-1]), "--cache", "other", "--lean"
    assert luigi(*flags, *other, task="KeywordSearch", out="again", workers=2).tables() == run.tables()


def test_keywords_follow_their_flags_and_their_file(mine, corpus, tmp_path):
    german = "Die Bäcker der Stadt bestellen ihr Mehl bei Amazon, und sie sagen, dass es immer pünktlich ankommt."
    source = corpus([f"Amazon\nHome\nLogin\n{ARTICLE}\n{ARTICLE.lower()}", ("https://a.de/", german)])
    (tmp_path / "brands.txt").write_text("Amazon\n")

    def search(*flags):
        return mine("--source", source, "--keywords", "brands.txt", *flags, task="KeywordSearch")

    run = search()
    assert cells(run, "addresses.csv", "url", "site", "count") == [("", "", "3"), ("https://a.de/", "a.de", "1")]
    assert cells(search("--main-text", "--match-case"), "keywords.csv", "count", "example") == [("1", ARTICLE)]
    assert cells(search("--only-tlds", "de"), "addresses.csv", "url") == [("https://a.de/",)]
    (tmp_path / "brands.txt").write_text("Nokia\n")
    run = search()
    assert cells(run, "keywords.csv", "keyword", "count") == [("Nokia", "0")] and not run.rows("addresses.csv")


def test_themes_are_ranked_by_sites_from_a_crawls_warc_files(luigi, server, few_parts):
    def page(url, *themes):
        return response(url, "".join(f'<link href="/wp-content/themes/{name}/a.css">' for name in themes).encode())

    records = [
        page("https://a.com/1", *["divi"] * 5, "astra"),
        page("https://a.com/2", "divi"),
        page("https://b.com/", "Astra", "astra"),
        page("https://c.com/"),
        record("resource", "https://d.com/notes", b"wp-content/themes/plain/"),
    ]
    key = f"crawl-data/{CRAWL}/segments/1771.10/warc/00000.warc.gz"
    server.files |= {f"/{key}": members(records), f"/crawl-data/{CRAWL}/warc.paths.gz": gzip.compress(key.encode())}
    flags = "--crawl", CRAWL, "--data-url", server.url, "--index-url", server.url, "--html", "--ignore-case"
    run = luigi(*flags, "--pattern", THEMES, task="PatternCount", env=few_parts)
    table = cells(run, "matches.csv", "rank", "match", "count", "pages", "sites")
    assert table == [("1", "astra", "3", "2", "2"), ("2", "divi", "6", "2", "1")]
    assert "sites with any match: 2" in run.stdout and run.record["drops"]["pages"] == {"not HTML": 1}


def test_the_cache_can_be_on_s3(luigi, corpus, bucket):
    source = corpus([("https://a.org/", ARTICLE)])
    run = luigi("--keywords", "flour", "--source", source, "--cache", f"{bucket}/cache", task="KeywordSearch")
    assert cells(run, "addresses.csv", "url", "count") == [("https://a.org/", "1")]


@pytest.mark.parametrize(
    ("task", "flags", "cause"),
    [
        ("KeywordSearch", [], "Say what to search for"),
        ("PatternCount", [], "Say what to count"),
        ("PatternCount", ["--pattern", "(a"], "missing )"),
        ("PatternCount", ["--pattern", "a", "--html"], "keep only the text"),
        ("PatternCount", ["--pattern", "a", "--html", "--source", "misnamed.warc.gz"], "keep only the text"),
        ("PatternCount", ["--pattern", "a", "--html", "--source", "notes.txt"], "holds no HTML"),
    ],
)
def test_a_mistake_gets_one_message(luigi, tmp_path, task, flags, cause):
    (tmp_path / "misnamed.warc.gz").write_bytes(wet())
    (tmp_path / "notes.txt").write_text(ARTICLE)
    assert luigi(*flags, task=task, fails=True).stderr.count(cause) == 1


def test_the_finder_in_the_docs_runs_and_an_edit_to_it_counts(tmp_path, corpus):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/reference/finders.md").read_text(), re.DOTALL)[1]
    source = corpus([("https://a.org/", "Crème #Café and #café, not #1"), ("https://b.org/", "#café or #tea")])

    def count(code):
        (tmp_path / "hashtags.py").write_text(code)
        command = [sys.executable, "-m", "luigi", "--module", "hashtags", "HashtagCount", "--source", source]
        subprocess.run([*command, "--local-scheduler"], cwd=tmp_path, check=True, capture_output=True)
        return Run(0, "", "", tmp_path / "results/hashtags")

    run = count(code)
    assert cells(run, "hashtags.csv", "hashtag", "count", "sites") == [("#café", "3", "2"), ("#tea", "1", "1")]
    assert set(run.record["files"]) == {"hashtags.csv", "addresses.csv", "tlds.csv", "all.parquet", "report.html"}
    assert len(count(code.replace(".casefold()", "")).rows("hashtags.csv")) == 3


def as_read(found):
    """Nothing for an invisible character, and plain letters for a ligature or a fancy letter."""
    if unicodedata.category(found[0]) == "Cf" or "\ufe00" <= found[0] <= "\ufe0f":
        return ""
    return unicodedata.normalize("NFKC", found[0]) if found[0].isalpha() else found[0]


def test_counts_on_real_files_equal_a_plain_warcio_loop(mine, outside):
    texts = [*outside("wet/cc-201[56]*"), *outside("wet/cc-2024*"), *outside("bench/pages-00000.*")]
    archives = [*outside("archives/cc-*"), *outside("archives/heritrix-2008.arc.gz")]
    links = r'href="https?://([a-z0-9.-]+)'
    for task, files, flags, table, find in [
        ("KeywordSearch", texts, ["--keywords", ",".join(HUNDRED)], "keyword", plain_loops.regex_for_all(HUNDRED)),
        ("PatternCount", texts, ["--pattern", PATTERN], "match", plain_loops.captures([PATTERN])),
        ("PatternCount", archives, ["--pattern", links, "--html"], "match", plain_loops.captures([links])),
    ]:
        run = mine("--source", ",".join(map(str, files)), *flags, task=task, out=task)
        odd = re.compile(f"[{INVISIBLE}{LIGATURES}{FANCY * (table == 'keyword')}]")
        read = (text if "--html" in flags else odd.sub(as_read, text) for text in plain_loops.pages(files))
        expected = plain_loops.count(find, read)
        assert len(expected) > 40 and counts(run, next(iter(run.record["tables"])), table) == expected
