"""The glossary as a workbook that is ready to review."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import xlsxwriter

from pipeline.jobs.glossary.columns import ACCEPTED, NEW, REJECTED, STAMP, STATUSES, Row
from pipeline.store import storage

WIDTHS = {"term": 30, "kind": 9, "acronym": 12, "variants": 22, "definition": 60, "example": 60, "page": 26}
WIDTHS |= {"count": 9, "status": 12}
OWN_WIDTH = 30
COLOURS = {ACCEPTED: "#D8EFD3", REJECTED: "#F6D5D2", NEW: "#FFF2C2"}
SPARE_ROWS = 1000
"""Rows that a reviewer adds have a status to pick too."""


def write_workbook(path: str, sheets: Mapping[str, Sequence[Row]], columns: Sequence[str]) -> None:
    """Each cell is written as a string or a number, so none is a formula or a link, whatever it says."""
    with storage.writing(path) as draft, xlsxwriter.Workbook(draft, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same rows give the same bytes.
        heading = book.add_format({"bold": True, "bg_color": "#E7EAEE", "bottom": 1})
        text = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        number = book.add_format({"valign": "top", "num_format": "0"})
        status = columns.index("status")
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for column, name in enumerate(columns):
                style = number if name == "count" else text
                sheet.set_column(column, column, WIDTHS.get(name, OWN_WIDTH), style, {"hidden": name == STAMP})
                sheet.write_string(0, column, name, heading)
            for line, row in enumerate(rows, 1):
                for column, name in enumerate(columns):
                    if name == "count":
                        sheet.write_number(line, column, int(row[name]), number)
                    elif row.get(name):
                        sheet.write_string(line, column, row[name], text)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, len(rows), len(columns) - 1)
            statuses = 1, status, len(rows) + SPARE_ROWS, status
            sheet.data_validation(*statuses, {"validate": "list", "source": [*STATUSES], "error_type": "warning"})
            for word, colour in COLOURS.items():
                rule = {"type": "cell", "criteria": "==", "value": f'"{word}"'}
                sheet.conditional_format(*statuses, rule | {"format": book.add_format({"bg_color": colour})})
