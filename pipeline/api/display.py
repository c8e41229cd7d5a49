"""How a result looks at a prompt and in a notebook."""

from collections.abc import Iterator
from html import escape
from typing import Any, Protocol

import pyarrow as pa

from pipeline.export import summary


class Shown(Protocol):
    """What is needed of a `Result`."""

    run: dict[str, Any]

    @property
    def notes(self) -> list[str]: ...

    def table(self, name: str) -> pa.Table: ...

    def _names(self) -> list[str]: ...


def as_text(result: Shown) -> str:
    columns = [
        summary.column(name, shown[-1], [(row[0], row[-1]) for row in rows]) for name, shown, rows in _tops(result)
    ]
    notes = (f"Note: {summary.printable(note)}" for note in result.notes)
    tables = *summary.side_by_side(columns), "", *summary.of_groups(result.run)
    return "\n".join([_heading(result), "", *tables, *notes, _contents(result)])


def as_html(result: Shown) -> str:
    tables = "".join(
        f"<table><thead>{_row('th', [f'.{name}', *shown[1:]])}</thead>"
        f"<tbody>{''.join(_row('td', row) for row in rows)}</tbody></table>"
        for name, shown, rows in _tops(result)
    )
    notes = "".join(f"<p>Note: {escape(note)}</p>" for note in result.notes)
    groups = escape("\n".join(summary.of_groups(result.run)))
    return (  # The classes keep a notebook from typesetting what lies between two dollar signs.
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(_heading(result))}</b></p>'
        f'<div style="display:flex;flex-wrap:wrap;gap:2em;align-items:start">{tables}</div>'
        f"{groups and f'<pre>{groups}</pre>'}{notes}<p>{escape(_contents(result))}</p></div>"
    )


def _heading(result: Shown) -> str:
    return ": ".join(filter(None, [result.run["task"], summary.funnel(result.run)]))


def _contents(result: Shown) -> str:
    return "Has " + ", ".join(f".{name}" for name in (*result._names(), "run", "save(folder)"))


def _tops(result: Shown) -> Iterator[tuple[str, list[str], list[list[Any]]]]:
    """Yield each main table's name, the columns to show, and its first rows."""
    for file in result.run.get("tables", ()):
        top = result.table(name := file.rpartition(".")[0]).slice(0, summary.ROWS)
        label, *measures = result.run["shown"]
        shown = [each for each in dict.fromkeys([label, "count", *measures]) if each in top.column_names]
        yield name, shown, [[row[each] for each in shown] for row in top.to_pylist()]


def _row(tag: str, cells: list[Any]) -> str:
    sides = ["left", *["right"] * (len(cells) - 1)]
    shown = (
        f'<{tag} style="text-align:{side}">{escape(str(cell))}</{tag}>' for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"
