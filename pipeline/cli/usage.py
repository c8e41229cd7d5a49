"""Help, and mistakes in the command line. Luigi answers both with a traceback or a usage line a page long."""

import argparse
import difflib
import inspect
import sys
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from luigi.task_register import Register

from pipeline.addresses import shown
from pipeline.cli.luigi_internals import build_parser, replace_build_parser
from pipeline.cli.startup import end_with
from pipeline.jobs.base import Job
from pipeline.options import as_flag

LUIGI_FLAGS = {
    "--workers N": "How many tasks run at once (default: one for each core)",
    "--scheduler-url URL": "The luigid to use (default: one on this machine's port 8082, if it is running)",
    "--local-scheduler": "Use no luigid",
    "--help-all": "Show all of Luigi's flags",
}


def check_arguments(arguments: list[str], tasks: Mapping[str, type[Job]]) -> None:
    """End the command if it asks for help, or holds what Luigi would not know. `tasks` are those it may mean."""
    named = next((name for name in arguments if name in tasks), None)
    parser = build_parser(root_task=named)
    parser.error = end_with
    known, unknown = parser.parse_known_args(arguments)
    if known.core_help_all or (not named and known.root_task in Register.task_names()):
        return
    if not named:
        listed = "".join(f"\n  {name:16}{str(task.__doc__).splitlines()[0]}" for name, task in tasks.items())
        if known.core_help:
            print(f"usage: luigi --module pipeline TASK [flags]\n{listed}\n\nTASK --help lists a task's flags.")
            sys.exit()
        typed = f"There is no task {known.root_task}.{_guess(known.root_task, tasks)} " if known.root_task else ""
        end_with(f"{typed}Name one of these tasks:{listed}")
    if known.core_help:
        _show_help(tasks[named])
    if unknown and unknown[0].startswith("--"):
        flags = list(map(as_flag, tasks[named].flags()))
        flag = unknown[0].partition("=")[0]
        end_with(f"{named} has no flag {flag}.{_guess(flag, [*flags, '--workers'])} --help lists its flags.")
    if unknown:
        end_with(
            f"No flag takes {shown(unknown[0])!r}. Put quotes around a glob or a value with spaces, and commas "
            "between the entries of a list, as in --source 'pages/*.gz,my notes/'."
        )
    if known.root_task == named:  # Luigi would build five more parsers, each with hundreds of flags.
        replace_build_parser(staticmethod(lambda **options: parser))


def _guess(typed: str, names: Iterable[str]) -> str:
    by_case = {name.lower(): name for name in names}
    return "".join(f" Did you mean {by_case[name]}?" for name in difflib.get_close_matches(typed.lower(), by_case, 1))


def _show_help(task: type[Job]) -> NoReturn:
    """Print a task's flags in groups, and end the command."""
    usage = f"luigi --module pipeline {task.__name__} [flags]"
    parser = argparse.ArgumentParser(usage=usage, description=inspect.getdoc(task), add_help=False)
    groups = {
        title: parser.add_argument_group(title) for title in ("Results", "Pages", "Slices", "Large runs", "Luigi")
    }
    for name, declared in task.flags().items():
        value = {bool: "", int: " N", str: " TEXT"}[type(declared.default)]
        default = f" (default: {declared.default})" if declared.default else ""
        _add(groups[declared.group], as_flag(name) + value, declared.help + default)
    for flag, description in LUIGI_FLAGS.items():
        _add(groups["Luigi"], flag, description)
    parser.print_help()
    sys.exit()


def _add(group: argparse._ArgumentGroup, flag: str, description: str) -> None:
    name, _, value = flag.partition(" ")
    options: dict[str, Any] = {"metavar": value} if value else {"action": "store_true"}
    group.add_argument(name, help=description.replace("%", "%%"), **options)
