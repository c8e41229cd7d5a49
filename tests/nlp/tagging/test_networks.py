"""The chunker's networks: their arithmetic, and what they decide that five words cannot."""

import numpy as np
import pytest

import nlp
from nlp.english.lexicon import possible_keys
from nlp.tagging import networks
from nlp.tagging.networks import NO_WORD, SHIFT, VALUES, Inputs
from tests.nlp.chunking.test_phrases import described, texts_of


@pytest.mark.parametrize("name", ["classes", "bounds", "types"])
def test_the_kernel_gives_the_scores_of_plain_arithmetic(name):
    network, draw = getattr(networks.model(), name), np.random.default_rng(0)
    vectors = np.pad(draw.integers(-90, 90, (50, networks.WIDTH), np.int8), ((0, 1), (0, 0)))
    words = draw.integers(NO_WORD, 50, (40, 4 * len(network.word_weights)), np.int32)
    features = draw.integers(0, VALUES, (40, len(network.feature_weights) // VALUES), np.uint8)
    blocks = vectors[words].reshape(40, len(network.word_weights), -1).astype(int)
    units = (np.einsum("rbi,bui->rbu", blocks, network.word_weights) * network.word_scales >> SHIFT).sum(axis=1)
    units += network.bias + network.feature_weights[features + VALUES * np.arange(features.shape[1])].sum(axis=1)
    sums = units.clip(0, 127) @ np.hstack(network.output).T
    expected = sums * network.output_scales[0] + network.output_scales[1] >> SHIFT
    assert network.scores(vectors, Inputs(words, features)).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The rear brake squeals.", ["rear brake"]),
        ("The garage door sticks in wet weather.", ["garage door", "wet weather"]),
        ("The rear brake pads are worn.", ["rear brake pads"]),
        ("We were sent the bank charges.", ["bank charges"]),
        ("Water levels are low this year.", ["Water levels", "year"]),
        ("In addition tenants pay a fee.", ["addition", "tenants", "fee"]),
        ("Of course permits are needed.", ["course", "permits"]),
        ("The survey recorded water depth.", ["survey", "water depth"]),
        ("Load capacity of a timber bridge.", ["Load capacity", "timber bridge"]),
        ("We spoke to Supt. Adebayo about it.", ["Adebayo"]),
        (
            "She reads The Irish Times and works for the Ministry of Health and Education.",
            ["Irish Times", "Ministry of Health and Education"],
        ),
        ("Ut enim ad minim veniam, quis nostrud exercitation ullamco laboris nisi ut aliquip.", []),
    ],
)
def test_phrases_end_where_the_sentence_says(text, expected):
    assert texts_of(text) == expected


def test_a_first_capital_makes_no_name():
    assert [(phrase.text, phrase.kind) for phrase in nlp.noun_phrases("Clover honey is pale.")] == [
        ("Clover honey", "phrase")
    ]


def test_a_term_with_marks_inside_is_found_as_it_is_typed():
    for term in "tin(IV) chloride", "N,N-diethylamine":
        assert described(f"We added the {term} to it.")[term][0] in possible_keys(term)
