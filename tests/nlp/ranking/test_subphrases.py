"""The ranker's kernels, against plain Python on random phrases."""

import random
from collections import Counter

import numpy as np
import pytest

from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from nlp.ranking import focus
from nlp.ranking.evidence import Corpus, Usage
from nlp.ranking.subphrases import Phrases, subphrases_of
from nlp.ranking.words import words

SINGULARS = {"dogs": "dog", "children": "child", "zorblaxes": "zorblax", "blorps": "blorp"}
WORDS = [*SINGULARS, "dog", "glass", "of", "a", "café", "zorblax"]


def random_keys(seed):
    chance = random.Random(seed)
    return [chance.choices(WORDS, k=chance.choice([1, 1, 2, 3, 4, 20])) for _ in range(200)], chance


def hashes_of(texts):
    return hash_texts(Texts.of(texts)).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_phrase_holds_each_shorter_sequence_of_its_words_once_in_either_number(seed):
    keys, chance = random_keys(seed)
    capital, chosen = np.array([[chance.random() < 0.7 for _ in keys] for _ in range(2)])
    joined = [" ".join(key) for key in keys]
    spellings = [key.title() if is_capital else key for key, is_capital in zip(joined, capital, strict=True)]
    expected = []
    for owner in np.flatnonzero(chosen).tolist():
        key, inside = keys[owner], set()
        for first in range(len(key)):
            for last in range(first, min(first + 16, len(key))):
                singular = SINGULARS.get(key[last], key[last]) if last + 1 < len(key) else key[last]
                if last - first + 1 < len(key):
                    inside |= {" ".join([*key[first:last], word]) for word in (key[last], singular)}
        expected += [(owner, hashed, capital[owner]) for hashed in hashes_of(inside)]
    found = subphrases_of(Phrases(Texts.of(joined), Texts.of(spellings)), chosen)
    assert sorted(zip(found.owners.tolist(), found.hashes.tolist(), found.for_name, strict=True)) == sorted(expected)


@pytest.mark.parametrize("keys", [[], ["dog"], [""]])
def test_a_single_word_holds_nothing(keys):
    assert len(subphrases_of(Phrases(Texts.of(keys), Texts.of(keys))).owners) == 0


def test_words_are_counted_by_their_place_in_the_chosen_phrases():
    keys, chance = random_keys(4)
    texts, uses = Texts.of(map(" ".join, keys)), np.array([chance.randint(1, 9) for _ in keys])
    phrases, chosen, counts = Phrases(texts, texts), uses != 3, focus.no_word_counts()
    focus.count_words(counts, phrases, chosen, Usage(*[uses] * 9), 2.0 * uses, Corpus(1, 1, False))
    slots, expected = iter(focus.slots_of(phrases).tolist()), Counter()
    for key, used in zip(keys, uses.tolist(), strict=True):
        own = [next(slots) for _ in key]
        if used != 3:
            for slot in own:
                expected.update({(slot, focus.MENTIONS): 2 * used})
                expected.update({(slot, column): used for column in (focus.SOURCES, focus.REPEATS, focus.SHARED)})
            ends = {(own[0], focus.AS_FIRST): 1, (own[-1], focus.AS_LAST): 1}
            expected.update(ends if own[1:] else {(own[0], focus.ALONE): used})
    assert {(slot, column): counts[slot, column] for slot, column in np.argwhere(counts).tolist()} == expected


def test_focus_is_the_networks_output_whatever_the_batch():
    inputs = np.random.default_rng(5).normal(0, 0.5, (focus.FEATURES, 300)).astype(np.float32)
    layer, weights = words().model["focus_layer"], words().model["focus_weights"]
    hidden = inputs.T @ layer[:-1] + layer[-1]
    expected = np.exp((np.maximum(hidden, hidden / 4) @ weights[:-1] + weights[-1]).clip(-2.5, 2))
    most, is_name = np.full(300, 2.0), np.zeros(300, np.bool_)
    found = focus.focus(inputs, most, is_name)
    assert found == pytest.approx(expected, rel=1e-4)
    assert focus.focus(inputs[:, 131:], most[131:], is_name[131:]).tolist() == found[131:].tolist()
