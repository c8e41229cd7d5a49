"""What keeps a run's downloads polite, across all of its processes on one machine."""

import atexit
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import Refused, UserError
from pipeline.readers.inputs import DownloadLimits
from pipeline.store import storage

POLL_SECONDS = 0.2
RANGE_SECONDS = 0.55
"""Between requests for single pages, as in Common Crawl's cdx_toolkit. Many small ones set off its rate limit."""


@dataclass(frozen=True)
class Gate:
    """Lets a few downloads run at once, and none after one has failed for good.

    Tasks that were already started, and are waiting for their turn, would otherwise ask a host that has said no.
    """

    limits: DownloadLimits

    def remove_at_exit(self) -> None:
        atexit.register(shutil.rmtree, self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        return Path(tempfile.gettempdir(), f"phrasemill-{self.limits.run or os.getpid()}")

    @contextmanager
    def passage(self) -> Iterator[None]:
        """Wait for a turn to download. A `UserError` in the block is raised for all who follow, too."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with ExitStack() as stack:
            while not self._take_slot(stack):
                time.sleep(POLL_SECONDS)
            self._check_open()
            try:
                yield
            except UserError as error:
                with storage.writing(str(self._folder / "failure")) as draft:
                    draft.write_text(str(error), "utf-8")
                raise

    def pace(self) -> None:
        """Within a passage, wait until the next small request of any of them is due."""
        from filelock import FileLock

        last = self._folder / "last-request"
        with FileLock(self._folder / "pace"):
            if last.exists():
                time.sleep(min(max(float(last.read_text() or 0) + RANGE_SECONDS - time.time(), 0), RANGE_SECONDS))
            last.write_text(str(time.time()))
        self._check_open()

    def _check_open(self) -> None:
        if (failure := self._folder / "failure").exists():
            raise Refused(failure.read_text("utf-8"))

    def _take_slot(self, stack: ExitStack) -> bool:
        from filelock import FileLock, Timeout

        for slot in range(self.limits.slots):
            with suppress(Timeout):
                stack.enter_context(FileLock(self._folder / f"slot-{slot}", timeout=0))
                return True
        return False
