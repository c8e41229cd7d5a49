"""What RelatedPhrases finds for many kinds of thing, and how long a question takes once the lists are cached.

python -m benchmarks.related DATA
"""

import argparse
import csv
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.running import luigi

DESIGNED_ON = (
    "France, Germany",
    "Facebook, Twitter",
    "Python, Java",
    "red, blue",
    "Texas, California",
    "carrots, onions",
    "AWS, Azure",
    "Chrome, Firefox",
    "apples, bananas",
    "London, Paris",
    "MySQL, PostgreSQL",
    "Toyota, Ford",
    "gold, silver",
    "football, tennis",
    "Spanish, French",
    "Windows, Linux",
    "guitar, piano",
    "diabetes, cancer",
    "teachers, lawyers",
    "dogs, cats",
    "Nike, Adidas",
    "cotton, wool",
)
TRIED_AFTERWARDS = ("salt, pepper", "cars, trucks", "Photoshop, Figma")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    source = parser.parse_args().data / "bench/*.gz"
    with tempfile.TemporaryDirectory() as scratch:
        for examples in DESIGNED_ON + TRIED_AFTERWARDS:
            cost = luigi(Path(scratch), "--source", source, "--to", examples, task="RelatedPhrases")
            with Path(scratch, "results/related/related.csv").open(encoding="utf-8-sig", newline="") as file:
                top = [row["phrase"] for row in islice(csv.DictReader(file), 10)]
            print(f"{examples:18} {cost.cpu:4.1f} CPU s {cost.wall:4.1f} s  {', '.join(top)}")


if __name__ == "__main__":
    main()
