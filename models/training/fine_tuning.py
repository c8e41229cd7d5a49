"""Teach a trained tagger the teacher's hard sentences, other languages, and text typed in haste.

    python -m models.training.fine_tuning DATA WORDNET WORK WORK/tagger.npz models/tagger.npz

It labels clean text itself, and learns those labels for a retyped copy. WORK/examples.npz is for the chunker.
"""

import argparse
import random
from collections.abc import Iterable
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from faker import Faker
from numpy.typing import NDArray

from models.training import corpora, hasty_text, swapped_words
from models.training.examples import Examples, Reader
from models.training.network import Network
from models.training.tagger import COMMON_WORD_USES, hash_features, recasings, run, stream, train, with_choices
from models.training.teach import KEPT_TAGS
from nlp import is_english
from nlp.english import traits
from nlp.english.spelling import lines
from nlp.tagging import penn, tagger
from nlp.tagging.networks import LOGIT
from nlp.tagging.tagger import REACH

SENTENCES, SHARD_SENTENCES = 100_000, 10_000
HASTY_SHARE = 0.25
TREEBANK_COPIES, HARD_COPIES = 3, 2
SWAPPED_SHARDS, SWAPPED_FOR_TAGGER, FOREIGN_SENTENCES, FILLER_SENTENCES = 30, 6, 4000, 500
PACE, LEAST_PICKED = 0.2, 0.004
MARGINS = np.int32(LOGIT * np.array([[0, 0.8, 3.25, 1.5], [1, 0, 2, 1], [2.25, 1, 0, 0], [1.5, 1, 0, 0]]))
"""By how much a noun, an adjective, a verb and any other tag must lead each of those, to be beyond doubt."""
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


def joined(shards: Iterable[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*shards, strict=True)))


def widened(model: Arrays, words: list[str], clean: NDArray[np.int32], shards: list[Examples]) -> Arrays:
    """Return the model with rows for the new words, and with the new tags that words are seen to take."""
    tokens, _, tags, odds = joined(shards)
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
    return model | with_choices(allowed)


def pruned(model: Arrays, words: list[str], shards: list[Examples]) -> Arrays:
    """Return the model without the tags that it next to never gives to a common word, since each costs time."""
    tokens, opens, _, _ = joined(shards)
    text, (rows, own, _) = "\n".join([*words, ""]), choice_rows(model, words)
    (trained := tagger.Tagger(len(words), model)).learn(np.arange(len(words)), *map(lines, (text, text.lower())))
    tags, doubts = trained.tag(tokens.astype(np.int32), np.zeros(len(tokens), np.int64), opens.astype(np.uint8))
    deciding = np.where(model["choice"][own] != 0, own, rows[:, tagger.SHAPE])[tokens]
    votes = np.zeros((len(model["choice"]), len(penn.NAMES)))
    np.add.at(votes, (deciding, tags), 1)
    for option in doubts.options.T:
        is_near = (doubts.options.max(axis=1) - option) >> 8 < MARGINS.max()
        np.add.at(votes, (deciding[doubts.tokens[is_near]], option[is_near] & 0xFF), 1)
    uses = votes.sum(1, keepdims=True)
    # A word that is mostly a noun keeps its rare use as a verb, and the other way round.
    open_class = (np.arange(len(penn.NAMES)) <= penn.VBZ) & (votes.argmax(1) <= penn.VBZ)[:, None]
    is_used = (votes > LEAST_PICKED * uses / np.where(open_class, 4, 1)) | (uses < 2 * COMMON_WORD_USES)
    is_used[0] = True
    return model | with_choices(_allowed(model)[model["choice"]] & is_used)


