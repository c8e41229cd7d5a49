"""Run a parser that has no limits of its own in a child process that does."""

import faulthandler
import gc
import os
import pickle
import resource
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

from pipeline.readers.context import Damage

SECONDS = 5
SECONDS_PER_MIB = 30
"""The limit is on CPU time. A PDF that is all text takes about 2 s for each MiB."""
MEMORY = 1 << 30
MEMORY_PER_BYTE = 4
_CURE = "If it is sound, split it or save it as text"

Result = TypeVar("Result")


def run(parse: Callable[[], Result], size: int) -> Result:
    """Return what `parse` does for a file of `size` bytes, or raise what it raises."""
    seconds, memory = SECONDS + (SECONDS_PER_MIB * size >> 20), MEMORY + MEMORY_PER_BYTE * size
    reading_end, writing_end = os.pipe()
    with open(reading_end, "rb") as replies, open(writing_end, "wb") as pipe:
        if not (child := os.fork()):
            try:
                replies.close()
                _confine(seconds, memory)
                _reply(parse, pipe)
                os._exit(0)
            finally:
                os._exit(1)
        pipe.close()
        try:
            reply = replies.read()
        except BaseException:
            os.kill(child, signal.SIGKILL)
            raise
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGPROF:
        raise Damage(f"takes over {seconds} s to read, which is the limit for its size", _CURE)
    if status:
        raise Damage(f"needs over {memory / (1 << 30):.1f} GiB to read, which is the limit, or is corrupt", _CURE)
    result, error = pickle.loads(reply)
    if error:
        raise error
    return result


def _confine(seconds: int, memory: int) -> None:
    gc.disable()  # It would copy every page of the parent's memory.
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    with suppress(FileNotFoundError):  # Only Linux has this file, and only Linux enforces the limit.
        limit = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + memory
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (limit if soft == resource.RLIM_INFINITY else min(limit, soft), hard))


def _reply(parse: Callable[[], object], pipe: IO[bytes]) -> None:
    try:
        reply: tuple[object, Exception | None] = parse(), None
    except MemoryError:
        raise
    except Exception as error:
        error.add_note(traceback.format_exc())
        error.__context__ = error.__cause__ = None  # Once Lithops is imported, they would be pickled, frame by frame.
        reply = None, error.with_traceback(None)
    pickle.dump(reply, pipe)
    pipe.close()
