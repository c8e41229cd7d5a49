"""How a job's rows are shown."""

from dataclasses import dataclass, field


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
    """The report's heading, if the names of the tables will not do. `$pattern` stands for that option."""
    extra_files: tuple[str, ...] = ()
    """What the job's own export writes besides."""
    meanings: dict[str, str] = field(default_factory=dict)
    """A sentence on each of the job's own columns. One that is only in all.parquet is shown in the opened row."""
    marked: tuple[str, ...] = ()
    """Phrases that the report underlines in every sentence."""
    last_columns: tuple[str, ...] = ()
    """Those that follow the columns of evidence."""
    columns_of_kind: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Those that end the table of just one kind."""
    lists_zeros: bool = False
    """Whether a row is listed for a group that lacks it."""