def foreign(data: Path, model: Arrays, reader: Reader) -> Examples:
    """Return sentences in other languages, and printers' filler, with FW for each word that is no name."""
    pages = (
        page for page in corpora.wet_pages(data.glob("bench/*.gz")) if page.language and "eng" not in page.language
    )
    every_line = (line for page in pages for line in page.text.decode(errors="replace").split("\n"))
    sentences = sorted(
        {each for line in every_line for each in corpora.ROUGH_SENTENCE_END.split(line) if 60 < len(each) < 200}
    )
    random.Random(0).shuffle(sentences)
    in_latin = (each for each in sentences if len(each.encode()) < 1.1 * len(each) and not is_english(each))
    (filler := Faker("la")).seed_instance(0)
    texts = [*islice(in_latin, FOREIGN_SENTENCES), *(filler.sentence(9) for _ in range(FILLER_SENTENCES))]
    [(shard, _)] = self_taught(model, reader, texts)
    own = reader.traits[shard.words]
    shard.tags[(own & traits.LETTER != 0) & (shard.opens | (own & traits.CAPITALISED == 0))] = penn.FW
    return shard


def gathered(data: Path, wordnet: Path, work: Path, model: Arrays, reader: Reader) -> dict[str, list[Examples]]:
    """Return the shards of each kind of example."""
    hard = (dict(np.load(path)) for path in sorted(work.glob("hard/*.npz")))
    found = {
        "own": [shard for shard, _ in self_taught(model, reader, corpora.unlabelled_sentences(data)[-SENTENCES:])],
        "hard": [reader.read(shard["texts"].tolist(), [shard]) for shard in hard],
        "treebank": [reader.treebank(data / "phrases/en_ewt-ud-train.conllu.gz")],
    }
    hosts = [each for shard in chain(*found.values()) for each in swapped_words.sentences_of(shard, reader.words)]
    swapper = swapped_words.Swapper(hosts, wordnet, seed=0)
    found["swapped"] = [reader.tagged(list(swapper.sentences(SHARD_SENTENCES))) for _ in range(SWAPPED_SHARDS)]
    return found | {"foreign": [foreign(data, model, reader)]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "wordnet", "work", "trained", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    torch.manual_seed(0)
    model, reader, chance = dict(np.load(options.trained)), Reader(), random.Random(0)
    kinds = gathered(options.data, options.wordnet, options.work, model, reader)
    kept = {name: joined(shards) for name, shards in kinds.items()}
    shards = [*kinds["own"], *kinds["swapped"][:SWAPPED_FOR_TAGGER], kept["foreign"]]
    shards += [kept["hard"]] * HARD_COPIES + [kept["treebank"]] * TREEBANK_COPIES
    numbers = {word: number for number, word in enumerate(reader.words)}
    clean = np.concatenate([shard.words for shard in shards])
    shards = [varied(shard, reader.words, numbers, chance) for shard in shards]
    kept["hasty"] = varied(joined([kept["hard"], kept["treebank"]]), reader.words, numbers, chance)
    columns = {f"{name}_{field}": each for name, shard in kept.items() for field, each in shard._asdict().items()}
    np.savez(options.work / "examples.npz", words=np.frombuffer("\n".join(reader.words).encode(), np.uint8), **columns)

    model = widened(model, reader.words, clean, [*shards, *kinds["swapped"][SWAPPED_FOR_TAGGER:]])
    words, tables = recasings(reader)
    network, rows = Network.restored(model), torch.from_numpy(choice_rows(model, words)[0]).long()
    last = [*kinds["hard"][::2], *shards[-2:], kept["treebank"]]  # This leans it to the tags that people gave.
    list(train(network, rows, [shards, last], tables, options.work / "fine-tuned.pt", PACE))
    sample = stream(shards[:1], [], np.random.default_rng(0))[0][:100_000]
    with torch.no_grad():
        hidden = run(network.eval(), rows, sample)[1]
    model |= network.quantized(rows[torch.unique(sample).long()], hidden) | {"margins": MARGINS}
    np.savez(options.model, **pruned(model, words, [*kept.values()]))


if __name__ == "__main__":
    main()
