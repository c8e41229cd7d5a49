"""Tell whether a file of `DATA` holds the texts that the models and the figures were made from.

python -m models.recipe.fingerprints DATA    records the files in DATA as those
"""

import argparse
import json
import zlib
from pathlib import Path

from models.training.corpora import lines_of, records, wet_pages

OURS = Path(__file__).with_suffix(".json")


def fingerprint(path: Path) -> list[int]:
    """Return the number of a file's records or lines, and a checksum of their text."""
    if path.name.endswith(".jsonl.gz"):
        texts = [record.get("tagged", record.get("text")).encode() for record in records(path)]
    elif path.name.endswith(".wet.gz"):
        texts = [page.text for page in wet_pages([path])]
    else:
        texts = [line.encode() for line in lines_of(path)]
    return [len(texts), zlib.crc32(b"\n".join(texts))]


def verdict(data: Path, name: str) -> str:
    found, ours = fingerprint(data / name), json.loads(OURS.read_text())[name]
    return f"{found[0]:,} rows, " + ("the same text as ours" if found == ours else f"which differ from our {ours[0]:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = (f'"{name}": {fingerprint(data / name)}' for name in json.loads(OURS.read_text()))
    OURS.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
