"""Show a task's flags in groups. Luigi's own `--help` lists each of them twice, under a usage line a page long."""

import argparse
import inspect
import sys
from typing import Any, NoReturn

import luigi

LUIGI_FLAGS = {
    "--workers N": "How many tasks run at once (default: one for each core)",
    "--scheduler-url URL": "The luigid to use (default: one on this machine's port 8082, if it is running)",
    "--local-scheduler": "Use no luigid",
    "--help-all": "Show all of Luigi's flags",
}


def show_help(task: type[luigi.Task]) -> NoReturn:
    """Print a task's help and end the command, before Luigi can print its own."""
    usage = f"luigi --module pipeline {task.get_task_family()} [flags]"
    parser = argparse.ArgumentParser(usage=usage, description=inspect.getdoc(task), add_help=False)
    groups = {
        title: parser.add_argument_group(title) for title in ("Results", "Pages", "Slices", "Large runs", "Luigi")
    }
    for name, parameter in task.get_params():
        owner = next(each for each in task.__mro__ if name in vars(each))
        takes_value = not isinstance(parameter, luigi.BoolParameter)
        default = f" (default: {parameter._default})" if takes_value and parameter._default else ""
        value = "N" if isinstance(parameter, luigi.IntParameter) else "TEXT"
        flag = f"--{name.replace('_', '-')}" + f" {value}" * takes_value
        _add(groups[vars(owner).get("help_group", "Results")], flag, f"{parameter.description}{default}")
    for flag, description in LUIGI_FLAGS.items():
        _add(groups["Luigi"], flag, description)
    parser.print_help()
    sys.exit()


def _add(group: argparse._ArgumentGroup, flag: str, description: str) -> None:
    name, _, value = flag.partition(" ")
    options: dict[str, Any] = {"metavar": value} if value else {"action": "store_true"}
    group.add_argument(name, help=description.replace("%", "%%"), **options)
