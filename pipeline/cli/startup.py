"""Make the plain `luigi` command behave well with no luigi.cfg. A user's own settings and flags still win."""

import atexit
import gc
import logging
import os
import shlex
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any, NoReturn
from urllib.parse import unquote

import luigi
from luigi.cmdline_parser import CmdlineParser
from luigi.retcodes import retcode

from pipeline.addresses import shown, shown_flag
from pipeline.cli import cluster, progress
from pipeline.errors import UserError
from pipeline.options import as_flag
from pipeline.plan.sizes import usable_cores
from pipeline.store.memory import keep_freed_memory

USUAL_SCHEDULER = "http://localhost:8082"
USAGE_EXIT_CODE = 2
EXIT_CODES = {"missing_data": 20, "not_run": 25, "task_failed": 30, "scheduling_error": 35, "unhandled_exception": 40}
"""Luigi's defaults are 0. `already_running` stays 0, or a worker that shared its work would report a failure."""
_claimed = False
_our_defaults: set[tuple[str, str]] = set()
REPEAT = "repeat"
_KEPT_FROM_THE_SHELL = {ord(sign): f"%{ord(sign):02X}" for sign in "%$`!"}
"""Characters to escape in the command that luigid shows. It puts a value in double quotes, where they are special."""


def _default(section: str, option: str, value: object) -> None:
    config = luigi.configuration.get_config()
    if not config.has_option(section, option):
        config.set(section, option, str(value))
        _our_defaults.add((section, option))


def prefer_one_worker() -> None:
    """Run the tasks in this process, unless the user has said how many workers there are."""
    if ("core", "workers") in _our_defaults:
        luigi.configuration.get_config().set("core", "workers", "1")


def _is_unexpected(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], UserError))


def hide_tracebacks_of_mistakes() -> None:
    """Keep Luigi from logging a traceback for a user's mistake. Each spawned process has to call this again."""
    if progress.CHANNEL in os.environ:
        logging.getLogger("luigi-interface").addFilter(_is_unexpected)


def claim_command(task: str) -> bool:
    """Say whether a task that is being made is the one that the `luigi` command names."""
    global _claimed
    parser = CmdlineParser.get_instance()
    if _claimed or parser is None or parser.known_args.root_task != task:
        return False
    _claimed = True
    return True


def is_running() -> bool:
    """Say whether the `luigi` command is at work, and not a program that calls `luigi.build`."""
    return CmdlineParser.get_instance() is not None


def refuse(error: UserError) -> NoReturn:
    """End the command with a message. A program gets the exception."""
    if not is_running():
        raise error
    end_with(str(error))


def end_with(mistake: str) -> NoReturn:
    print(f"Error: {mistake}", file=sys.stderr)
    raise SystemExit(USAGE_EXIT_CODE)


def configure(alone: bool = False) -> str | None:
    """Set the defaults of a run, and return the scheduler's address if there is one. A task run `alone` needs none."""
    gc.freeze()  # Imported objects last until the end, so the collector need not scan them.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)  # Nor need it scan anything as Python exits.
    keep_freed_memory()
    sys.excepthook = _hide_interrupt
    if hasattr(os, "register_at_fork"):  # Ctrl-C ends a forked task without a word.
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    _default("core", "workers", 1 if alone else usable_cores())
    _default("core", "log_level", "WARNING")
    _default("core", "no_lock", True)  # The lock ignores the working folder, and every write is atomic anyway.
    _default("worker", "check_unfulfilled_deps", False)  # A step remakes what it finds lost.
    _set_exit_codes()
    core = luigi.interface.core()
    if core.workers < 1:
        raise UserError(f"--workers is {core.workers}. It must be 1 or more.")
    scheduler = None if core.local_scheduler or alone else _find_scheduler(core)
    if scheduler is None:
        _default("core", "local_scheduler", True)
    elif cluster.is_supported():
        for section, settings in cluster.SETTINGS.items():
            for option, value in settings.items():
                _default(section, option, value)
        cluster.join(scheduler)
    return scheduler


def _set_exit_codes() -> None:
    """Luigi has read its exit codes by now, so a new default would come too late. Change its cached object instead."""
    codes, config = retcode(), luigi.configuration.get_config()
    for name, code in EXIT_CODES.items():
        is_typed = any(word.startswith(as_flag(f"retcode_{name}")) for word in sys.argv)
        if not (is_typed or config.has_option("retcode", name)):
            setattr(codes, name, code)


def _hide_interrupt(kind: type[BaseException], *details: Any) -> None:
    if not issubclass(kind, KeyboardInterrupt):
        sys.__excepthook__(kind, *details)


def _find_scheduler(core: Any) -> str | None:
    """Return the address of the luigid that was asked for or, if none was, of one at the usual place."""
    address = core.scheduler_url or f"http://{core.scheduler_host}:{core.scheduler_port}"
    try:
        cluster.check_answers(address, 0.3 if address == USUAL_SCHEDULER else 10)
    except (OSError, ValueError) as error:
        if core.scheduler_url or address != USUAL_SCHEDULER:
            raise UserError(
                f"No luigid answers at {shown(address)}: {error}. Start it, or pass --local-scheduler."
            ) from None
        return None
    return address


def check_flags(parameters: Iterable[str], arguments: list[str]) -> None:
    """Refuse what Luigi would pass over in silence: a flag given twice, or given an empty value."""
    flags = [as_flag(name) for name in parameters]
    given: Counter[str] = Counter()
    for argument, following in zip(arguments, [*arguments[1:], None], strict=True):
        typed, equals, value = argument.partition("=")
        meant = [typed] if typed in flags else [flag for flag in flags if len(typed) > 2 and flag.startswith(typed)]
        if len(meant) == 1:
            given[flag := meant[0]] += 1
            if given[flag] > 1:
                raise UserError(
                    f"{flag} is given twice, and only the last would count. Give it once; a list has commas."
                )
            if (value if equals else following) == "":
                raise UserError(f"{flag} is empty. Give it a value, or leave it out.")


def repeat_parameter() -> dict[str, str]:
    """Return the running command, without its secrets."""
    return {REPEAT: shlex.join(map(shown_flag, sys.argv[1:])).translate(_KEPT_FROM_THE_SHELL)}


def repeat_if_asked() -> None:
    """If `--repeat` holds a command, as luigid's page offers it, run that command in place of this one."""
    if (flag := f"--{REPEAT}") in sys.argv[:-1]:
        arguments = shlex.split(unquote(sys.argv[sys.argv.index(flag) + 1]))
        if flag not in arguments:
            os.execv(sys.executable, [sys.executable, "-m", "luigi", *arguments])
