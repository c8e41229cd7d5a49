"""Random sequences of what reviewers and runs do, against a plain record of the decisions."""

import random
import shutil
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import phrasemill
import pytest

from pipeline.errors import UserError
from tests.pipeline.jobs.glossary.reviewing import contents, edit, read, run, through_libreoffice, write

TERMS = ["heat pump", "buffer tank", "expansion valve", "fan coil", "SEPT2"]
OURS = ["out/glossary.csv", "out/rejected.csv", "out/glossary.xlsx"]
WRITES_IN_A_RUN = 11


@dataclass
class File:
    knows: dict
    """How many decisions on each cell had been made when it was written."""
    edits: dict = field(default_factory=dict)
    unread: set = field(default_factory=set)


class Reviewers:
    def __init__(self, seed, trips):
        self.random, self.trips, self.numbers = random.Random(seed), trips, count()
        self.decisions, self.files = defaultdict(list), {}
        """Each cell's values so far, with the file that gave each."""
        self.change_source()
        self.run()

    def change_source(self):
        pages = (f"We saw the {term} on day {self.random.randrange(3)}." for term in self.random.sample(TERMS, 4))
        Path("n.txt").write_text(" ".join(pages))

    def edit(self):
        if rows := read(path := self.random.choice(list(self.files))):
            row, column = self.random.choice(rows), self.random.choice(["status", "status", "definition", "note"])
            others = sorted({"accepted", "rejected", "candidate"} - {row["status"].replace("new", "candidate")})
            value = self.random.choice(others) if column == "status" else f"text {next(self.numbers)}"
            self.write(path, (row["term"], column), value)

    def write(self, path, cell, value):
        edit(path, {cell[0]: {cell[1]: value}})
        self.files[path].edits[cell] = value
        self.files[path].unread.add(cell)

    def copy(self):
        original = self.files[path := self.random.choice(list(self.files))]
        if read(path):
            edit(copy := f"mine{next(self.numbers)}.{self.random.choice(['csv', 'xlsx'])}", {}, path)
            self.files[copy] = File(original.knows, dict(original.edits), set(original.edits))

    def sort(self):
        if rows := read(path := self.random.choice(list(self.files))):
            write(path, self.random.sample(rows, len(rows)))

    def save(self):
        before = contents()
        try:
            phrasemill.glossary("n.txt", cache="cache", workers=1).save("out")
        except UserError:
            assert contents() == before
        else:
            assert not self.expected(self.merged([])[0])
            self.files |= {path: File({}) for path in OURS}

    def merged(self, given):
        """Return the decisions after a run, the cells that may stop it, each with its cure, and whether one must."""
        decisions = defaultdict(list, {cell: list(made) for cell, made in self.decisions.items()})
        unclear, must_stop = [], False
        for path in dict.fromkeys([*OURS, *given]):
            file = self.files.get(path, File({}))
            for cell in sorted(file.unread):
                known, value = file.knows.get(cell, 0), file.edits[cell]
                since = decisions[cell][known:]
                offered = decisions[cell][known - 1][0] if known else "candidate"
                now, author = since[-1] if since else (offered, file)
                if value == now:
                    continue
                is_old = value in (offered, *(each for each, _ in since))
                if author is file:
                    decisions[cell].append((value, file))
                if since and (author is not file or is_old):
                    unclear.append((path, cell, now))
                    must_stop |= author is not file and not is_old
        return decisions, unclear, must_stop

    @staticmethod
    def expected(decisions):
        return {cell: made[-1][0] for cell, made in decisions.items() if made and made[-1][0] != "candidate"}

    def run(self, stop_at=None):
        given = self.random.sample(list(self.files), min(len(self.files), self.random.randrange(2)))
        if self.trips and (paths := [path for path in (*given, *OURS) if self.files.get(path, File({})).unread]):
            self.trips -= 1
            through_libreoffice(paths[0])
        flags = {"top": self.random.choice([0, 2, 1000, 1000]), "reviewed": "".join(given)}
        while True:
            decisions, unclear, must_stop = self.merged(given)
            before = contents() if self.files else {}
            try:
                rows, written = stopped_run(stop_at, flags)
                break
            except UserError as error:
                assert unclear and contents() == before
                self.write(*next(each for each in unclear if f"{each[1][0]!r}, {each[1][1]}: " in str(error)))
        assert not must_stop
        if stop_at != 0:
            self.decisions = decisions
            for path in self.files.keys() & {*OURS, *given}:
                self.files[path].unread.clear()
        knows = {cell: len(made) for cell, made in self.decisions.items()}
        self.files |= {path: File(knows) for path in OURS if path in written}
        if rows is not None:
            self.check(rows, flags["top"])

    def stop(self):
        self.run(self.random.randrange(WRITES_IN_A_RUN))

    def check(self, rows, top):
        cells = {(term, name): row.get(name) for term, row in rows.items() for name in ("status", "definition", "note")}
        expected = self.expected(self.decisions)
        assert {cell: value for cell, value in cells.items() if value not in ("", None, "candidate", "new")} == expected
        assert len(rows) == len(read(OURS[0]) + read(OURS[1]))
        assert top or set(rows) == {term for term, _ in expected}


def stopped_run(stop_at, flags):
    """Run until so many files have been put in `out`. Return the rows if the run ended, and those files."""
    written, replace = [], Path.replace

    def replace_or_stop(draft, final):
        if final.parent.name == "out":
            if len(written) == stop_at:
                raise KeyboardInterrupt
            written.append(f"out/{final.name}")
        return replace(draft, final)

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_or_stop)
        return run(**flags), written
    return None, written


@pytest.mark.parametrize("seed, trips", [(34, 0), (40, 0), (3, 2)])
def test_no_sequence_loses_or_reverts_a_decision(seed, trips):
    reviewers = Reviewers(seed, trips if shutil.which("soffice") else 0)
    actions = {"edit": 9, "run": 4, "stop": 2, "copy": 2, "change_source": 1, "sort": 1, "save": 1}
    for action in [*reviewers.random.choices(list(actions), list(actions.values()), k=50), "run"]:
        getattr(reviewers, action)()


@pytest.mark.parametrize("stop_at", range(WRITES_IN_A_RUN))
def test_a_review_outlives_a_stop_at_each_file(stop_at):
    run()
    edit(OURS[2], {"heat pump": {"status": "accepted"}, "buffer tank": {"status": "rejected"}})
    assert stopped_run(stop_at, {})[0] is None
    assert {term: row["status"] for term, row in run(top=0).items()} == {
        "heat pump": "accepted",
        "buffer tank": "rejected",
    }
