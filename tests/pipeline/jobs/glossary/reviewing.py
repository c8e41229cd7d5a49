"""What a reviewer does to a glossary's files."""

import csv
import shutil
import subprocess
from pathlib import Path

import openpyxl
import phrasemill

TEXT = (
    "The heat pump warms the house. A heat pump needs a buffer tank. The buffer tank holds hot water. "
    "The expansion valve lowers the pressure. The expansion valve can freeze."
)
STAMP = "review_stamp"


def run(source="n.txt", out="out", **flags):
    result = phrasemill.glossary(source, out=out, cache="cache", workers=1, **flags)
    return {row["term"]: row for row in (*result.glossary.to_pylist(), *result.rejected.to_pylist())}


def decided(rows):
    return {term: row["status"] for term, row in rows.items() if row["status"] not in ("candidate", "new")}


def read(path):
    """Return the rows of a CSV file, or of all the sheets of a workbook."""
    if path.endswith(".csv"):
        with open(path, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(path)]
    return [dict(zip(sheet[0], row, strict=True)) for sheet in sheets for row in sheet[1:]]


def write(path, rows, encoding="utf-8", **dialect):
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([row.get(name) for name in names] for row in rows)]
    if path.endswith(".csv"):
        with open(path, "w", encoding=encoding, errors="replace", newline="") as file:
            return csv.writer(file, **dialect).writerows(lines)
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line)
    return book.save(path)


def edit(path, edits, source=None, without=()):
    """Change some terms' cells in a file, or in a copy of `source`."""
    rows = [row | edits.get(row["term"], {}) for row in read(source or path)]
    write(path, [{name: cell for name, cell in row.items() if name not in without} for row in rows])


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def through_libreoffice(path):
    """Open a file and save it again. In a CSV file, any cell that can be a number or a date becomes one."""
    command = ["soffice", f"-env:UserInstallation={Path('profile').resolve().as_uri()}", "--headless"]
    if path.endswith(".csv"):
        command += ["--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to"]
        command += ["csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"]
    else:
        command += ["--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", "saved", path], check=True, capture_output=True, timeout=120)
    shutil.move(Path("saved", Path(path).name), path)
