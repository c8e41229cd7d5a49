"""Decide which texts are English, from langdetect's profiles and from their words. See `models/language.md`."""

from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel
from nlp.arrays.texts import Texts
from nlp.language.prose_sample import prose_sample

NO_LETTER, OTHER_SCRIPT = 0, 1
"""Numbers in the model's alphabet. All higher ones are Latin letters."""
LANGUAGES = 32
"""Columns in the table of costs. English is the first."""
COST_UNIT = 1 / 8
"""What one step of cost is worth, in log probability."""
WORD_BITS = 21
WORD_BASE = 131
KNOWN_WORD, FUNCTION_WORD = 1, 2
FEWEST_LETTERS = 2
SHORT_LETTERS = 300
"""A text of at most so many letters is English unless it shows another language."""
SLOT_BITS = 20
"""A slot holds the odds in its high byte. Its low byte, never 0, tells its word from others with the same slot."""


class Verdict(IntEnum):
    """What `judge` says of a text."""

    ENGLISH = 0
    OTHER = 1
    UNDETERMINED = 2
    """Nothing to go by: only digits, signs, emoji or addresses."""


class Evidence(NamedTuple):
    """What the sample of each text holds."""

    letters: NDArray[np.int64]
    """Latin letters."""
    words: NDArray[np.int64]
    other_script: NDArray[np.int64]
    """Bytes in the letters of other scripts."""
    known: NDArray[np.float64]
    """The share of the Latin letters that are in English words."""
    function_words: NDArray[np.float64]
    """The share of the words that are English function words."""
    lead: NDArray[np.float64]
    """The log probability of English less that of the likeliest other language."""
    word_odds: NDArray[np.floating]
    """The same by how often each language uses the words."""
    unseen: NDArray[np.int64]
    """How many words no language is known to use."""


def is_english(text: str) -> bool:
    """Say whether a text is mainly English."""
    return bool(judge(Texts.of([text]))[0] == Verdict.ENGLISH)


def judge(texts: Texts) -> NDArray[np.uint8]:
    """Return a `Verdict` for each text."""
    letters, words, other_script, known, function_words, lead, word_odds, unseen = weigh(texts)
    # The profiles call Irish and Latin English, and are noise on a few words. The word list covers both faults.
    likeliest = (lead > 0) & ((known >= 0.5) | ((known >= 0.3) & (function_words >= 0.12)))
    english_grammar = (lead > -40) & (known >= 0.45) & (function_words >= 0.2)
    # The more of a text's words are English, the further the profiles may lean away: up to 1.5 for each letter.
    english_words = (known >= 0.7) & (lead > 5 * (0.7 - known) * letters)
    # Names and dishes are often foreign, but the small words between them are not.
    framed = (function_words >= 0.25) & (function_words * words > 2.5)
    short = letters <= SHORT_LETTERS
    nothing_else = short & (framed | (word_odds + np.minimum(lead, 0) / 20 - unseen > -3))
    look_alikes = short & ~framed & (word_odds < -10)
    verdicts = np.full(texts.size, Verdict.OTHER, np.uint8)
    verdicts[(likeliest | english_grammar | english_words | nothing_else) & ~look_alikes] = Verdict.ENGLISH
    verdicts[letters <= other_script] = Verdict.OTHER
    verdicts[letters + other_script < FEWEST_LETTERS] = Verdict.UNDETERMINED
    return verdicts


def judge_with_langdetect(texts: Texts) -> NDArray[np.uint8]:
    """Return a `Verdict` for each text from langdetect itself, on the same sample that `judge` reads."""
    from langdetect import LangDetectException

    verdicts = np.full(texts.size, Verdict.UNDETERMINED, np.uint8)
    for number, sample in enumerate(prose_sample(texts).strings()):
        detector = _langdetect_factory().create()
        detector.append(sample.lower())  # langdetect skips words in capitals.
        try:
            verdicts[number] = Verdict.ENGLISH if detector.detect() == "en" else Verdict.OTHER
        except LangDetectException:
            continue
    return verdicts


@cache
def _langdetect_factory() -> Any:
    """Load langdetect with a seed of its own, and its profiles in an order that no file system decides."""
    from pathlib import Path

    from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory

    factory = DetectorFactory()
    factory.load_json_profile([path.read_text("utf-8") for path in sorted(Path(PROFILES_DIRECTORY).iterdir())])
    factory.set_seed(0)
    return factory


@cache
def _model() -> dict[str, NDArray[Any]]:
    return weights.load("language")


