"""Whether ComparePhrases finds a topic's terms, and whether it finds nothing where there is nothing to find.

python -m benchmarks.compare DATA
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from benchmarks.running import luigi
from models.training.corpora import wet_pages
from models.training.ranker_examples import term_list
from pipeline.addresses import site_of

CORPORA, SPLITS, TOP = ("wind-energy", "corruption"), 3, 100
COMMON = 10
"""A phrase on this many sites could reach a z of 3. Most are on too few."""


def sites(folder: Path) -> list[str]:
    return sorted({site_of(page.url) for page in wet_pages(folder.glob("*.gz"))} - {""})


def hits(table: Path, terms: Path) -> int:
    with table.open(encoding="utf-8-sig", newline="") as file:
        longer = [row["phrase"] for row in csv.DictReader(file) if " " in row["phrase"]]
    return sum(map(term_list(terms), longer[:TOP]))


def false_alarms(table: Path) -> str:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            (abs(float(row["z"])), int(row["focus_sites"]) + int(row["reference_sites"]))
            for row in csv.DictReader(file)
        ]
    groups = {"phrases": [z for z, _ in rows], f"on {COMMON} or more sites": [z for z, on in rows if on >= COMMON]}
    return "; ".join(f"{sum(z > 3 for z in group)} of {len(group):,} {name}" for name, group in groups.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    data = parser.parse_args().data
    web = ["--source", data / "bench/*.gz"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        table = scratch / "results/comparison/comparison.csv"
        luigi(scratch, *web, "--out", "web")
        for corpus in CORPORA:
            luigi(scratch, "--source", data / f"terms/acter-{corpus}.jsonl.gz", "--out", "topic")
            cost = luigi(scratch, "--focus", "topic", "--reference", "web", task="ComparePhrases")
            terms = hits(table, data / f"terms/acter-{corpus}.terms.txt")
            print(f"{corpus} against the web: {terms} terms in the top 100 multi-word rows, in {cost.cpu:.1f} CPU s")
        every_site = sites(data / "bench")
        for seed in range(SPLITS):
            shuffled = random.Random(seed).sample(every_site, len(every_site))
            for half, chosen in ("one", shuffled[::2]), ("other", shuffled[1::2]):
                (scratch / "sites.txt").write_text("\n".join(chosen))
                luigi(scratch, *web, "--only-sites", "sites.txt", "--out", half)
            luigi(scratch, "--focus", "one", "--reference", "other", task="ComparePhrases")
            print(f"random halves, seed {seed}: |z| is above 3 for {false_alarms(table)}")


if __name__ == "__main__":
    main()
