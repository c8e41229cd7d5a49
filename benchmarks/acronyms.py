"""F1 on the distinct pairs of acronym and long form in Ab3P's abstracts, beside Schwartz and Hearst's rule.

python -m benchmarks.acronyms DATA
"""

import argparse
import time
from pathlib import Path

from abbreviations.schwartz_hearst import extract_abbreviation_definition_pairs

from models.training.corpora import records
from nlp.acronyms.pairs import pairs
from nlp.arrays.texts import Texts


def ours(texts: list[str]) -> set[tuple[str, str]]:
    return {(pair.short, pair.long) for pair in pairs(Texts.of(texts))}


def schwartz_hearst(texts: list[str]) -> set[tuple[str, str]]:
    found = (extract_abbreviation_definition_pairs(doc_text=text) for text in texts)
    return {(str(short), str(long)) for each in found for short, long in each.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    abstracts = list(records(parser.parse_args().data / "acronyms/ab3p.jsonl.gz"))
    ours(["Load the compiled code (CC)."])
    print(f"{'':42}precision  recall     F1  CPU ms")
    for part, rows in ("tuning half", abstracts[::2]), ("other half", abstracts[1::2]), ("all", abstracts):
        labelled = {(short, long) for row in rows for short, long in row["pairs"]}
        for name, method in ("phrasemill", ours), ("Schwartz and Hearst", schwartz_hearst):
            started = time.process_time()
            found = method([row["text"] for row in rows])
            spent, right = time.process_time() - started, len(found & labelled)
            figures = right / len(found), right / len(labelled), 2 * right / (len(found) + len(labelled))
            print(f"{part:14}{name:28}", *(f"{figure:7.3f}" for figure in figures), f"{1000 * spent:7.1f}")


if __name__ == "__main__":
    main()
