"""luigid offers a failed task's name and parameters as a command. One parameter makes that repeat the whole command."""

import os
import shlex
import sys
from urllib.parse import unquote

from pipeline.sources.addresses import shown_flag

PARAMETER = "repeat"
_KEPT_FROM_THE_SHELL = {ord(sign): f"%{ord(sign):02X}" for sign in "%$`!"}
"""luigid puts a value in double quotes, inside which these still act."""


def as_parameter() -> dict[str, str]:
    """Return the running command, without its secrets."""
    return {PARAMETER: shlex.join(map(shown_flag, sys.argv[1:])).translate(_KEPT_FROM_THE_SHELL)}


def repeat_if_asked() -> None:
    if (flag := f"--{PARAMETER}") in sys.argv[:-1]:
        arguments = shlex.split(unquote(sys.argv[sys.argv.index(flag) + 1]))
        if flag not in arguments:
            os.execv(sys.executable, [sys.executable, "-m", "luigi", *arguments])
