"""Stages: the work that is done on each segment apart, and where in the cache its tables lie."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from pipeline.items import Mined
from pipeline.plan import code_hash
from pipeline.plan.steps import Step, StoredFile, key_of
from pipeline.sources import Segment
from pipeline.sources.segment import digest

DOWNLOADS = "downloads"


@dataclass(frozen=True, eq=False)
class Stage:
    """Writes one table for each segment, from the tables of the stages before. The first reads the files."""

    name: str
    folder: str
    work: str
    """`module:function`, which is called with a `StageRun`, each field of `options`, and the `arguments`."""
    after: "Stage | None" = None
    options: type | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    installed: Callable[[], str] = str
    """Names whatever else decides its table, as that is installed on the machine that asks."""
    beside: tuple[str, ...] = ()
    """The endings of the further tables that it writes beside its own, such as `.pages.parquet`."""
    is_users: bool = False
    """A user's own code must first run in its task, where Luigi reports a failure."""

    def lineage(self) -> list["Stage"]:
        """Return the stages before it and itself, the first first."""
        return [*(self.after.lineage() if self.after else ()), self]

    def all_options(self) -> list[type]:
        return [stage.options for stage in self.lineage() if stage.options]


class Recipe(NamedTuple):
    """A stage with its settings."""

    stage: Stage
    settings: Mapping[str, Any]
    key: str
    """A hash of its code and settings, and of those before it."""

    @property
    def folder(self) -> str:
        return f"{self.stage.folder}/{self.key}"


@dataclass(frozen=True, eq=False)
class Chain:
    """The stages that a run's segments go through. How segments are shared among tasks changes no path."""

    cache: str
    recipes: tuple[Recipe, ...]
    skip_damaged: bool = False
    started: float = field(default_factory=time.time)

    @classmethod
    def up_to(cls, last: Stage, options: Callable[[type], Any], cache: str, skip_damaged: bool) -> "Chain":
        recipes: list[Recipe] = []
        for stage in last.lineage():
            settings = {**(vars(options(stage.options)) if stage.options else {}), **stage.arguments}
            key = key_of(stage.work, settings, stage.installed(), [recipe.key for recipe in recipes[-1:]])
            recipes.append(Recipe(stage, settings, key))
        return cls(cache, tuple(recipes), skip_damaged)

    def makers(self) -> dict[str, str]:
        """Return the versions of the code, models and libraries that would make its tables on this machine."""
        found = {recipe.stage.name: recipe.stage.installed() for recipe in self.recipes}
        for recipe in self.recipes:
            found |= code_hash.parts_of(recipe.stage.work.partition(":")[0])
        return found

    def table(self, number: int, segment: Segment) -> StoredFile:
        """Return the table of the stage with a number. -1 is the last."""
        return StoredFile(f"{self.cache}/{self.recipes[number].folder}/{segment.key}.parquet", self.skip_damaged)

    def mined(self, segment: Segment) -> Mined:
        """Return a segment's tables, in a chain that ends in its finder."""
        return Mined.of([self.table(number, segment).path for number in range(len(self.recipes))])

    def but_last(self) -> "Chain":
        return replace(self, recipes=self.recipes[:-1])

    def with_settings(self, **settings: Any) -> "Chain":
        """Return the chain with further settings for its last stage. A path counts by its place in the cache."""
        stage, before, key = self.recipes[-1]
        key = digest(key, {name: str(value).removeprefix(self.cache) for name, value in settings.items()})[:20]
        return replace(self, recipes=(*self.recipes[:-1], Recipe(stage, {**before, **settings}, key)))

    def download(self, segment: Segment) -> str:
        return f"{self.cache}/{DOWNLOADS}/{segment.download_key}"

    def steps(self, segment: Segment, threads: int = 1) -> list[Step]:
        """Return the step that fetches a segment, and one for each stage."""
        shown, path = {"segment": segment.name}, self.download(segment)
        outputs = (StoredFile(path),) if segment.remote else ()
        fetch = "pipeline.steps.stage_run:fetch_segment"
        arguments: dict[str, Any] = {"segment": segment, "path": path, "skip_damaged": self.skip_damaged}
        steps = [Step("FetchSegment", segment.download_key, fetch, arguments, outputs, shown=shown)]
        for number, recipe in enumerate(self.recipes):
            arguments = {"chain": self, "number": number, "segment": segment, "threads": threads}
            steps.append(
                Step(
                    recipe.stage.name,
                    f"{recipe.key} {segment.key} {self.skip_damaged}",
                    "pipeline.steps.stage_run:build",
                    arguments,
                    (self.table(number, segment),),
                    (steps[-1],),
                    shown,
                    also_reads=partial(tuple, steps[1:-1]),
                    is_intact=partial(self._has_tables_beside, number, segment),
                )
            )
        return steps

    def paths_beside(self, number: int, segment: Segment) -> Iterator[str]:
        for ending in self.recipes[number].stage.beside:
            yield self.table(number, segment).path.removesuffix(".parquet") + ending

    def _has_tables_beside(self, number: int, segment: Segment) -> bool:
        from pipeline.plan.running import is_readable

        return all(map(is_readable, self.paths_beside(number, segment)))
