"""All that is used of Luigi beyond its documented interface. pyproject.toml bounds its version for this file's sake."""

import argparse

from luigi.cmdline_parser import CmdlineParser
from luigi.worker import fork_lock

__all__ = ["argument_parser", "fork_lock"]


def argument_parser(root_task: str | None) -> argparse.ArgumentParser:
    return CmdlineParser._build_parser(root_task=root_task)
