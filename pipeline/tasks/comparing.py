"""ComparePhrases: what one run's pages say that another's do not."""

import posixpath
from importlib.metadata import version
from typing import Any, NamedTuple

import luigi

from pipeline.errors import UserError, as_flag
from pipeline.report import REPORT, Chart, Tab
from pipeline.store import results, storage
from pipeline.tasks.job import MAIN_TASK, Export, Job
from pipeline.tasks.parameters import Choice, Whole, held

TABLE, RANKED = "comparison.csv", "all.parquet"
PHRASE_SETTINGS = ("engine", "spacy_model", "grammar", "detector", "keep_boilerplate")
TABS = {"focus": "Typical of the focus", "reference": "Typical of the reference", "new": "New", "gone": "Gone"}
TAB_ROWS, BARS = 5000, 8


class Side(NamedTuple):
    """A results folder, with what its run.json says."""

    folder: str
    hash: str
    sources: str
    pages_mined: int


class ExportComparison(Export):
    """Write comparison.csv and its report."""

    sides: tuple[Side, Side] = held()
    """The focus and the reference."""
    by = luigi.Parameter()
    min_count = luigi.IntParameter()
    names = (TABLE, REPORT)

    def settings(self) -> object:
        return self.by, self.min_count, version("phrasemill")

    def identity(self) -> object:
        return self.sides

    def write(self) -> dict[str, Any]:
        from pipeline.jobs.compare.log_odds import COLUMNS, compare
        from pipeline.report.rendering import write_report
        from pipeline.steps.export import write_csv

        focus, reference = (f"{side.folder}/{RANKED}" for side in self.sides)
        with compare(focus, reference, self.by, self.min_count) as compared:
            write_csv(f"{self.place}/{TABLE}", compared.rows(), COLUMNS)
            tabs = [
                Tab(title, TABLE, compared.top(view, TAB_ROWS), compared.size(view)) for view, title in TABS.items()
            ]
            tested = compared.size()
        run = {
            "task": "ComparePhrases",
            "settings": {"by": self.by, "min_count": self.min_count},
            "focus": self.sides[0]._asdict(),
            "reference": self.sides[1]._asdict(),
            "notes": [] if tested else [f"no phrase was found {self.min_count:,} times. Lower --min-count."],
            "items": f"phrases compared by {self.by}",
            "distinct": tested,
            "tables": {TABLE: tested},
            "shown": ["phrase", "z"],
        }
        ends = [tab.rows.slice(0, BARS).to_pylist() for tab in tabs[:2]]
        bars = [(row["phrase"], row["z"]) for row in (*ends[0], *reversed(ends[1]))]
        chart = Chart("The widest differences", bars, "By z. The focus is to the right, the reference to the left.", 1)
        unused = "_pages" if self.by == "sites" else "_sites"
        columns = [name for name in COLUMNS if not name.endswith(unused)]
        title = " against ".join(posixpath.basename(side.folder) for side in self.sides)
        write_report(f"{self.place}/{REPORT}", "comparison.html", title, run, tabs, columns, [chart])
        return run


class ComparePhrases(Job):
    """Find the phrases that are typical of one run of PhraseRanking, set against another."""

    focus = luigi.Parameter(default="", description="The results folder of the pages that you ask about")
    reference = luigi.Parameter(default="", description="The results folder of the pages to set them against")
    by = Choice("auto", "sites", "pages", description="What is counted. `auto` is sites, unless a run has under 20")
    min_count = Whole(default=2, description="Compare only phrases found this many times, in both runs together")
    subfolder = "comparison"

    def plan(self) -> Export:
        if not (self.focus and self.reference):
            raise UserError(f"Give --focus and --reference, each the results folder of a run of {MAIN_TASK}.")
        folders = storage.folder(self.focus), storage.folder(self.reference)
        runs = list(map(_read, folders))
        _check_alike(*runs)
        sides = tuple(
            Side(folder, run["hash"], run["sources"]["summary"], run["pages_mined"])
            for folder, run in zip(folders, runs, strict=True)
        )
        by = "pages" if any(run["few_sites"] for run in runs) else "sites"
        return self.clone(ExportComparison, sides=sides, by=by if self.by == "auto" else self.by)

    def headline(self) -> str:
        return f"{self.task_family} on {self.focus}, against {self.reference}"


def _read(folder: str) -> dict[str, Any]:
    run = results.read_finished(folder, MAIN_TASK, required=True)
    assert run is not None
    if storage.size(f"{folder}/{RANKED}") != run["files"][RANKED]["bytes"]:
        raise UserError(f"{folder}/{RANKED} is missing or has been changed. Run its command again to restore it.")
    if not run["distinct"]:
        raise UserError(f"{folder} holds no phrases, so there is nothing to compare. Its run.json says why.")
    return run


def _check_alike(focus: dict[str, Any], reference: dict[str, Any]) -> None:
    """Refuse two runs that would not find the same phrases in the same text."""
    for name in PHRASE_SETTINGS:
        if (one := focus["settings"][name]) != (other := reference["settings"][name]):
            one, other = ({True: "on", False: "off", "": "not given"}.get(value, value) for value in (one, other))
            raise UserError(
                f"The runs cannot be compared, since {as_flag(name)} is {one} in the focus and {other} in "
                "the reference. Run one again with the other's setting."
            )
    if any("finder" not in run for run in (focus, reference)) or any(
        focus[name] != reference[name] for name in ("format", "models", "finder")
    ):
        raise UserError(
            "The runs cannot be compared, since other models or versions found their phrases. Run both again here."
        )
