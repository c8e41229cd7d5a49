"""Retype tagged sentences as people type in haste: in lower case, without apostrophes or stops, and with handles."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from nlp.tagging import penn

Sentence = list[tuple[str, int]]
"""Each word, with the number of the token whose label it has, or HANDLE."""
HANDLE = -1

CLITICS = {"n't", "'s", "'re", "'ve", "'ll", "'d", "'m"}
CONTRACTED = {"not": "n't", "is": "'s", "are": "'re", "have": "'ve", "will": "'ll", "would": "'d", "am": "'m"}
SUBJECTS = {"i", "you", "he", "she", "it", "we", "they", "that", "there", "what", "who"}
NEGATED = {"do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could", "would", "should"}
SHORTENED = {
    "you": ["u"],
    "your": ["ur"],
    "are": ["r"],
    "please": ["pls", "plz"],
    "thanks": ["thx", "thanx"],
    "because": ["cuz", "bc", "b/c", "coz"],
    "without": ["w/o"],
    "though": ["tho"],
    "through": ["thru"],
    "until": ["til"],
    "about": ["abt"],
    "really": ["rly"],
}
MODAL_NOUNS = ["can", "can", "can", "will"]
"""These are nouns too seldom for any corpus to show it, so they are put in the place of other nouns."""


def retyped(sentences: list[Sentence], tags: list[int], chance: random.Random) -> Iterator[Sentence]:
    """Yield the sentences as typed in haste. Some run on into the next."""
    names = [word for sentence in sentences for word, token in sentence if tags[token] <= penn.JJ and word.isalpha()]
    typed: Sentence = []
    for sentence in sentences:
        if not typed and chance.random() < 0.15:
            for _ in range(chance.choice([1, 1, 2])):
                typed.append(("@" + "".join(chance.choices(names, k=chance.choice([1, 2]))), HANDLE))
        words = _without_apostrophes(sentence, 0.5, chance) if chance.random() < 0.8 else sentence
        lower, commas = chance.random() < 0.8, chance.random() < 0.7
        for word, token in words:
            if word.lower() in SHORTENED and chance.random() < 0.15:
                word = chance.choice(SHORTENED[word.lower()])
            elif tags[token] == penn.NNP and word.isalpha() and chance.random() < 0.02:
                word, token = "@" + word, HANDLE
            if commas or word != ",":
                typed.append((word.lower() if lower else word, token))
        if typed and typed[-1][0] == "." and chance.random() < 0.5:
            typed.pop()
            if chance.random() < 0.2:
                continue
        yield typed
        typed = []


def _without_apostrophes(sentence: Sentence, share: float, chance: random.Random) -> Sentence:
    """Make one word of "do n't", and of a share of "do not". It has the label of its first part."""
    typed = sentence[:1]
    for (before, _), (word, token) in pairwise(sentence):
        if _contracts(before, word) and chance.random() < share:
            word = CONTRACTED[word]
        if word.lower() in CLITICS:
            typed[-1] = typed[-1][0] + word.replace("'", ""), typed[-1][1]
        else:
            typed.append((word, token))
    return typed


def _contracts(before: str, word: str) -> bool:
    if word == "have" and before.endswith("ould"):
        return True
    return word in CONTRACTED and before.lower() in (NEGATED if word == "not" else SUBJECTS)


def with_rare_contractions(sentences: list[Sentence], chance: random.Random) -> Iterator[Sentence]:
    """Yield a few sentences for each contraction, so that "theyve" is learned as well as "dont" is."""
    holders = defaultdict(list)
    for sentence in sentences:
        for (before, _), (word, _) in pairwise(sentence):
            if _contracts(before, word) or (word in CLITICS and before.lower() in SUBJECTS | NEGATED):
                holders[before.lower(), CONTRACTED.get(word, word)].append(sentence)
    for found in holders.values():
        for sentence in chance.choices(found, k=min(6, 3 * len(found))):
            typed = _without_apostrophes(sentence, 1, chance)
            yield [(word.lower(), token) for word, token in typed] if chance.random() < 0.7 else typed


def with_modal_nouns(sentences: list[Sentence], tags: list[int], chance: random.Random) -> Iterator[Sentence]:
    """Yield some sentences with "can" or "will" as the last noun of a phrase that has a determiner."""
    for sentence in sentences:
        own = [tags[token] for _, token in sentence]
        for at in range(1, len(own) - 1):
            first = at - 1
            while first > 0 and own[first] in (penn.NN, penn.JJ, penn.VBG):
                first -= 1
            opened = own[first] == penn.POSSESSIVE or sentence[first][0].lower() in ("a", "an", "the")
            verb_follows = penn.NAMES[own[at + 1]] in ("RB", "VB", "VBP", "PRP")
            if own[at] == penn.NN and opened and own[at + 1] > penn.JJS and not verb_follows and chance.random() < 0.02:
                yield [*sentence[:at], (chance.choice(MODAL_NOUNS), sentence[at][1]), *sentence[at + 1 :]]
