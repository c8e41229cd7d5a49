"""Train the tagger on what `models.training.teach` left in WORK, and on the English Web Treebank's training part.

    python -m models.training.tagger DATA WORK models/tagger.npz

A checkpoint is saved in WORK after each epoch, and a stopped run goes on from it.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from numpy.typing import NDArray

from models.training.examples import Examples, Reader
from models.training.network import Network
from nlp.english import spelling, traits
from nlp.tagging import penn, tagger
from nlp.tagging.tagger import REACH

WORDS_WITH_VECTORS = 92_000
FEWEST_USES = 12
"""A feature that is no word needs this many uses to get a row."""
COMMON_WORD_USES = 50
LEAST_SHARE = 0.003
"""Of a common word's uses, for a tag to be one that it can take."""
BATCH_TOKENS = 4096
TREEBANK_COPIES = 4
FINAL_SHARDS = 7
"""A last, short epoch is this many shards and the treebank's copies, which leans the tagger to people's tags."""
WORD_DROPOUT = 0.03
RECASED_SHARES = {str.lower: 0.02, str.capitalize: 0.04, str.upper: 0.01}
"""Shares of sentences that are shown in another case, with the labels that they had."""
CLASSES = np.array([0] * 4 + [1] * 3 + [2] * (len(penn.NAMES) - 7))
"""Noun, adjective or neither: all that the usual grammars ask of a tag."""


def hash_features(words: list[str]) -> NDArray[np.uint32]:
    plain = "".join(word + "\n" for word in words)
    return tagger.feature_hashes(spelling.lines(plain), spelling.lines(plain.lower()))


def choose_features(words: list[str], uses: NDArray[np.int64]) -> tuple[NDArray[np.uint32], torch.Tensor]:
    """Return the sorted hashes of the features to keep, and spaCy's vector for each that is a word."""
    hashes = hash_features(words)
    distinct, places = np.unique(hashes, return_inverse=True)
    counts = np.bincount(places.ravel(), np.repeat(uses, tagger.FEATURES))
    vocabulary = spacy.load("en_core_web_lg", exclude=["parser", "ner"]).vocab
    by_frequency = sorted(vocabulary.vectors.key2row.items(), key=lambda item: item[1])
    listed = {vocabulary.strings[key]: row for key, row in by_frequency}
    vector_rows = {word.lower(): listed.get(word.lower(), row) for word, row in listed.items() if word.isprintable()}
    seen = [words[number].lower() for number in np.flatnonzero(uses >= 3)]
    common = (word for word in vector_rows if word.replace("-", "").isalpha())
    chosen = [word for word in dict.fromkeys([*seen, *common]) if word in vector_rows][:WORDS_WITH_VECTORS]
    chosen_hashes = hash_features(chosen)[:, tagger.WORD]
    known = np.unique(np.concatenate((distinct[counts >= FEWEST_USES], chosen_hashes, [tagger.ABSENT])))
    prior = np.zeros((len(known), vocabulary.vectors.shape[1]), np.float32)
    vectors = vocabulary.vectors.data[[vector_rows[word] for word in chosen]]
    prior[np.searchsorted(known, chosen_hashes)] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * 12
    return known.astype(np.uint32), torch.from_numpy(prior)


def recasings(reader: Reader) -> tuple[list[str], list[NDArray[np.int64]]]:
    """Return the words with their other casings added, and for each casing, what each word becomes."""
    numbers: dict[str, int] = {}
    words, tables = list(reader.words), []
    for recase in RECASED_SHARES:
        table = np.arange(len(reader.words))
        for number, word in enumerate(reader.words):
            stays = recase is str.capitalize and reader.traits[number] & (traits.CAPITALISED | traits.FUNCTION_WORD)
            if not stays and (other := recase(word)) != word:
                table[number] = numbers.setdefault(other, len(reader.words) + len(numbers))
        tables.append(table)
    return words + list(numbers), tables


def stream(shards: list[Examples], tables: list[NDArray[np.int64]], random: np.random.Generator) -> list[torch.Tensor]:
    """Return the words, tags and odds of all sentences in a random order, with padding, as -1, between them."""
    words, opens, tags, odds = map(np.concatenate, zip(*shards, strict=True))
    sentence = np.cumsum(opens) - 1
    lengths = np.bincount(sentence)
    draw = np.searchsorted(np.cumsum(list(RECASED_SHARES.values())), random.random(len(lengths)))[sentence]
    for casing, table in enumerate(tables):
        words[draw == casing] = table[words[draw == casing]]
    order = random.permutation(len(lengths))
    firsts = np.empty_like(lengths)
    firsts[order] = np.cumsum(lengths[order] + REACH) - lengths[order]
    places = firsts[sentence] + np.arange(len(words)) - np.flatnonzero(opens)[sentence]
    columns = []
    for column, padding in (words, -1), (tags, 0), (odds, 0):
        padded = np.full((places.max() + 1 + REACH, *column.shape[1:]), padding, column.dtype)
        padded[places] = column
        columns.append(torch.from_numpy(padded))
    return columns


def run(network: Network, rows: torch.Tensor, words: torch.Tensor) -> tuple[torch.Tensor, ...]:
    distinct, places = torch.unique(words, return_inverse=True)
    seen = rows[distinct.long()]
    if network.training:
        seen[torch.rand(len(seen)) < WORD_DROPOUT, : tagger.LAST_PART] = 0
    return network(seen, places, words >= 0)


