"""What keeps a run's downloads polite, across all of its processes on one machine."""

import atexit
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import Refused, UserError
from pipeline.sources.selection import Selection
from pipeline.store import storage

POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Gate:
    """Lets a few downloads run at once, and none after one has failed for good.

    Tasks that were already started, and are waiting for their turn, would otherwise ask a host that has said no.
    """

    slots: int = Selection.downloads
    retry_seconds: float = Selection.retry_seconds
    run: str = ""

    @classmethod
    def for_new_run(cls, selection: Selection) -> "Gate":
        if selection.downloads < 1:
            raise UserError(f"--downloads is {selection.downloads}. Give 1 or more.")
        gate = cls(selection.downloads, selection.retry_seconds, uuid.uuid4().hex)
        atexit.register(shutil.rmtree, gate._folder, ignore_errors=True)
        return gate

    @property
    def _folder(self) -> Path:
        return Path(tempfile.gettempdir(), f"phrasemill-{self.run or os.getpid()}")

    @contextmanager
    def passage(self) -> Iterator[None]:
        """Wait for a turn to download. A `UserError` in the block is raised as `Refused`, and for all who follow."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        failure = self._folder / "failure"
        with ExitStack() as stack:
            while not self._take_slot(stack):
                time.sleep(POLL_SECONDS)
            if failure.exists():
                raise Refused(failure.read_text("utf-8"))
            try:
                yield
            except UserError as error:
                with storage.writing(str(failure)) as draft:
                    draft.write_text(str(error), "utf-8")
                raise Refused(str(error)) from None

    def _take_slot(self, stack: ExitStack) -> bool:
        from filelock import FileLock, Timeout

        for slot in range(self.slots):
            with suppress(Timeout):
                stack.enter_context(FileLock(self._folder / f"slot-{slot}", timeout=0))
                return True
        return False
