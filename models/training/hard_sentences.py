"""Have spaCy's transformer tag the sentences that a trained tagger is least sure of. It is too slow to tag them all.

    python -m models.training.hard_sentences DATA WORK WORK/tagger.npz

Each finished shard is a file in WORK/hard/, so a stopped run goes on where it was.
"""

import argparse
from pathlib import Path

import numpy as np
import spacy

from models.training import corpora
from models.training.examples import Reader
from models.training.fine_tuning import self_taught
from models.training.tagger import CLASSES
from models.training.teach import tag
from nlp import is_english
from nlp.english.lexicon import lexicon

SHARDS, SHARD_SENTENCES = 36, 250
WORDS = range(4, 26)


def is_prose(sentence: str, common: set[str]) -> bool:
    """Doubt is greatest in menus, code and other languages, where no tag is right."""
    words = [word.strip(".,?!") for word in sentence.split()]
    mostly_common = sum(word in common for word in words) > 0.65 * len(words)
    return len(words) in WORDS and mostly_common and not set(sentence) & set("={}<>|_") and is_english(sentence)


def hardest_first(model: Path, sentences: list[str]) -> list[str]:
    """Order sentences by the doubt, for each word, between noun, adjective and neither."""
    doubts = []
    for shard, firsts in self_taught(dict(np.load(model)), Reader(), sentences):
        doubt = (shard.odds * (CLASSES[shard.tags] != CLASSES[shard.tags[:, :1]])).sum(1, dtype=float)
        doubts.append(np.add.reduceat(doubt, firsts) / (np.diff(firsts, append=len(doubt)) + 6))
    return [sentences[number] for number in np.argsort(-np.concatenate(doubts), kind="stable")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "trained":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    known = zip(lexicon().words.strings(), lexicon().per_million[1:], strict=True)
    common = {word.strip() for word, per_million in known if per_million > 1}
    pool = corpora.hasty_sentences(options.data) + corpora.unlabelled_sentences(options.data)
    sentences = hardest_first(options.trained, [sentence for sentence in pool if is_prose(sentence, common)])
    teacher = spacy.load("en_core_web_trf", enable=["transformer", "tagger"])
    (options.work / "hard").mkdir(parents=True, exist_ok=True)
    for number in range(SHARDS):
        texts, shard = sentences[number * SHARD_SENTENCES :][:SHARD_SENTENCES], options.work / f"hard/{number:02}.npz"
        if not shard.exists():
            np.savez(shard, texts=texts, **tag(teacher, dict(enumerate(texts))))


if __name__ == "__main__":
    main()
