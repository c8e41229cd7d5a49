"""How many of the top 100 rows of phrases.csv are terms that people labelled, on two one-topic corpora.

python -m benchmarks.terms DATA
"""

import argparse
import csv
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.running import luigi

CORPORA = ("corruption", "wind-energy")
RUNS = {
    "phrasemill": [],
    "phrasemill, by count": ["--rank-by", "count"],
    "spaCy's tags, by count": ["--engine", "spacy", "--grammar", "<JJ.*|NN.*>*<NN.*>", "--rank-by", "count"],
}


def hits(table: Path, terms: Path) -> int:
    """Count the top 100 multi-word rows that are in a list of terms, as they stand or in the other number."""
    listed = set(terms.read_text(encoding="utf-8").splitlines())
    with table.open(encoding="utf-8-sig", newline="") as file:
        top = list(islice((phrase for row in csv.DictReader(file) if " " in (phrase := row["phrase"].lower())), 100))
    endings = ("", ""), ("", "s"), ("", "es"), ("y", "ies"), ("s", ""), ("es", ""), ("ies", "y")
    return sum(any(row.endswith(old) and row.removesuffix(old) + new in listed for old, new in endings) for row in top)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    data = parser.parse_args().data
    print(f"{'':24}", *CORPORA, "mean", sep="  ")
    with tempfile.TemporaryDirectory() as scratch:
        for name, flags in RUNS.items():
            scores = []
            for corpus in CORPORA:
                luigi(Path(scratch), "--source", data / f"terms/acter-{corpus}.jsonl.gz", *flags)
                scores.append(hits(Path(scratch, "results/phrases.csv"), data / f"terms/acter-{corpus}.terms.txt"))
            print(f"{name:24}", *(f"{score:10}" for score in scores), f"{sum(scores) / len(scores):5.1f}", sep="  ")


if __name__ == "__main__":
    main()