def weigh(texts: Texts) -> Evidence:
    """Read a sample of each text."""
    sample, model = prose_sample(texts), _model()
    spelled, ends = np.empty(len(sample.data), np.uint8), np.zeros(texts.size + 1, np.int64)
    other_script, letters, known, words, function_words, odds, unseen = np.zeros((7, texts.size), np.int64)
    costs = np.zeros((texts.size, LANGUAGES), np.uint32)
    _spell(sample.data, sample.offsets, model["alphabet"], spelled, ends, other_script)
    _add_costs(spelled, ends, model["contexts"], model["rows"], model["costs"], costs)
    _count_words(spelled, ends, model["words"], letters, known, words, function_words)
    add_word_odds(spelled, ends, model["odds"], odds, unseen)
    lead = (costs[:, 1:].min(axis=1).astype(np.int64) - costs[:, 0]) * COST_UNIT
    shares = known / np.maximum(letters, 1), function_words / np.maximum(words, 1)
    return Evidence(letters, words, other_script, *shares, lead, odds * COST_UNIT, unseen)


@kernel
def _spell(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    alphabet: NDArray[np.uint8],
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    other_script: NDArray[np.int64],
) -> None:
    """Write each character's number in the alphabet to `spelled`. Other scripts are counted, and become `NO_LETTER`."""
    size = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        while at < end:
            point, width = np.int64(data[at]), 1
            if point >= 0xC0:
                point &= 0x1F
                while at + width < end and data[at + width] & 0xC0 == 0x80:
                    point = point << 6 | data[at + width] & 0x3F
                    width += 1
            letter = alphabet[point & 0xFFFF if width < 4 else 0]
            if letter == OTHER_SCRIPT:
                other_script[text] += width
            spelled[size] = NO_LETTER if letter == OTHER_SCRIPT else letter
            size += 1
            at += width
        ends[text + 1] = size


@kernel
def _add_costs(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    contexts: NDArray[np.uint16],
    rows: NDArray[np.uint16],
    costs: NDArray[np.uint8],
    totals: NDArray[np.uint32],
) -> None:
    """Sum each language's cost of each text. One row of `costs` covers all the n-grams that end at one letter."""
    for text in range(len(ends) - 1):
        older = old = np.uint8(NO_LETTER)
        for at in range(ends[text], ends[text + 1]):
            letter = spelled[at]
            row = rows[contexts[older, old], letter]
            for language in range(totals.shape[1]):
                totals[text, language] += costs[row, language]
            older, old = old, letter


@helper
def word_slot(word: int) -> int:
    """Return where the table of word kinds holds a word, given its letters as a number in base `WORD_BASE`."""
    return (word * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - WORD_BITS)


@kernel
def _count_words(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    kinds: NDArray[np.uint8],
    letters: NDArray[np.int64],
    known: NDArray[np.int64],
    words: NDArray[np.int64],
    function_words: NDArray[np.int64],
) -> None:
    """Count each text's letters, those in known words, its words and its function words. `kinds` is a hash table."""
    for text in range(len(ends) - 1):
        word = length = 0
        for at in range(ends[text], ends[text + 1]):
            if spelled[at] != NO_LETTER:
                word = word * WORD_BASE + spelled[at]
                length += 1
            elif length:
                slot = word_slot(word)
                kind = kinds[slot >> 2] >> (slot & 3) * 2
                letters[text] += length
                known[text] += length * (kind & KNOWN_WORD)
                words[text] += 1
                function_words[text] += (kind & FUNCTION_WORD) != 0
                word = length = 0


@helper
def _extended(word: int, letter: int) -> int:
    return (word ^ letter) * 0x01000193 + 0x9E3779B1 & 0xFFFFFFFF


@helper
def _place(word: int) -> tuple[int, int]:
    mixed = (word ^ word >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed >> (32 - SLOT_BITS), (mixed >> 4 & 0xFF) or 1


def place_of(letters: bytes) -> tuple[int, int]:
    """Return the slot and the check of a word that is spelled in the model's alphabet."""
    word = 0
    for letter in letters:
        word = _extended.py_func(word, letter)  # type: ignore[attr-defined]
    return _place.py_func(word)  # type: ignore[attr-defined]


@kernel
def add_word_odds(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    table: NDArray[np.int16],
    odds: NDArray[np.int64],
    unseen: NDArray[np.int64],
) -> None:
    """Sum the odds of each text's words, and count those that the table lacks. A 0 in `spelled` ends a word."""
    for text in range(len(ends) - 1):
        word = length = 0
        for at in range(ends[text], ends[text + 1]):
            if spelled[at]:
                word = _extended(word, int(spelled[at]))
                length += 1
            elif length:
                slot, check = _place(word)
                if table[slot] & 0xFF != check:
                    unseen[text] += 1
                elif length > 1:  # A lone letter is an initial, or the rest of "don't".
                    odds[text] += table[slot] >> 8
                word = length = 0
