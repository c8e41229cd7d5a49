"""Run the work of segments on a Lithops back end, such as AWS Lambda."""

import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from pipeline.errors import Refused, UserError, combined
from pipeline.sources import Segment
from pipeline.store import storage

RETRIES = 2


def _call(packed: bytes) -> UserError | None:
    """Run one call in a Lithops worker. A user's error is returned, since trying again would not mend it."""
    function, arguments = pickle.loads(packed)
    try:
        function(*arguments)
    except UserError as error:
        return error
    return None


@dataclass(frozen=True)
class Lithops:
    """Lithops finds its own settings: in `config_file` or, with none, where its manual says."""

    config_file: str
    concurrency: int

    def check(self, cache: str, segments: Sequence[Segment]) -> None:
        """Refuse a run that the workers could not do."""
        if not find_spec("lithops"):
            raise UserError("--executor lithops needs Lithops. In phrasemill's folder, run: pip install '.[lithops]'")
        if self.config_file and not os.path.isfile(self.config_file):
            raise UserError(f"--lithops-config: there is no file {self.config_file}.")
        try:
            backend = self._config()["lithops"]["backend"]
        except Exception as error:  # Lithops raises plain Exception for a bad setting.
            raise UserError(f"Lithops cannot use its configuration: {error}") from None
        if backend != "localhost" and not (storage.is_s3(cache) and all(segment.remote for segment in segments)):
            raise UserError(
                f"Workers on {backend} cannot see this machine's files. Give an s3:// --cache, and remote sources."
            )

    def run(self, function: Callable[..., None], calls: Sequence[tuple[Any, ...]]) -> None:
        """Make every call, `concurrency` at a time, and try again any that crashes or times out."""
        import lithops

        errors: list[UserError] = []
        executor = lithops.FunctionExecutor(config=self._config(), log_level="WARNING")
        with lithops.RetryingFunctionExecutor(executor) as retrying:
            for first in range(0, len(calls), self.concurrency):
                packed = [(pickle.dumps((function, call)),) for call in calls[first : first + self.concurrency]]
                # The runtime has phrasemill installed, with its models, which Lithops would not send along.
                futures = retrying.map(_call, packed, retries=RETRIES, include_modules=None)
                retrying.wait(futures, throw_except=False, show_progressbar=False)
                errors += filter(None, map(_outcome, futures))
                if refusals := [error for error in errors if isinstance(error, Refused)]:
                    raise refusals[0]
        if errors:
            raise combined(errors)

    def _config(self) -> dict[str, Any]:
        from lithops.config import default_config

        return default_config(config_file=self.config_file or None)


def _outcome(future: Any) -> UserError | None:
    try:
        return future.result()
    except Exception as error:
        return UserError(f"A call on Lithops failed {RETRIES + 1} times: {error!r}. Check its memory and its timeout.")
