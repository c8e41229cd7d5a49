import csv
import json
import os
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pytest

from pipeline.jobs.base import job_class
from pipeline.report.funnel import explanation
from pipeline.tally import Tally

ROOT = Path(__file__).parent.parent
# No test may reach another host.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ACCESS_KEY_ID="testkey", AWS_SECRET_ACCESS_KEY="testsecret")


@dataclass
class Run:
    """A finished run, and what its command said."""

    code: int
    stdout: str
    stderr: str
    out: Path

    @property
    def said(self):
        return self.stdout + self.stderr

    @property
    def record(self):
        return json.loads((self.out / "run.json").read_bytes())

    def rows(self, name):
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def counts(self, name):
        """Each phrase of a table, with its count, pages and sites."""
        return {row["phrase"]: (int(row["count"]), int(row["pages"]), int(row["sites"])) for row in self.rows(name)}

    def tables(self):
        """The bytes of every table."""
        return {path.name: path.read_bytes() for path in self.out.iterdir() if path.suffix in (".csv", ".parquet")}


def check_explained(reason):
    assert explanation(reason), f"Say what {reason!r} means to a report's reader, in pipeline/report/reasons.toml."


@pytest.fixture(scope="session", autouse=True)
def explained_reasons():
    """Whichever test first meets a new reason for a drop asks for its explanation."""
    drop = Tally.drop

    def checked_drop(tally, unit, reason, *more, **named):
        check_explained(reason)
        drop(tally, unit, reason, *more, **named)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tally, "drop", checked_drop)
        yield


@pytest.fixture
def luigi(tmp_path):
    """Run the real command in `tmp_path`. Unless `fails` is set, it must succeed; either way, with no traceback."""

    def run(*flags, task="PhraseRanking", out="results", workers=1, fails=False, env=None, local=True):
        command = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", task, *map(str, flags)]
        command += ["--out", out] * bool(out) + ["--workers", str(workers)] * bool(workers)
        command += ["--local-scheduler"] * local
        environment = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        result = Run(done.returncode, done.stdout, done.stderr, tmp_path / (out or "results"))
        assert "Traceback" not in result.said, result.said
        assert (result.code != 0) == fails, result.said
        if (result.out / "run.json").is_file() and not fails:
            for reason in chain(*result.record.get("drops", {}).values()):
                check_explained(reason)
        return result

    return run


def run_here(folder, *flags, task="PhraseRanking", out="results"):
    values = {"out": out, "workers": 1}
    for word in map(str, flags):
        if word.startswith("--"):
            values[name := word[2:].replace("-", "_")] = True
        else:
            values[name] = word
    with chdir(folder):
        job_class(task)(**values).run_here()
    return Run(0, "", "", folder / out)


@pytest.fixture
def mine(tmp_path):
    """Run a job in `tmp_path` as `luigi` does, but in this process, which saves a second.

    This is for a run that only prepares a test, or of which only the files matter.
    """
    return partial(run_here, tmp_path)


@pytest.fixture(scope="session")
def sample_tables(tmp_path_factory):
    """The bytes of the tables that the sample gives."""
    return run_here(tmp_path_factory.mktemp("sample")).tables()


@pytest.fixture
def corpus(tmp_path):
    """Write pages, each a text or an (address, text) pair, as JSON Lines in `tmp_path`, and return the file's name."""

    def write(pages, name="pages.jsonl"):
        rows = [{"text": page} if isinstance(page, str) else {"url": page[0], "text": page[1]} for page in pages]
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    return write


@pytest.fixture(scope="session")
def outside():
    """Find files in the folder of public corpora that PHRASEMILL_DATA names. Skip the test if a pattern has none."""

    def find(pattern):
        folder = os.environ.get("PHRASEMILL_DATA")
        found = sorted((ROOT / folder).glob(pattern)) if folder else []
        return found or pytest.skip(f"needs {pattern} in the folder that PHRASEMILL_DATA names")

    return find


@pytest.fixture(scope="session")
def borrowed_models():
    """Skip a test that needs spaCy's and NLTK's models if they are missing, except where they are required."""
    from nlp.tagging import installed

    try:
        for engine in "spacy", "nltk":
            installed.engine_version(engine, "en_core_web_sm")
    except installed.MissingModel as error:
        (pytest.fail if os.environ.get("PHRASEMILL_REQUIRE_MODELS") else pytest.skip)(str(error))
