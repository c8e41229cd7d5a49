"""Teach a trained tagger text typed in haste. It labels clean text itself, and learns those labels for a retyped copy.

python -m models.training.fine_tuning DATA WORK WORK/tagger.npz models/tagger.npz
"""

import argparse
import random
from collections.abc import Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from models.training import corpora, hasty_text
from models.training.examples import Examples, Reader
from models.training.network import Network
from models.training.tagger import COMMON_WORD_USES, hash_features, recasings, run, stream, train
from models.training.teach import KEPT_TAGS
from nlp.tagging import penn, tagger
from nlp.tagging.tagger import REACH

SENTENCES, SHARD_SENTENCES = 150_000, 10_000
HASTY_SHARE = 0.25
TREEBANK_COPIES, HARD_COPIES = 3, 10
PACE = 0.12
FEWEST_USES, LEAST_SHARE = 8, 0.01
"""A new word needs this many uses to get a row. A word may take a new tag that has as many, and this share."""
Arrays = dict[str, NDArray[Any]]


def choice_rows(model: Arrays, words: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.bool_]]:
    """Return each word's features, the row that stands for the word itself, and the tags that it can take."""
    table, hashes = tagger.FeatureTable(model["features"]), hash_features(words)
    rows = table.rows(hashes)
    own = table.own_rows(hashes, rows)
    choice = np.where(model["choice"][own], model["choice"][own], model["choice"][rows[:, tagger.SHAPE]])
    return rows, own, _allowed(model)[choice]


def _allowed(model: Arrays) -> NDArray[np.bool_]:
    return np.argsort(model["choices"][:, 1:], axis=1) < model["choices"][:, :1]


@torch.no_grad()
def self_taught(model: Arrays, reader: Reader, texts: list[str]) -> list[tuple[Examples, NDArray[np.int64]]]:
    """Return shards of texts with the model's own odds as their labels, each with its texts' first tokens."""
    shards = [
        reader.read_with_firsts(texts[at : at + SHARD_SENTENCES], []) for at in range(0, len(texts), SHARD_SENTENCES)
    ]
    network, (rows, _, allowed) = Network.restored(model).eval(), choice_rows(model, reader.words)
    for (words, opens, tags, odds), _ in shards:
        places = np.arange(len(words)) + REACH * np.cumsum(opens)
        padded = np.full(places[-1] + 1, -1)
        padded[places] = words
        scores = run(network, torch.from_numpy(rows).long(), torch.from_numpy(padded))[0][places]
        best = scores.masked_fill(torch.from_numpy(~allowed[words]), -100).topk(KEPT_TAGS)
        tags[:], odds[:] = best.indices.numpy(), best.values.softmax(1).numpy()
    return shards


def varied(shard: Examples, words: list[str], numbers: dict[str, int], chance: random.Random) -> Examples:
    """Return a shard with a share of its sentences retyped. New words are added to `words` and `numbers`."""
    tokens = [(words[word], token) for token, word in enumerate(shard.words.tolist())]
    sentences = [tokens[first:end] for first, end in pairwise([*np.flatnonzero(shard.opens), len(tokens)])]
    chance.shuffle(sentences)
    tags, hasty = shard.tags[:, 0].tolist(), int(HASTY_SHARE * len(sentences))
    rare = [
        *hasty_text.with_modal_nouns(sentences, tags, chance),
        *hasty_text.with_rare_contractions(sentences, chance),
    ]
    typed = [*filter(None, hasty_text.retyped(sentences[:hasty], tags, chance)), *sentences[hasty:], *rare]
    spellings, labels = zip(*chain.from_iterable(typed), strict=True)
    for word in spellings:
        if numbers.setdefault(word, len(words)) == len(words):
            words.append(word)
    opens = np.array([at == 0 for sentence in typed for at in range(len(sentence))])
    with_handle = np.vstack([shard.tags, np.full(KEPT_TAGS, penn.NUMBERS["ADD"], np.uint8)])
    odds = np.vstack([shard.odds, np.eye(1, KEPT_TAGS, dtype=np.float16)])
    return Examples(np.array([numbers[word] for word in spellings]), opens, with_handle[[*labels]], odds[[*labels]])


def _joined(shards: Iterable[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*shards, strict=True)))


def widened(model: Arrays, words: list[str], clean: NDArray[np.int32], shards: list[Examples]) -> Arrays:
    """Return the model with rows for the new words, and with the new tags that words are seen to take."""
    tokens, _, tags, odds = _joined(shards)
    common = hash_features(words)[np.bincount(tokens, minlength=len(words)) >= FEWEST_USES]
    new = np.setdiff1d(common[common[:, tagger.LAST_PART] == 0][:, [tagger.WORD, tagger.SHAPE]], model["features"])
    model = model | {"features": np.append(model["features"], new)}
    model["table"] = np.pad(model["table"], ((0, len(new)), (0, 0)))
    model["choice"] = np.pad(model["choice"], (0, len(new)))
    rows, own, _ = choice_rows(model, words)
    uses = np.bincount(own[tokens], minlength=len(model["choice"]))
    # Copies of one sentence make no word common, so only the words that retyping made can lose their shape's tags.
    newly_common = (
        (model["choice"] == 0) & (uses >= COMMON_WORD_USES) & (uses > 10 * np.bincount(own[clean], minlength=len(uses)))
    )
    newly_common[0] = False
    deciding = np.where((model["choice"][own] != 0) | newly_common[own], own, rows[:, tagger.SHAPE])
    votes = np.zeros((len(model["choice"]), len(penn.NAMES)))
    np.add.at(votes, (deciding[tokens, None], tags), odds)
    allowed = _allowed(model)[model["choice"]] & ~newly_common[:, None]
    allowed |= votes >= np.maximum(FEWEST_USES, LEAST_SHARE * votes.sum(1))[:, None]
    distinct, choice = np.unique(~allowed, axis=0, return_inverse=True)
    choices = np.column_stack([(~distinct).sum(1), np.argsort(distinct, axis=1, kind="stable")])
    return model | {"choice": choice.astype(np.uint16), "choices": choices.astype(np.uint8)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "trained", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    torch.manual_seed(0)
    model, reader, chance = dict(np.load(options.trained)), Reader(), random.Random(0)
    shards = [shard for shard, _ in self_taught(model, reader, corpora.unlabelled_sentences(options.data)[-SENTENCES:])]
    hard = [dict(np.load(path)) for path in sorted(options.work.glob("hard/*.npz"))]
    shards += [_joined(reader.read(shard["texts"].tolist(), [shard]) for shard in hard)] * HARD_COPIES if hard else []
    shards += [reader.treebank(options.data / "phrases/en_ewt-ud-train.conllu.gz")] * TREEBANK_COPIES
    numbers = {word: number for number, word in enumerate(reader.words)}
    clean = np.concatenate([shard.words for shard in shards])
    shards = [varied(shard, reader.words, numbers, chance) for shard in shards]
    model = widened(model, reader.words, clean, shards)
    words, tables = recasings(reader)
    network, rows = Network.restored(model), torch.from_numpy(choice_rows(model, words)[0]).long()
    list(train(network, rows, [shards], tables, options.work / "fine-tuned.pt", PACE))
    sample = stream(shards[:1], [], np.random.default_rng(0))[0][:100_000]
    with torch.no_grad():
        hidden = run(network.eval(), rows, sample)[1]
    np.savez(options.model, **model | network.quantized(rows[torch.unique(sample).long()], hidden))


if __name__ == "__main__":
    main()
