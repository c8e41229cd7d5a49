"""All that is used of Luigi beyond its documented interface. pyproject.toml bounds its version for this file's sake."""

from functools import partial

from luigi.cmdline_parser import CmdlineParser
from luigi.worker import fork_lock

__all__ = ["build_parser", "fork_lock", "replace_build_parser"]

build_parser = CmdlineParser._build_parser
"""Returns an `argparse` parser of every known task's flags. Those of the `root_task` need no prefix."""
replace_build_parser = partial(setattr, CmdlineParser, "_build_parser")
"""Has Luigi call a static method of ours whenever it needs such a parser."""
