"""A job's flags as Luigi's parameters."""

from typing import Any

import luigi

from pipeline.cli.startup import refuse
from pipeline.errors import UserError
from pipeline.options import Flag
from pipeline.sources.addresses import shown_flag


class FlagParameter(luigi.Parameter):
    def __init__(self, flag: Flag) -> None:
        super().__init__(default=flag.default, description=flag.help, significant=flag.changes_results)
        self.flag = flag

    def parse(self, text: str) -> Any:
        return self.normalize(text)

    def normalize(self, value: Any) -> Any:
        try:
            return self.flag.parse(value)
        except UserError as error:
            refuse(error)

    def serialize(self, value: Any) -> str:
        """This is what Luigi shows, in logs and in its UI."""
        return shown_flag(value) if self.flag.is_address else str(value)


def parameters(flags: dict[str, Flag]) -> dict[str, Any]:
    return {
        name: luigi.BoolParameter(description=flag.help, significant=flag.changes_results)
        if isinstance(flag.default, bool)
        else FlagParameter(flag)
        for name, flag in flags.items()
    }
