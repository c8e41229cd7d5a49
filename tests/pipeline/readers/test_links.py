"""The secrets of links in a page's text."""

from pathlib import Path

import phrasemill
import pytest

from pipeline.tally import Tally
from tests.pipeline.readers.builders import as_json_lines, saved
from tests.pipeline.readers.documents.builders import text_of


@pytest.mark.parametrize(
    ("link", "safe"),
    [
        ("https://a.example/reset?token=s3cr3t", "https://a.example/reset"),
        ("(https://root:hunter2@a.example/admin).", "(https://a.example/admin)."),
        ("“www.a.example/x?page=2&api_key=k&q=é”,", "“www.a.example/x?page=2&q=é”,"),
        ("<https://a.example/#access_token=k>", "<https://a.example/>"),
        ("DB=postgres://root:hunter2@db:5432/shop", "DB=postgres://db:5432/shop"),
        ("[a.example/?sig=k](https://a.example/?sig=k)", "[a.example/](https://a.example/)"),
        ("(root:hunter2@a.example/admin)", "(a.example/admin)"),
        ("/reset?token=k", "/reset"),
        *((same, same) for same in ("https://a.example/@kim?page=2", "mailto:kim@a.example", "f(x);key=1", "why?a=b")),
    ],
)
def test_a_link_loses_its_secrets_and_nothing_else(tmp_path, link, safe):
    assert text_of(tmp_path, "a.txt", f"Open {link} now", tally := Tally()) == f"Open {safe} now"
    assert tally.drops["blocks"]["the secret of a link"] == (link != safe)
    assert text_of(tmp_path, "a.txt", f"Open {link} now", include_hidden=True) == f"Open {link} now"


ROWS = [
    {"text": f"Open the reset link https://a.example/{n}?token=s3cr3t to get help. Use https://root:s3cr3t@a.example/x"}
    for n in range(120)
]


@pytest.mark.parametrize(
    ("task", "flags"),
    [
        ("rank", {}),
        ("glossary", {}),
        ("concordance", {"phrase": "reset link"}),
        ("keywords", {"keywords": "reset link"}),
        ("patterns", {"pattern": r"https:\S+"}),
    ],
)
def test_no_table_has_the_secret_unless_it_is_asked_for(tmp_path, monkeypatch, task, flags):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "a.jsonl", as_json_lines(ROWS))
    for include_hidden in False, True:
        result = getattr(phrasemill, task)("a.jsonl", cache="cache", include_hidden=include_hidden, **flags)
        result.save(out := f"out-{include_hidden}")
        written = "".join(path.read_text() for path in Path(out).iterdir() if path.suffix in (".csv", ".tbx"))
        assert "https://" in written
        assert ("s3cr3t" in written) == include_hidden
