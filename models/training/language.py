"""Build `models/language.npz`: `python -m models.training.language DATA`."""

import argparse
import json
import re
import unicodedata
from collections import Counter, defaultdict
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from langdetect.detector import Detector
from langdetect.detector_factory import PROFILES_DIRECTORY
from langdetect.utils.ngram import NGram
from numpy.typing import NDArray

from models.training import corpora
from nlp.language import detection

UNLISTED_LETTER = 2
"""The number of every Latin letter that no profile holds."""
SMOOTHING = Detector.ALPHA_DEFAULT / Detector.BASE_FREQ
FEWEST_DOCUMENTS = {1: 600, 2: 300, 3: 12}
"""By word length. Short strings turn up in English text by chance, and are the commonest words of other languages."""
FEWEST_DOCUMENTS_OTHERWISE = 3
RAREST, UNLISTED = 1e-7, 1e-6
"""Frequencies: of the rarest English word that gets odds, and of the rarest that other languages list."""
FUNCTION_WORDS = """
    about after and any are at because been before between but by can could did does each from had has have him his how
    if into is it its more most my not of only other our out she should some such than that the their them then there
    these they this those through to up very was we were what when where which while who why will with would you your
"""


def is_latin(text: str) -> bool:
    return all(letter == " " or unicodedata.name(letter, "").startswith("LATIN") for letter in text)


def lower(text: str) -> str:
    """Lower the case, one letter for one: `str.lower` makes two of the Turkish İ."""
    return "".join(letter.lower()[0] for letter in text)


def latin_profiles() -> list[Counter[str]]:
    """Return the probabilities of n-grams, in lower case, for each language in the Latin script. English is first."""
    profiles = []
    for path in sorted(Path(PROFILES_DIRECTORY).iterdir(), key=lambda path: (path.name != "en", path.name)):
        stored = json.loads(path.read_text("utf-8"))
        profile: Counter[str] = Counter()
        for gram, count in stored["freq"].items():
            if is_latin(gram):
                profile[lower(gram)] += count / stored["n_words"][len(gram) - 1]
        if sum(share for gram, share in profile.items() if len(gram) == 1) > 0.5:
            profiles.append(profile)
    return profiles


def build_alphabet(numbers: dict[str, int]) -> NDArray[np.uint8]:
    """Give a number to each character of the Basic Multilingual Plane."""
    alphabet = np.full(1 << 16, detection.NO_LETTER, np.uint8)
    for point in range(len(alphabet)):
        character = chr(point)
        if character.isalpha() and is_latin(character):
            alphabet[point] = numbers.get(lower(NGram.normalize(character)), UNLISTED_LETTER)
        elif unicodedata.category(character) in ("Ll", "Lu", "Lo", "Mc") and point > 0xFF:
            alphabet[point] = detection.OTHER_SCRIPT
    return alphabet


def build_costs(profiles: list[Counter[str]], numbers: dict[str, int]) -> dict[str, NDArray[np.integer]]:
    """Return tables in which `costs[rows[contexts[a, b], c]]` is the summed cost of the n-grams abc, bc and c."""
    grams = sorted({gram for profile in profiles for gram in profile}, key=lambda gram: (len(gram), gram))
    row_of = {gram: row for row, gram in enumerate(grams, 1)}
    padded = profiles + profiles[-1:] * (detection.LANGUAGES - len(profiles))
    own = -np.log(np.array([[profile[gram] for profile in padded] for gram in grams]) + SMOOTHING)
    costs = np.zeros((len(grams) + 1, detection.LANGUAGES))
    for gram, row in row_of.items():
        costs[row] = sum(own[row_of[gram[cut:]] - 1] for cut in range(len(gram)) if gram[cut:] in row_of)
    costs = np.round((costs - costs.min(axis=1, keepdims=True)) / detection.COST_UNIT)

    letters = {number: letter for letter, number in numbers.items()}
    alphabet = [letters.get(number, "?") for number in range(max(letters) + 1)]
    prefixes = sorted({*alphabet, *(gram[:2] for gram in grams if len(gram) == 3)})
    context_of = {prefix: number for number, prefix in enumerate(prefixes)}
    contexts = [[context_of.get(older + old, context_of[old]) for old in alphabet] for older in alphabet]
    rows = [
        [row_of.get(prefix + new) or row_of.get(prefix[-1] + new) or row_of.get(new, 0) for new in alphabet]
        for prefix in prefixes
    ]
    return {
        "contexts": np.array(contexts, np.uint16),
        "rows": np.array(rows, np.uint16),
        "costs": costs.clip(max=255).astype(np.uint8),
    }


