"""How many labelled names are found whole and given the right type, by phrasemill and by spaCy's small model.

python -m benchmarks.names DATA
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import phrasemill
import spacy

from models.training.corpora import records

SETS, FEWEST_USES = ("uner-ewt-dev", "wikigold"), 3
LABELS = {"PER": "person", "PERSON": "person", "ORG": "organisation"} | dict.fromkeys(("LOC", "GPE", "FAC"), "place")
NO_NAMES = ("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")


def plain(name: str) -> str:
    """Case, spaces, a leading "the", and a closing "'s" or full stop are held against nobody."""
    return re.sub(r"^the\s+|['’]s$|\.$|\s", "", name.lower())


def commonest_types(uses: Iterable[tuple[str, str]], fewest: int = 1) -> dict[str, str]:
    votes = defaultdict(Counter)
    for name, label in uses:
        votes[plain(name)][LABELS.get(label, "other")] += 1
    return {name: types.most_common(1)[0][0] for name, types in votes.items() if types.total() >= fewest}


def ours(texts: list[str]) -> dict[str, str]:
    rows = phrasemill.rank(texts, top=1).table("all").to_pylist()
    return {
        plain(spelling): row["type"]
        for row in sorted(rows, key=lambda row: row["count"])
        if row["kind"] == "name"
        for spelling in (row["phrase"], *(variant["spelling"] for variant in row["variants"] or ()))
    }


def spacys(texts: list[str]) -> dict[str, str]:
    docs = spacy.load("en_core_web_sm", enable=["ner"]).pipe(texts, batch_size=16)
    return commonest_types((name.text, name.label_) for doc in docs for name in doc.ents if name.label_ not in NO_NAMES)


def capitals(texts: list[str]) -> dict[str, str]:
    """The plainest way: every run of capitalised words is a name, of the commonest type."""
    return {plain(run): "place" for text in texts for run in re.findall(r"[A-Z][\w-]*(?: [A-Z][\w-]*)*", text)}


def scores(labelled: dict[str, str], found: dict[str, str]) -> str:
    whole = sum(name in found for name in labelled)
    right = sum(found.get(name) == kind for name, kind in labelled.items())
    return (
        f"found whole {whole / len(labelled):6.1%}, right type {right / whole:6.1%}, both {right / len(labelled):6.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name in SETS:
        pages = list(records(data / f"names/{name}.jsonl.gz"))
        uses = ((page["text"][start:end], label) for page in pages for start, end, label in page["entities"])
        labelled = commonest_types(uses, FEWEST_USES)
        found = {tool.__name__: tool([page["text"] for page in pages]) for tool in (ours, spacys, capitals)}
        main_types = {name: kind for name, kind in labelled.items() if kind != "other"}
        for chosen in (main_types, labelled)[: 1 + (main_types != labelled)]:
            print(f"{name}: {len(chosen)} names of {len(set(chosen.values()))} types")
            for tool, types in found.items():
                print(f"  {tool:8} {scores(chosen, types)}, of {len(types):,} names in all")


if __name__ == "__main__":
    main()
