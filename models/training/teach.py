"""Have a spaCy model tag unlabelled sentences, for the tagger to learn from.

    python -m models.training.teach DATA WORK en_core_web_md

Each finished shard is a file in WORK/<model>/, so a stopped run goes on where it was.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import spacy

from models.training.corpora import unlabelled_sentences

SHARD_SENTENCES = 10_000
BATCH_SENTENCES = 48
KEPT_TAGS = 3


def tag(teacher: Any, sentences: dict[int, str]) -> dict[str, Any]:
    """Return, per token, its sentence's number, its character span, and its likeliest tags with their odds."""
    encoder, tagger = (pipe for _, pipe in teacher.pipeline)
    by_length = sorted(sentences, key=lambda number: len(sentences[number]))
    spans, scores = [], []
    for first in range(0, len(by_length), BATCH_SENTENCES):
        numbers = by_length[first : first + BATCH_SENTENCES]
        docs = list(encoder.pipe([teacher.make_doc(sentences[number]) for number in numbers]))
        scores += tagger.model.predict(docs)
        for number, doc in zip(numbers, docs, strict=True):
            spans += [(number, token.idx, token.idx + len(token)) for token in doc]
    logits = np.concatenate(scores)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    best = np.argsort(-odds, axis=1)[:, :KEPT_TAGS]
    return {
        "spans": np.array(spans, np.int32),
        "labels": np.array(tagger.labels),
        "tags": best.astype(np.uint8),
        "odds": np.take_along_axis(odds, best, axis=1).astype(np.float16),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("model")
    options = parser.parse_args()
    sentences, teacher = unlabelled_sentences(options.data), spacy.load(options.model, enable=["tok2vec", "tagger"])
    (options.work / options.model).mkdir(parents=True, exist_ok=True)
    for first in range(0, len(sentences), SHARD_SENTENCES):
        shard = options.work / options.model / f"{first:07}.npz"
        if not shard.exists():
            np.savez(shard, **tag(teacher, dict(enumerate(sentences[first : first + SHARD_SENTENCES], first))))
            print(f"{shard}, of {len(sentences):,} sentences in all", flush=True)


if __name__ == "__main__":
    main()
