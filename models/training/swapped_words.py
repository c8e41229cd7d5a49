"""Make sentences that are hard to tag, by putting words that can be both noun and verb into sentences with known tags.

Real text seldom shows such a word in its rarer class, and a teacher is too slow to find many of those.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import spacy
from wordfreq import word_frequency

from models.training.examples import Examples
from models.training.known_terms import lemmas
from nlp.english import traits, wordlists
from nlp.tagging import penn

Sentence = list[tuple[str, int]]
"""Each word with its tag."""
LONGEST, HOSTS_TRIED, RAREST = 28, 24, 3e-8
NOT_SWAPPED = traits.AUXILIARY | traits.FUNCTION_WORD | traits.PRONOUN | traits.MEASURE | traits.QUANTITY
SINGULAR_SUBJECTS, PLURAL_SUBJECTS = ("it", "he", "she", "this"), ("they", "we", "you", "i")


def with_s(stem: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", stem) + "e" * stem.endswith(("s", "x", "z", "ch", "sh")) + "s"


def ambiguous_stems(wordnet: Path) -> dict[str, tuple[float, float]]:
    """Return WordNet's words that are both noun and verb, each with its rough frequency as either."""
    found = {}
    for stem in sorted(set(lemmas(wordnet, "verb")) & set(lemmas(wordnet, "noun"))):
        roots = stem.removesuffix("e"), stem + stem[-1], re.sub("y$", "i", stem)
        ing, ed = (max(word_frequency(root + ending, "en") for root in roots) for ending in ("ing", "ed"))
        plain = word_frequency(stem, "en") + word_frequency(with_s(stem), "en")
        as_verb = min(plain / 2, np.sqrt(ing * max(ed, ing / 10)))
        if stem.isalpha() and len(stem) > 2 and as_verb > RAREST and not wordlists.TRAITS.get(stem, 0) & NOT_SWAPPED:
            found[stem] = max(plain - 2 * as_verb, plain / 50), as_verb
    return found


def sentences_of(shard: Examples, words: list[str]) -> Iterator[Sentence]:
    """Yield the short sentences whose tags are beyond doubt."""
    doubts = (shard.odds * (penn.CLASS_OF[shard.tags] != penn.CLASS_OF[shard.tags[:, :1]])).sum(1)
    tokens = list(zip(map(words.__getitem__, shard.words.tolist()), shard.tags[:, 0].tolist(), strict=True))
    for first, end in pairwise([*np.flatnonzero(shard.opens).tolist(), len(tokens)]):
        if 3 < end - first <= LONGEST and doubts[first:end].max() < 0.15 and tokens[end - 1][1] == penn.STOP:
            yield tokens[first:end]


class Swapper:
    def __init__(self, sentences: list[Sentence], wordnet: Path, seed: int) -> None:
        self._chance, self._stems = random.Random(seed), ambiguous_stems(wordnet)
        self._hosts, self._subjects = defaultdict(list), defaultdict(list)
        for sentence in sentences:
            for at, (word, tag) in enumerate(sentence):
                is_plain = word[1:].islower() and word.isalpha() and word.lower() not in ("do", "does", "did")
                if is_plain and not wordlists.TRAITS.get(word.lower(), 0) & NOT_SWAPPED:
                    self._hosts[_in_present(sentence, at) if tag == penn.VBD else tag].append((sentence, at))
                    first = _phrase_start(sentence, at + 1)
                    if tag <= penn.NNS and first < at and sentence[at + 1][1] > penn.JJS:
                        self._subjects[tag].append(_in_lower_case(sentence[first : at + 1]))
        vocabulary = spacy.load("en_core_web_lg", exclude=["tok2vec", "tagger", "parser", "ner", "lemmatizer"]).vocab
        words = {*self._stems, *(sentence[at][0].lower() for hosts in self._hosts.values() for sentence, at in hosts)}
        self._vectors = {word: vocabulary[word].vector / (vocabulary[word].vector_norm + 1e-6) for word in words}

    def sentences(self, count: int) -> Iterator[Sentence]:
        """Yield as many with a new verb as with a new noun. Rare words get more than their share."""
        for column, tags in enumerate([(penn.NN, penn.NNS), (penn.VB, penn.VBP, penn.VBZ, penn.VBZ)]):
            weights = list(accumulate(rates[column] ** 0.5 for rates in self._stems.values()))
            for stem in self._chance.choices(list(self._stems), cum_weights=weights, k=count // 2):
                tag = self._chance.choice(tags)
                hosts = self._chance.choices(self._hosts[tag], k=HOSTS_TRIED)
                likeness = np.array([self._vectors[each[at][0].lower()] for each, at in hosts]) @ self._vectors[stem]
                host, at = hosts[likeness.argmax()]
                swapped = with_s(stem) if tag in (penn.NNS, penn.VBZ) else stem, tag
                before, after = (self._around_verb if column else self._around_noun)(host[:at], tag, host[at + 1 :])
                (word, first_tag), *rest = *before, swapped, *after
                yield [(word[0].upper() + word[1:], first_tag), *rest]

    def _around_verb(self, before: Sentence, tag: int, after: Sentence) -> tuple[Sentence, Sentence]:
        """Often make the subject a longer phrase, and the sentence as short as a complaint is."""
        chance = self._chance
        if tag == penn.VB or not before or not (before[-1][1] <= penn.NNPS or before[-1][1] == penn.PRP):
            return before, after
        first = min(_phrase_start(before, len(before)), len(before) - 1)
        subject = before[first:]
        if chance.random() < 0.6:
            subject = chance.choice(self._subjects[penn.NN if tag == penn.VBZ else penn.NNS])
        if chance.random() < 0.5:
            return before[:first] + subject, after
        ends = [at for at in range(1, len(after)) if after[at - 1][1] <= penn.NNPS and after[at][1] > penn.JJS]
        kept = 0 if chance.random() < 0.3 else min(ends, default=len(after) - 1)
        return subject, after[:kept] + after[-1:]

    def _around_noun(self, before: Sentence, tag: int, after: Sentence) -> tuple[Sentence, Sentence]:
        """Often make it the head of a longer phrase, or the sentence's first word."""
        if len(before) == 1 and before[0][1] == penn.DT and self._chance.random() < 0.7:
            return [], after
        if before and before[-1][1] > penn.JJS and self._chance.random() < 0.4:
            before = [*before, self._chance.choice(self._subjects[penn.NN])[-1]]
        return before, after


def _in_present(sentence: Sentence, at: int) -> int:
    """Return the tag that a verb in the past would have in the present, if the word before it shows that."""
    word, tag = sentence[max(at - 1, 0)]
    first = _phrase_start(sentence, at)
    if first and sentence[first - 1][1] in (penn.IN, penn.CC):
        return penn.VBD
    if tag in (penn.NN, penn.NNP) or word.lower() in SINGULAR_SUBJECTS:
        return penn.VBZ
    return penn.VBP if tag == penn.NNS or word.lower() in PLURAL_SUBJECTS else penn.VBD


def _phrase_start(sentence: Sentence, end: int) -> int:
    first = end
    while first and sentence[first - 1][1] <= penn.JJS:
        first -= 1
    return first - (0 < first < end and sentence[first - 1][1] in (penn.DT, penn.POSSESSIVE))


def _in_lower_case(phrase: Sentence) -> Sentence:
    return [(word if penn.NNP <= tag <= penn.NNPS else word.lower(), tag) for word, tag in phrase]
