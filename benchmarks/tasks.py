"""CPU seconds of every task, on the bundled sample and on some files. Each finds the cache as those above left it.

python -m benchmarks.tasks FILE...
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.running import luigi

STEPS = [
    ("PhraseRanking", []),
    ("ExplainPhrase", ["--phrase", "solar panel"]),
    ("ExplainPhrase", ["--phrase", "privacy policy page"]),
    ("PhraseRanking", ["--top", "100", "--out", "top"]),
    ("PhraseRanking", ["--mentioning", "coffee", "--out", "coffee"]),
    ("ComparePhrases", ["--focus", "coffee", "--reference", "results"]),
    ("KeywordSearch", ["--keywords", "Amazon, AWS, Python, Java"]),
    ("PatternCount", ["--pattern", r"#(\pL+)"]),
    ("RelatedPhrases", ["--to", "France, Germany"]),
    ("RelatedPhrases", ["--to", "Python, Java"]),
    ("Forecast", []),
    ("CleanCache", []),
]
WITHOUT_SOURCE = ("ComparePhrases", "CleanCache")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda path: str(Path(path).resolve()))
    sources = [], ["--source", ",".join(parser.parse_args().files)]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for task, flags in STEPS:
            costs = [
                luigi(Path(folder), *flags, *source * (task not in WITHOUT_SOURCE), task=task)
                for folder, source in zip((small, large), sources, strict=True)
            ]
            print(*(f"{cost.cpu:6.2f}" for cost in costs), task, *flags, flush=True)


if __name__ == "__main__":
    main()
