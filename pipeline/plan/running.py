"""Run steps. If what one reads was deleted or damaged since it was cached, that work is done again first."""

from importlib import import_module
from typing import Any

import pyarrow.parquet as pq

from pipeline.errors import DamagedFile, Missing, Refused, UserError
from pipeline.plan.steps import Step
from pipeline.store import storage

MOST_REPAIRS = 20
"""Of one step's inputs. More are needed only if something goes on deleting them."""


def function(work: str) -> Any:
    module, _, name = work.partition(":")
    return getattr(import_module(module), name)


def run_missing(step: Step) -> None:
    """Run a step that is not done, after those that it needs."""
    if not step.is_done():
        for need in step.needs:
            run_missing(need)
        run(step)


def run(step: Step) -> Any:
    """Do a step's work, and return what that returns."""
    for _ in range(MOST_REPAIRS):
        try:
            return function(step.work)(**step.arguments)
        except (DamagedFile, Refused):
            raise
        except Exception as error:  # Arrow, DuckDB and the system each have their own words for a lost file.
            lost = _lost_inputs(step, thorough=False)
            if not (lost or isinstance(error, UserError)):
                lost = _lost_inputs(step, thorough=True)
            if not lost:
                raise
        for need in lost:
            if not _is_sound(need, thorough=True):  # Remaking one may have remade another.
                run(need)
    raise UserError(f"What {step.name} reads keeps vanishing from the cache. Stop what is deleting it, and run again.")


def _lost_inputs(step: Step, thorough: bool) -> list[Step]:
    return [need for need in (*step.also_reads(), *step.needs) if not _is_sound(need, thorough)]


def _is_sound(step: Step, thorough: bool) -> bool:
    readable = all(is_readable(output.path, thorough) for output in step.outputs)
    return readable and (step.is_intact is None or step.is_intact())


def is_readable(path: str, thorough: bool = True) -> bool:
    """Say whether a cached file is there and, if its format can show that, whole. S3 itself sees to the latter."""
    if not storage.exists(path):
        return False
    try:
        if path.endswith(".json"):
            storage.read_json(path)
        elif path.endswith(".parquet"):
            with storage.seeking(path) as stored, pq.ParquetFile(stored, page_checksum_verification=True) as file:
                for group in range(file.num_row_groups if thorough and not storage.is_s3(path) else 0):
                    file.read_row_group(group, use_threads=False).validate(full=True)
    except (OSError, ValueError, Missing):
        return False
    return True
