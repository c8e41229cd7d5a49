"""ExplainPhrase: what a run made of one phrase."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import luigi

from pipeline.cli.summary import printable
from pipeline.errors import Missing, UserError
from pipeline.store import results, storage
from pipeline.tasks.job import MAIN_TASK, Export
from pipeline.tasks.parameters import held
from pipeline.tasks.phrases import PhraseRanking
from pipeline.trail import TRAIL, Trail

EXPLANATION = "explanation.txt"
LONGEST_PHRASE = 200
OWN_FLAGS = {"phrase", "out", "cache"}


class TracePhrase(Export):
    """Write what became of a phrase in the run with a hash. `maker` makes that run, unless it is already there."""

    phrase = luigi.Parameter()
    run_hash = luigi.Parameter()
    maker: Export | None = held(default=None)
    names = (EXPLANATION,)

    def identity(self) -> object:
        return self.phrase, self.run_hash, version("phrasemill")

    def requires(self) -> list[Export]:
        return [self.maker] if self.maker else []

    def write(self) -> dict[str, Any]:
        from pipeline.jobs.explain.explanation import explain

        place = f"{self.cache}/{self.folder}/{self.run_hash}"
        try:
            lines = list(explain(self.phrase, results.read_run(place) or {}, Trail.read(self.cache, place)))
        except (FileNotFoundError, Missing):
            raise _not_cached(self.cache) from None
        with storage.writing(self.files()[EXPLANATION]) as draft:
            draft.write_text("\n".join(map(printable, lines)), "utf-8")
        return {}


class ExplainPhrase(PhraseRanking):
    """Show a phrase's rank, score, spellings and sentences, or say why it is in no table.

    With no flag but --phrase and --out, it explains the run in --out. It changes nothing there.
    """

    phrase = luigi.Parameter(default="", description="The phrase to explain, in any spelling")
    subfolder = ""

    def plan(self) -> Export:
        phrase = " ".join(self.phrase.split())
        if not any(map(str.isalnum, phrase)) or len(phrase) > LONGEST_PHRASE or not phrase.isprintable():
            raise UserError("--phrase takes the words to explain, as in: --phrase 'battery life'")
        given = {
            name for name, flag in self.get_params() if flag.significant and self.param_kwargs[name] != flag._default
        }
        run = None if given - OWN_FLAGS else results.read_finished(self.out, MAIN_TASK, required="out" in given)
        if run is None:
            job = self.clone(PhraseRanking)
            self._subject = job.sources.summary
            return self.clone(TracePhrase, phrase=phrase, run_hash=job.export.key, maker=job.export)
        cache = self.cache if "cache" in given else run.get("cache", self.cache)
        if not storage.exists(f"{cache}/{Export.folder}/{run['hash']}/{TRAIL}"):
            raise _not_cached(cache)
        self._subject = f"the run in {self.out_as_typed}, of {run['sources']['summary']}"
        return self.clone(TracePhrase, cache=cache, phrase=phrase, run_hash=run["hash"])

    def check_room(self) -> None:
        """Nothing is written to --out."""

    def headline(self) -> str:
        return f"{self.task_family} on {self._subject}"

    def complete(self) -> bool:
        return self.export.complete()

    def run(self) -> None:
        pass

    def on_success(self) -> str:
        return "\n".join(self.outcome())

    def outcome(self) -> Iterable[str]:
        return results.read_start(self.export.files()[EXPLANATION]).decode().splitlines()


def _not_cached(cache: str) -> UserError:
    return UserError(
        f"{cache} lacks the work of that run. Name the --cache that has it, or give the run's flags to do it again."
    )
