"""Run a parser that has no limits of its own in a child process that does."""

import faulthandler
import gc
import io
import mmap
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NoReturn, TypeVar

from pipeline.readers.context import Damage

try:
    import resource

    _HAS_LIMITS = hasattr(signal, "SIGPROF")
except ImportError:  # Windows.
    _HAS_LIMITS = False

SECONDS = 5
SECONDS_PER_MIB = 30
"""The limit is on CPU time. A PDF that is all text takes about 2 s for each MiB."""
MEMORY = 1 << 30
MEMORY_PER_BYTE = 4
START_SECONDS = 30
OUT_OF_TIME = 3
"""The exit code of a child that took too long."""
_CURE = "If it is sound, split it or save it as text"

Result = TypeVar("Result")


def run(parse: Callable[[IO[bytes]], Result], stream: IO[bytes]) -> Result:
    """Return what `parse` makes of a file, or raise what it raises."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    seconds, memory = SECONDS + (SECONDS_PER_MIB * size >> 20), MEMORY + MEMORY_PER_BYTE * size
    if hasattr(os, "fork"):
        status, reply = _forked(partial(parse, stream), seconds, memory)
    else:
        status, reply = _spawned(partial(parse, io.BytesIO(stream.read())), seconds, memory)
    if status == OUT_OF_TIME or (_HAS_LIMITS and status == -signal.SIGPROF):
        raise Damage(f"takes over {seconds} s to read, which is the limit for its size", _CURE)
    if status:
        raise Damage(f"needs over {memory / (1 << 30):.1f} GiB to read, which is the limit, or is corrupt", _CURE)
    result, error = pickle.loads(reply)
    if error:
        raise error
    return result


def _forked(parse: Callable[[], object], seconds: int, memory: int) -> tuple[int, bytes]:
    reading_end, writing_end = os.pipe()
    with open(reading_end, "rb") as replies, open(writing_end, "wb") as pipe:
        if not (child := os.fork()):
            try:
                replies.close()
                _reply(parse, seconds, memory, pipe)
            finally:
                os._exit(1)
        pipe.close()
        try:
            reply = replies.read()
        except BaseException:
            os.kill(child, signal.SIGTERM)
            raise
        finally:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status, reply


def _spawned(parse: Callable[[], object], seconds: int, memory: int) -> tuple[int, bytes]:
    """`multiprocessing` would run the user's script again in the child."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as child; child._serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as child:
        try:
            # A regular expression keeps the child's own watch from running, so the clock has a limit too.
            reply, _ = child.communicate(pickle.dumps((parse, seconds, memory)), START_SECONDS + 4 * seconds)
            return child.returncode, reply
        except subprocess.TimeoutExpired:
            return OUT_OF_TIME, b""
        finally:
            child.terminate()


def _reply(parse: Callable[[], object], seconds: int, memory: int, pipe: IO[bytes]) -> NoReturn:
    """Do the child's work."""
    gc.disable()  # It would copy every page of the parent's memory.
    faulthandler.disable()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if _HAS_LIMITS:
        _set_limits(seconds, memory)
    else:
        threading.Thread(target=_watch, args=(time.process_time() + seconds, _memory() + memory), daemon=True).start()
    try:
        reply: tuple[object, Exception | None] = parse(), None
    except MemoryError:
        os._exit(1)
    except Exception as error:
        error.add_note(traceback.format_exc())
        error.__context__ = error.__cause__ = None  # Once Lithops is imported, they would be pickled, frame by frame.
        reply = None, error.with_traceback(None)
    pickle.dump(reply, pipe)
    pipe.close()
    os._exit(0)


def _set_limits(seconds: int, memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    if used := _memory():
        limit, (soft, hard) = used + memory, resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (limit if soft == resource.RLIM_INFINITY else min(limit, soft), hard))


def _watch(seconds: float, memory: int) -> None:
    while time.process_time() < seconds and _memory() < memory:
        time.sleep(0.02)
    os._exit(OUT_OF_TIME if time.process_time() >= seconds else 1)


def _memory() -> int:
    """Return the size of this process on Linux, and 0 elsewhere."""
    with suppress(FileNotFoundError):
        return int(Path("/proc/self/statm").read_text().split()[0]) * mmap.PAGESIZE
    return 0


def _serve() -> None:
    parse, seconds, memory = pickle.load(sys.stdin.buffer)
    _reply(parse, seconds, memory, sys.stdout.buffer)
