"""Run the work of segments on a Lithops back end, such as AWS Lambda."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from pipeline import addresses
from pipeline.errors import Refused, UserError, combined
from pipeline.readers.inputs import Segment

TRIES = 3
START_SECONDS = 120
"""How long a call may take to start. Lithops itself times out only those that have."""
REDEPLOY = "Make the runtime again with `lithops runtime build`, and then run `lithops runtime deploy`."

Versions = Callable[[], dict[str, str]]


def _worker() -> Callable[[bytes, dict[str, str]], UserError | str | None]:
    """Return what a worker runs. Lithops sends a nested function's code, so it runs whatever the runtime's version."""

    def call(packed: bytes, wanted: dict[str, str]):  # type: ignore[no-untyped-def]
        """Return how the runtime differs from the host, or else any `UserError`. Trying again would fix neither."""
        import pickle

        try:
            function, arguments, versions = pickle.loads(packed)
            here = versions()
        except Exception as error:
            return f"it cannot load the work ({error!r})"
        if others := sorted({name for name, _ in here.items() ^ wanted.items()}):
            return f"it has another version of {', '.join(others[:5])}{' and more' * (len(others) > 5)}"
        from pipeline.errors import UserError

        try:
            return function(*arguments)
        except UserError as error:
            return error

    return call


@dataclass(frozen=True)
class Lithops:
    """Runs calls on a back end. Its settings are in `config_file`, or else in Lithops's usual places."""

    config_file: str
    concurrency: int

    def check(self, cache: str, segments: Sequence[Segment]) -> None:
        """Refuse a run that the workers could not do."""
        if not find_spec("lithops"):
            raise UserError("--executor lithops needs Lithops. In phrasemill's folder, run: pip install '.[lithops]'")
        if self.config_file and not os.path.isfile(self.config_file):
            raise UserError(f"--lithops-config: there is no file {self.config_file}.")
        backend = _config(self.config_file)["lithops"]["backend"]
        if backend != "localhost" and not (addresses.is_s3(cache) and all(segment.remote for segment in segments)):
            raise UserError(
                f"Workers on {backend} cannot see this machine's files. Give an s3:// --cache, and remote sources."
            )

    @cached_property
    def timeout(self) -> int:
        """The seconds that a call may run for."""
        config = _config(self.config_file)
        seconds = config["lithops"]["execution_timeout"]
        return min(seconds, config.get(config["lithops"]["backend"], {}).get("runtime_timeout", seconds))

    def within_timeout(self, segment: Segment) -> Segment:
        """Return a segment whose download gives up, and says why, well before its call would be cut off."""
        seconds = min(segment.limits.retry_seconds, self.timeout // 3)
        return replace(segment, limits=segment.limits._replace(retry_seconds=seconds))

    def run(self, function: Callable[..., None], calls: Sequence[tuple[Any, ...]], versions: Versions) -> None:
        """Make every call, `concurrency` at a time. A worker whose `versions` are not this machine's refuses."""
        import lithops

        errors: list[UserError] = []
        wanted = versions()
        with _starting():
            executor = lithops.FunctionExecutor(config=_config(self.config_file), log_level="WARNING")
        with executor:
            for first in range(0, len(calls), self.concurrency):
                group = calls[first : first + self.concurrency]
                errors += self._errors(executor, [(pickle.dumps((function, call, versions)), wanted) for call in group])
        if errors:
            raise combined(errors)

    def _errors(self, executor: Any, inputs: list[tuple[bytes, dict[str, str]]]) -> list[UserError]:
        """Make some calls at once, and try again any that crashes, times out or never starts."""
        errors: list[UserError] = []
        for _ in range(TRIES):
            with _starting():  # The runtime has phrasemill installed, with its models, which Lithops would not send.
                futures = executor.map(_worker(), inputs, include_modules=None)
            unanswered = self._unanswered(executor, futures)
            faults: dict[int, str] = {}
            for number, future in enumerate(futures):
                if future in unanswered:
                    faults[number] = f"no answer in {self.timeout + START_SECONDS} seconds"
                    continue
                try:
                    outcome = future.result()
                except Exception as error:
                    faults[number] = repr(error)
                    continue
                if isinstance(outcome, str):
                    raise Refused(f"The runtime on Lithops is not this machine's phrasemill: {outcome}. {REDEPLOY}")
                if isinstance(outcome, Refused):
                    raise outcome
                errors += filter(None, [outcome])
            if not (inputs := [inputs[number] for number in faults]):
                break
        check = "Check the runtime's logs, its role, its memory and its timeout."
        causes = sorted(set(faults.values()))
        return errors + [UserError(f"A call on Lithops failed {TRIES} times: {cause}. {check}") for cause in causes]

    def _unanswered(self, executor: Any, futures: Any) -> list[Any]:
        """Wait until no call has ended for a while. A back end may queue some calls until others are done."""
        from lithops.wait import ANY_COMPLETED

        ended = True
        while futures and ended:
            ended, futures = executor.wait(
                futures,
                throw_except=False,
                return_when=ANY_COMPLETED,
                timeout=self.timeout + START_SECONDS,
                show_progressbar=False,
                clean_jobs=False,
                cancel_on_timeout=False,
            )
        return list(futures)


def _config(file: str) -> dict[str, Any]:
    from lithops.config import default_config

    try:
        return default_config(config_file=file or None)
    except Exception as error:  # Lithops raises plain Exception for a bad setting.
        raise UserError(f"Lithops cannot use its configuration: {error}") from None


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # As above, also for a runtime with another Python or Lithops.
        cure = REDEPLOY if "version" in str(error) else "Check its configuration and your credentials."
        raise Refused(f"Lithops cannot start the work: {str(error).rstrip('.')}. {cure}") from None