@torch.no_grad()
def class_errors(network: Network, rows: torch.Tensor, examples: Examples) -> str:
    """Say how often a token is taken for the wrong one of noun, adjective and neither."""
    words, tags, _ = stream([examples], [], np.random.default_rng(0))
    guesses = run(network.eval(), rows, words)[0].argmax(1)
    return f"{(CLASSES[guesses] != CLASSES[tags[:, 0]])[words >= 0].mean():.2%}"


def tag_choices(shards: list[Examples], words: list[str], table: tagger.FeatureTable, size: int) -> dict[str, Any]:
    """Return the tags that each common word can take, and for the other words, those that their shape can."""
    hashes = hash_features(words)
    rows = table.rows(hashes)
    tokens, _, tags, odds = map(np.concatenate, zip(*shards, strict=True))
    votes = np.zeros((size, len(penn.NAMES)))
    own_row = table.own_rows(hashes, rows)[tokens]
    np.add.at(votes, (own_row[:, None], tags), odds)
    votes[0] = 0
    rare = votes.sum(1)[own_row] < COMMON_WORD_USES
    votes[own_row[rare]] = 0
    np.add.at(votes, (rows[tokens[rare], tagger.SHAPE, None], tags[rare]), odds[rare])
    uses = votes.sum(1, keepdims=True)
    allowed = (votes >= LEAST_SHARE * uses) | (uses < COMMON_WORD_USES)
    allowed[0] = True
    # A word with few uses may not have shown all its tags yet: a noun may also be a verb or a name.
    open_class = (uses[:, 0] < 10 * COMMON_WORD_USES) & (votes.argmax(1) <= penn.VBZ)
    allowed[open_class] |= votes[open_class] >= LEAST_SHARE / 10 * uses[open_class]
    return with_choices(allowed)


def with_choices(allowed: NDArray[np.bool_]) -> dict[str, Any]:
    """Return the model's arrays that say which tags each feature allows."""
    distinct, choice = np.unique(~allowed, axis=0, return_inverse=True)  # Row 0 allows every tag.
    choices = np.column_stack([(~distinct).sum(1), np.argsort(distinct, axis=1, kind="stable")])
    return {"choice": choice.astype(np.uint16), "choices": choices.astype(np.uint8)}


def train(
    network: Network, rows: torch.Tensor, epochs: list[list[Examples]], tables: Any, checkpoint: Path, pace: float = 1
) -> Any:
    """Yield after each epoch. The learning rate, which `pace` scales, falls to 0 in a straight line."""
    dense = [parameter for name, parameter in network.named_parameters() if name != "table.weight"]
    optimizers = [torch.optim.AdamW(dense, weight_decay=0.02), torch.optim.SparseAdam([network.table.weight])]
    parts: list[Any] = [network, *optimizers]
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    sizes = np.cumsum([0, *(sum(len(shard.words) for shard in epoch) for epoch in epochs)])
    for epoch in range(done, len(epochs)):
        words, tags, odds = stream(epochs[epoch], tables, np.random.default_rng(epoch))
        network.train()
        for first in range(0, len(words) - BATCH_TOKENS, BATCH_TOKENS):
            progress = np.interp(epoch + first / len(words), range(len(sizes)), sizes) / sizes[-1]
            for optimizer, rate in zip(optimizers, (4e-3, 8e-3), strict=True):
                optimizer.param_groups[0]["lr"] = pace * rate * min(0.02 + progress * 50, 1 - progress)
                optimizer.zero_grad()
            batch = slice(first, first + BATCH_TOKENS)
            scores = run(network, rows, words[batch])[0].log_softmax(1)
            (-(scores.gather(1, tags[batch].long()) * odds[batch]).sum() / BATCH_TOKENS).backward()
            for optimizer in optimizers:
                optimizer.step()
        torch.save((epoch + 1, [part.state_dict() for part in parts]), checkpoint)
        yield epoch + 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "model":
        parser.add_argument(name, type=Path)
    parser.add_argument("--epochs", type=int, default=2, help="passes over all the text")
    options = parser.parse_args()
    torch.manual_seed(0)
    reader = Reader()
    taught = reader.taught(options.data, options.work)
    treebank, dev = (reader.treebank(options.data / f"phrases/en_ewt-ud-{part}.conllu.gz") for part in ("train", "dev"))
    held_out = taught.pop(0)
    everything = taught + [treebank] * TREEBANK_COPIES
    words, tables = recasings(reader)
    uses = sum(np.bincount(shard.words, minlength=len(words)) for shard in everything[: len(taught) + 1])
    known, prior = choose_features(words, np.asarray(uses))
    table = tagger.FeatureTable(known)
    rows = torch.from_numpy(table.rows(hash_features(words))).long()
    print(f"{np.sum(uses):,} tokens, {len(known):,} features", flush=True)

    network = Network(prior)
    epochs = [everything] * options.epochs + [taught[:FINAL_SHARDS] + [treebank] * TREEBANK_COPIES]
    for epoch in train(network, rows, epochs, tables, options.work / f"{options.model.stem}.pt"):
        errors = f"EWT dev {class_errors(network, rows, dev)}, held out {class_errors(network, rows, held_out)}"
        print(f"epoch {epoch}, {time.process_time():.0f} s: {errors}", flush=True)

    sample = stream([held_out], [], np.random.default_rng(0))[0][:100_000]
    with torch.no_grad():
        hidden = run(network.eval(), rows, sample)[1]
    arrays = network.quantized(rows[torch.unique(sample).long()], hidden)
    np.savez(options.model, features=known, **tag_choices(everything, words, table, len(known)), **arrays)


if __name__ == "__main__":
    main()
