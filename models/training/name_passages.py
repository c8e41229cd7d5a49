"""Make labelled passages out of the teachers' opinions and `models.training.labelled_names`."""

import json
import random
from pathlib import Path
from typing import Any

from models.training import labelled_names
from models.training.labelled_names import entries

Passage = dict[str, Any]
SPACY_LABELS = {"PERSON": "PER", "ORG": "ORG"} | dict.fromkeys(("GPE", "LOC", "FAC"), "LOC")
SPACY_LABELS |= dict.fromkeys(("NORP", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"), "MISC")
LISTS = {
    "": labelled_names.COMMON,
    "MISC": labelled_names.OTHER,
    "ORG": labelled_names.ORGANISATIONS,
    "LOC": labelled_names.PLACES,
}
OWN_LABELS = {name: label for label, listed in LISTS.items() for name in entries(listed)}
COPIES, TITLE_COPIES = 6, 24


def taught(work: Path) -> list[Passage]:
    """Return the passages on whose last name the teachers agree, or for which we have a label of our own."""
    kept = []
    for passage in map(json.loads, (work / "names.jsonl").read_text(encoding="utf-8").splitlines()):
        name = passage["text"][slice(*passage["focus"])]
        second = [[start, end, SPACY_LABELS[label]] for start, end, label in passage["spacy"] if label in SPACY_LABELS]
        if name in OWN_LABELS:
            kept.append(_with_name(passage, name, OWN_LABELS[name]))
        elif _last_name(passage, passage["entities"]) == _last_name(passage, second):
            kept.append(passage)
    return kept


def composed(passages: list[Passage]) -> list[Passage]:
    """Put our own names in the place of others of their type, and titles before people."""
    chance, by_label = random.Random(0), {label: list[Passage]() for label in (*LISTS, "PER")}
    for passage in passages:
        start, label = _last_name(passage, passage["entities"])
        if start == passage["focus"][0]:
            by_label[label].append(passage)
    found = [
        _with_name(passage, name, label)
        for name, label in OWN_LABELS.items()
        for passage in chance.sample(by_label[label], COPIES)
    ]
    found += [_at_start(passage) for passage in found[::3]]
    for title in entries(labelled_names.TITLES):
        for passage in chance.sample(by_label["PER"], TITLE_COPIES):
            name = passage["text"][slice(*passage["focus"])]
            found.append(_with_name(passage, chance.choice((name, name.split()[-1])), "PER", f"{title} "))
    return found


def _at_start(passage: Passage) -> Passage:
    """The teachers saw no name that opens a sentence."""
    first, last = passage["focus"]
    entities = [[start - first, end - first, label] for start, end, label in passage["entities"]]
    return {"text": passage["text"][first:], "focus": (0, last - first), "entities": entities}


def _last_name(passage: Passage, entities: list[list[Any]]) -> tuple[int, str]:
    """Return the start and the label of the name that ends the passage's run of capitals."""
    first, last = passage["focus"]
    return next(((max(start, first), label) for start, end, label in entities if start < last <= end), (first, ""))


def _with_name(passage: Passage, name: str, label: str, title: str = "") -> Passage:
    (first, last), text = passage["focus"], passage["text"]
    end = first + len(title + name)
    entities = [[end - len(name), end, label]] if label else []
    return {"text": text[:first] + title + name + text[last:], "focus": (first, end), "entities": entities}
