"""Gather the terms that `nlp.chunking.joining` keeps whole, from WordNet's nouns and Wikipedia's phrases.

python -m models.training.known_terms DATA WORDNET models/known_terms.npz
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from models.training.corpora import lines_of
from nlp.arrays.texts import Texts
from nlp.chunking import candidates, joining
from nlp.english import traits, wordlists
from nlp.english.lexicon import hash_words, lexicon
from nlp.tagging.engines import FastEngine

EVERYDAY = traits.USUALLY_LOWER | traits.LETTER
NUMBERS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"


def lemmas(wordnet: Path, part: str) -> list[str]:
    """Return WordNet's words and phrases of one part of speech, without the names of people and places."""
    lines = [line.split() for line in (wordnet / f"data.{part}").read_text().splitlines() if line[0] != " "]
    words = (word for fields in lines if "@i" not in fields for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2])
    return sorted({word.partition("(")[0].replace("_", " ").replace("-", " ").lower() for word in words})


def participles(wordnet: Path) -> set[str]:
    """Return every word that may be a participle, and some that are no words."""
    verbs = lemmas(wordnet, "verb")
    stems = [stem for verb in verbs for stem in (verb, verb.removesuffix("e"))]
    irregular = [line.split()[0] for line in (wordnet / "verb.exc").read_text().splitlines()]
    unchanged = [verb for verb in verbs if verb.endswith(("set", "cut", "put", "cast", "run", "spread", "split"))]
    return {stem + ending for stem in stems for ending in ("ed", "ing")} | {*irregular, *unchanged}


def is_wanted(words: list[str], found: list[int], in_dictionary: bool, verbal: set[str], adjectives: set[str]) -> bool:
    """Say whether a phrase has a shape that the grammar would cut.

    Wikipedia's phrases have lost their capitals, and many are titles ("Last Night", "History of India"), so they are
    trusted only where ordinary prose is unlikely to match them by chance.
    """
    if len(words) in (3, 4) and words[1] == "of":
        everyday = all(own & EVERYDAY == EVERYDAY and not own & traits.FUNCTION_WORD for own in (found[0], *found[2:]))
        return in_dictionary or (everyday and not found[0] & (traits.QUANTITY | traits.MEASURE | joining.FIRST_WORD))
    if len(words) in (3, 4) and words[1] in ("'s", "'"):
        return in_dictionary or not found[0] & traits.USUALLY_LOWER
    if len(words) in (4, 5) and words[2] in ("of", "'s"):
        return in_dictionary
    if len(words) == 2 and words[1] in verbal:
        return in_dictionary or words[1].endswith("ing") or not found[0] & traits.USUALLY_LOWER
    if len(words) == 2 and words[1] in adjectives and in_dictionary:
        return True
    if len(words) in (2, 3) and words[0] in NUMBERS:
        return True
    return len(words) in (2, 3) and in_dictionary and bool(found[0] & joining.FIRST_WORD or words[0] in verbal)


def wanted_hashes(phrases: list[str], in_dictionary: bool, *classes: set[str]) -> Iterator[np.ndarray]:
    engine, texts = FastEngine(), Texts.of(phrases)
    for tagged in engine.tag(texts):
        tokens = [texts.data[start:end].tobytes().decode() for start, end in zip(*tagged[:2], strict=True)]
        firsts = np.flatnonzero(np.diff(texts.offsets.searchsorted(tagged.starts, "right"), prepend=-1))
        spans, found = np.column_stack([firsts, [*firsts[1:], len(tokens)]]).astype(np.int32), tagged.traits.tolist()
        chosen = [is_wanted(tokens[first:end], found[first:end], in_dictionary, *classes) for first, end in spans]
        yield joining.term_hashes(spans[chosen], tagged.words, engine.vocabulary.stems)


def links(phrases: list[str]) -> np.ndarray:
    """Return the bits of each word that comes before a preposition early in a phrase, as in "barriers to entry"."""
    pairs = [
        (words[at - 1], words[at])
        for words in map(str.split, phrases)
        for at in range(1, min(3, len(words) - 1))
        if wordlists.TRAITS.get(words[at], 0) & traits.PREPOSITION and words[at] != "of"
        if not wordlists.TRAITS.get(words[at + 1], 0) & traits.FUNCTION_WORD
    ]
    return candidates.link_bits(*(hash_words(lexicon().singulars(list(side))) for side in zip(*pairs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "wordnet", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    phrases = lines_of(options.data / "lists/wikipedia-all.txt.gz")
    encyclopedic = [phrase for phrase in phrases if 0 < phrase.count(" ") < 4]
    nouns, verbal = lemmas(options.wordnet, "noun"), participles(options.wordnet)
    classes = verbal, set(lemmas(options.wordnet, "adj"))
    terms = [*wanted_hashes(nouns, True, *classes), *wanted_hashes(encyclopedic, False, *classes)]
    np.savez(options.model, terms=np.unique(np.concatenate(terms)), links=links(nouns + encyclopedic))


if __name__ == "__main__":
    main()
