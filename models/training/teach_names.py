"""Have two models, BERT and spaCy's, find the names in short passages of unlabelled text.

    python -m models.training.teach_names DATA WORK

It adds to WORK/names.jsonl as it goes, so a stopped run goes on where it was.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from models.training import corpora

TEACHER = "dslim/bert-base-NER"
PASSAGES, SHARD, BATCH = 24_000, 2000, 50
_WORD = r"(?:[A-Z][a-z]{1,3}\.(?= [A-Z])|[a-z]?[A-Z](?:[\w&+#-]|\.(?=\w))*\w|[A-Z]\.?)"
CAPITALS = re.compile(rf"(?<=[a-z,] ){_WORD}(?: (?:of |& )?{_WORD}){{0,6}}(?!\w)")
BEFORE, AFTER = re.compile(r"(?<!\S)(?:\S+ ){1,3}\Z"), re.compile(r"\S*(?: \S+){0,2}")


def passages(data: Path) -> list[dict[str, Any]]:
    """Return runs of capitals with a few words on each side. BERT is slow, so widespread runs come first."""
    found = defaultdict(list)
    for texts, weight in (corpora.web_prose(data), 2), (corpora.edited_prose(data), 1):
        for text in texts:
            for spelling, run in {run[0]: run for run in CAPITALS.finditer(text)}.items():
                before = BEFORE.search(text, max(run.start() - 60, 0), run.start())
                after = AFTER.match(text, run.end(), run.end() + 40)
                if before and after:
                    focus = len(before[0]), len(before[0]) + len(spelling)
                    found[spelling].append((weight, {"text": before[0] + spelling + after[0], "focus": focus}))
    chance, ranked = random.Random(0), []
    for spelling, uses in found.items():
        chance.shuffle(uses)
        # Titles and the last words of organisations are learned from runs of several words, however rare each is.
        worth = sum(weight for weight, _ in uses) * (1 + (" " in spelling)) * chance.uniform(1, 3)
        ranked += [(worth / 12**place, passage) for place, (_, passage) in enumerate(uses[:3])]
    return [passage for _, passage in sorted(ranked, key=lambda pair: -pair[0])[:PASSAGES]]


def entities(words: list[int | None], spans: list[list[int]], labels: list[str]) -> list[list[Any]]:
    """Join the labelled pieces of one passage. A word has the label of its first piece."""
    found: list[list[Any]] = []
    previous, label = None, "O"
    for word, (start, end), own in zip(words, spans, labels, strict=True):
        if word is None:
            continue
        if word != previous:
            if own != "O" and (own[0] == "B" or own[2:] != label[2:]):
                found.append([start, end, own[2:]])
            previous, label = word, own
        if label != "O":
            found[-1][1] = end
    return found


def taught(shards: list[list[dict[str, Any]]]) -> Iterator[list[dict[str, Any]]]:
    """Yield each shard of passages with BERT's names as `entities`, and the other's as `spacy`."""
    import spacy
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    split, teacher = AutoTokenizer.from_pretrained(TEACHER), AutoModelForTokenClassification.from_pretrained(TEACHER)
    torch.backends.quantized.engine = "onednn"
    teacher = torch.ao.quantization.quantize_dynamic(teacher.eval(), {torch.nn.Linear}, torch.qint8)
    second = spacy.load("en_core_web_lg", enable=["ner"])
    for shard in shards:
        shard.sort(key=lambda passage: len(split.tokenize(passage["text"])))
        for batch in (shard[first : first + BATCH] for first in range(0, len(shard), BATCH)):
            pieces = split([each["text"] for each in batch], padding=True, return_offsets_mapping=True)
            with torch.inference_mode():
                best = teacher(torch.tensor(pieces.input_ids), torch.tensor(pieces.attention_mask)).logits.argmax(-1)
            for row, passage in enumerate(batch):
                labels = [teacher.config.id2label[label] for label in best[row].tolist()]
                passage["entities"] = entities(pieces.word_ids(row), pieces.offset_mapping[row], labels)
        for passage, found in zip(shard, second.pipe(each["text"] for each in shard), strict=True):
            passage["spacy"] = [[name.start_char, name.end_char, name.label_] for name in found.ents]
        yield shard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    with (options.work / "names.jsonl").open("a+", encoding="utf-8") as file:
        file.seek(0)
        wanted = passages(options.data)[len(file.readlines()) :]
        for shard in taught([wanted[first : first + SHARD] for first in range(0, len(wanted), SHARD)]):
            print("\n".join(map(json.dumps, shard)), file=file, flush=True)


if __name__ == "__main__":
    main()