def english_words(data: Path) -> list[str]:
    """Return the words that several documents use within English, not in their foreign passages."""
    documents: Counter[str] = Counter()
    function_words = set(FUNCTION_WORDS.split())
    for text in chain(corpora.web_prose(data), corpora.edited_prose(data)):
        clauses = (re.findall(r"[^\W\d_]+", clause) for clause in re.split(r'[\n.?!"“”()]', text.lower()))
        english = (words for words in clauses if len(function_words.intersection(words)) >= max(len(words) / 12, 1))
        documents.update(set(chain.from_iterable(english)))
    return [
        word
        for word, count in documents.items()
        if word.isascii() and count >= FEWEST_DOCUMENTS.get(len(word), FEWEST_DOCUMENTS_OTHERWISE)
    ]


def build_word_table(known: list[str], numbers: dict[str, int]) -> NDArray[np.uint8]:
    """Return a hash table of word kinds, four slots to a byte."""
    table = np.zeros(1 << detection.WORD_BITS - 2, np.uint8)
    for kind, words in ((detection.KNOWN_WORD, known), (detection.FUNCTION_WORD, FUNCTION_WORDS.split())):
        for word in words:
            key = sum(numbers[letter] * detection.WORD_BASE**place for place, letter in enumerate(reversed(word)))
            slot = detection.word_slot.py_func(key)  # type: ignore[attr-defined]
            table[slot >> 2] |= kind << (slot & 3) * 2
    return table


def place_of(letters: bytes) -> tuple[int, int]:
    """Return the slot and the check of a word that is spelled in the model's alphabet."""
    word = reduce(detection.extend_hash.py_func, letters, 0)  # type: ignore[attr-defined]
    return detection.odds_slot.py_func(word)  # type: ignore[attr-defined]


def build_odds(alphabet: NDArray[np.uint8]) -> NDArray[np.int16]:
    """Return a hash table of each word's log odds of English against the language that uses the word most."""
    from wordfreq import available_languages, get_frequency_dict

    def frequencies(language: str) -> dict[bytes, float]:
        listed = get_frequency_dict(language, "best" if language == "en" else "small")
        latin = (word for word in reversed(listed) if word.isalpha() and listed[word] >= RAREST and is_latin(word))
        return {bytes(alphabet[ord(letter) & 0xFFFF] for letter in word): listed[word] for word in latin}

    english = frequencies("en")
    other: defaultdict[bytes, float] = defaultdict(float)
    for language in sorted(available_languages("small").keys() - {"en"}):
        own = frequencies(language)
        if sum(own.values()) > 0.5:  # In other scripts, the Latin words are borrowed ones.
            for word, frequency in own.items():
                other[word] = max(other[word], frequency)
    table = np.zeros(1 << detection.SLOT_BITS, np.int16)
    # Where words share a slot, the commoner keeps it.
    for word in sorted(english.keys() | other.keys(), key=lambda word: (english.get(word, 0) * 30 + other[word], word)):
        odds = np.log((english.get(word, 0) + UNLISTED) / (other[word] + UNLISTED))
        slot, check = place_of(word)
        table[slot] = round(odds / detection.COST_UNIT) << 8 | check
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    profiles, known = latin_profiles(), english_words(parser.parse_args().data)
    letters = sorted({letter for profile in profiles for gram in profile for letter in gram} - {" "})
    numbers = {" ": detection.NO_LETTER} | {
        letter: number for number, letter in enumerate(letters, UNLISTED_LETTER + 1)
    }
    tables: dict[str, NDArray[Any]] = {"alphabet": build_alphabet(numbers), "words": build_word_table(known, numbers)}
    tables["odds"] = build_odds(tables["alphabet"])
    np.savez(Path(__file__).parents[1] / "language.npz", allow_pickle=False, **tables, **build_costs(profiles, numbers))
    print(f"{len(profiles)} languages, {len(letters)} letters, {len(known):,} English words")


if __name__ == "__main__":
    main()
