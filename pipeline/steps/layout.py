"""How a job's rows are shown."""

from dataclasses import dataclass


@dataclass(eq=False)
class Layout:
    items: str
    """What the rows are, for people."""
    tables: dict[str, str]
    """The name of each CSV, and the kind of row that it holds."""
    columns: tuple[str, ...]
    label: str = "phrase"
    """The heading, among `columns`, of what all.parquet calls `phrase`."""
    title: str = ""
    """The report's heading, if the names of the tables will not do."""
    extra_files: tuple[str, ...] = ()
    """What the job's own export writes besides."""
