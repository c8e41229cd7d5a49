"""Have the teacher label the sentences that the tagger is least sure of, and some with names. It is too slow for all.

    python -m models.training.hard_sentences DATA WORK WORK/tagger.npz [--shards 75]

Each finished shard is a file in WORK/hard/, so a stopped run goes on where it was.
"""

import argparse
import json
import re
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.training import corpora, teacher
from models.training.examples import Reader
from models.training.fine_tuning import self_taught
from nlp import is_english
from nlp.english.lexicon import lexicon
from nlp.tagging import penn

HARD_SENTENCES, NAMED_SENTENCES = 750, 250
"""In each shard."""
WORDS = range(3, 31)
CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+")


def is_prose(sentence: str, common: set[str]) -> bool:
    """Doubt is greatest in menus, code and other languages, where no tag is right."""
    words = [word.strip(".,?!:").lower() for word in sentence.split()]
    mostly_common = sum(word in common for word in words) > 0.65 * len(words)
    return len(words) in WORDS and mostly_common and not set(sentence) & set("={}<>|_") and is_english(sentence)


def verb_doubts(model: Path, sentences: list[str]) -> NDArray[np.float64]:
    """Return each sentence's doubt, for each of its words, between a verb and anything else."""
    doubts = []
    for shard, firsts in self_taught(dict(np.load(model)), Reader(), sentences):
        verb = (shard.odds * ((shard.tags >= penn.VB) & (shard.tags <= penn.VBZ))).sum(1, dtype=float).clip(0, 1)
        doubt = np.sqrt(np.minimum(verb, 1 - verb))
        doubts.append(np.add.reduceat(doubt, firsts) / (np.diff(firsts, append=len(doubt)) + 8))
    return np.concatenate(doubts)


def name_novelties(sentences: list[str]) -> NDArray[np.float64]:
    """Return how rich each sentence is in capitalised words, where one that many sentences hold counts for less."""
    capitals = list(map(CAPITALISED.findall, sentences))
    uses = Counter(chain.from_iterable(capitals))
    novelties = [sum(uses[word] ** -0.3 for word in words[:4]) for words in capitals]
    return np.array(novelties) / [sentence.count(" ") + 12 for sentence in sentences]


def drawn(weights: NDArray[np.float64], seed: int) -> NDArray[np.int64]:
    """Return the order in which sentences are drawn, each with a chance by its weight."""
    return np.argsort(np.random.default_rng(seed).exponential(size=len(weights)) / (weights + 1e-12))


def plan_shards(data: Path, model: Path) -> list[list[str]]:
    known = zip(lexicon().words.strings(), lexicon().per_million[1:], strict=True)
    common = {word.strip() for word, per_million in known if per_million > 1}
    pool = chain(corpora.hasty_sentences(data), corpora.unlabelled_sentences(data), corpora.textbook_sentences(data))
    sentences = [sentence for sentence in dict.fromkeys(pool) if is_prose(sentence, common)]
    # Headings are short and doubtful, and would crowd out whole sentences.
    whole = np.array([1 if sentence[-1] in '.?!"”' else 0.25 for sentence in sentences])
    hard = drawn(whole * verb_doubts(model, sentences) ** 3, 0)[: len(sentences) // 3]
    named = drawn(whole**2 * name_novelties(sentences) ** 2, 1)
    named = named[~np.isin(named, hard)]
    return [
        [sentences[number] for number in (*hard[shard * HARD_SENTENCES :][:HARD_SENTENCES], *others)]
        for shard in range(len(hard) // HARD_SENTENCES)
        for others in [named[shard * NAMED_SENTENCES :][:NAMED_SENTENCES]]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "trained":
        parser.add_argument(name, type=Path)
    parser.add_argument("--shards", type=int, default=75)
    options = parser.parse_args()
    (folder := options.work / "hard").mkdir(parents=True, exist_ok=True)
    if not (plan := folder / "plan.json").exists():
        plan.write_text(json.dumps(plan_shards(options.data, options.trained)))
    model = teacher.load()
    for number, texts in enumerate(json.loads(plan.read_text())[: options.shards]):
        if not (shard := folder / f"{number:03}.npz").exists():
            np.savez_compressed(shard, **teacher.label(model, texts))


if __name__ == "__main__":
    main()
