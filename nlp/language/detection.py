"""Decide which texts are English, from langdetect's profiles and from their words. See `models/language.md`."""

from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel, signed, vectors
from nlp.arrays.texts import Texts
from nlp.language.prose_sample import prose_sample

NO_LETTER, OTHER_SCRIPT = 0, 1
"""Numbers in the model's alphabet. All higher ones are Latin letters."""
LANGUAGES = 32
"""Columns in the table of costs. English is the first."""
COST_UNIT = 1 / 8
"""What one step of cost is worth, in log probability."""
WORD_BITS = 21
"""The size of the hash table of word kinds."""
WORD_BASE = 131
KNOWN_WORD, FUNCTION_WORD = 1, 2
FEWEST_LETTERS = 2
SHORT_LETTERS = 300
"""A text of at most so many letters is English unless it shows another language."""
SLOT_BITS = 20
"""The size of the hash table of word odds. A slot has the odds in its high byte, and a check of the word in its low."""
LETTERS_AT_ONCE = 256
"""The costs of so many letters add up within 16 bits."""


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
    spelled: NDArray[np.uint8]
    """The samples, as numbers in the model's alphabet. Text number `i` has `spelled[ends[i] : ends[i + 1]]`."""
    ends: NDArray[np.int64]


def is_english(text: str) -> bool:
    """Say whether a text is mainly English."""
    return bool(judge(Texts.of([text]))[0] == Verdict.ENGLISH)


def judge(texts: Texts) -> NDArray[np.uint8]:
    """Return a `Verdict` for each text."""
    letters, words, other_script, known, function_words, spelled, ends = weigh(texts)
    # Names and dishes are often foreign, but the small words between them are not.
    framed = (function_words >= 0.25) & (function_words * words > 2.5)
    short = letters <= SHORT_LETTERS
    # The costly evidence is worked out only where it can change the verdict, and is 0 elsewhere.
    undecided = ~(short & framed) & (letters > other_script)
    lead = _leads(spelled, ends, undecided)
    word_odds, unseen = _word_odds(spelled, ends, undecided & short)
    # The profiles call Irish and Latin English, and are noise on a few words. The word list covers both faults.
    likeliest = (lead > 0) & ((known >= 0.5) | ((known >= 0.3) & (function_words >= 0.12)))
    english_grammar = (lead > -40) & (known >= 0.45) & (function_words >= 0.2)
    # The more of a text's words are English, the further the profiles may lean away: up to 1.5 for each letter.
    english_words = (known >= 0.7) & (lead > 5 * (0.7 - known) * letters)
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
    """Spell a sample of each text in the model's alphabet, and count its letters and words."""
    sample, model = prose_sample(texts), _model()
    spelled, ends = np.empty(len(sample.data), np.uint8), np.zeros(texts.size + 1, np.int64)
    found = np.empty(np.diff(sample.offsets).max(initial=0), np.int64)
    other_script, letters, known, words, function_words = counts = np.empty((5, texts.size), np.int64)
    _spell(sample.data, sample.offsets, model["alphabet"], model["words"], found, spelled, ends, counts)
    shares = known / np.maximum(letters, 1), function_words / np.maximum(words, 1)
    return Evidence(letters, words, other_script, *shares, spelled[: ends[-1]], ends)


def _leads(spelled: NDArray[np.uint8], ends: NDArray[np.int64], asked: NDArray[np.bool_]) -> NDArray[np.floating]:
    """Return the log probability of English less that of the likeliest other language, by the n-gram profiles."""
    model, leads = _model(), np.zeros(len(asked), np.int64)
    room = np.empty(LETTERS_AT_ONCE, np.uint16), np.empty(LANGUAGES, np.uint32)
    _compare_costs(spelled, ends, np.flatnonzero(asked), model["contexts"], model["rows"], model["costs"], *room, leads)
    return leads * COST_UNIT


def _word_odds(
    spelled: NDArray[np.uint8], ends: NDArray[np.int64], asked: NDArray[np.bool_]
) -> tuple[NDArray[np.floating], NDArray[np.int64]]:
    """Return the log odds of English by how often each language uses the words, and how many words none uses."""
    odds, unseen = np.zeros((2, len(asked)), np.int64)
    _add_word_odds(spelled, ends, np.flatnonzero(asked), _model()["odds"], odds, unseen)
    return odds * COST_UNIT, unseen


@helper
def word_slot(word: int) -> int:
    """Return where the table of word kinds holds a word, given its letters as a number in base `WORD_BASE`."""
    return (word * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - WORD_BITS)


@kernel
def _spell(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    alphabet: NDArray[np.uint8],
    kinds: NDArray[np.uint8],
    found: NDArray[np.int64],
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> None:
    """Write each character's number in the alphabet to `spelled`. Letters of other scripts become `NO_LETTER`.

    The rows of `counts` get each text's bytes of other scripts, letters, letters in known words, words and function
    words. `found` is room for one text's words, each as its number above 16 bits that hold its length.
    """
    size = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        word = length = words = other_script = 0
        while at < end:
            letter = alphabet[data[np.uint64(at)]]
            if data[np.uint64(at)] >= 0xC0:
                letter, width = _wide_letter(data, at, end, alphabet)
                if letter == OTHER_SCRIPT:
                    letter, other_script = np.uint8(NO_LETTER), other_script + width
                at += width - 1
            spelled[np.uint64(size)] = letter
            # A word's end takes no branch, since the processor would guess wrongly at most of them.
            found[np.uint64(words)] = word << 16 | length
            words += (letter == NO_LETTER) & (length > 0)
            in_word = -signed(letter != NO_LETTER)
            word, length = word * WORD_BASE + letter & in_word, length + 1 & in_word
            size += 1
            at += 1
        letters = known = function_words = 0
        for number in range(words):
            slot, word_length = word_slot(found[number] >> 16), found[number] & 0xFFFF
            kind = kinds[np.uint64(slot >> 2)] >> (slot & 3) * 2
            letters += word_length
            known += word_length * (kind & KNOWN_WORD)
            function_words += (kind & FUNCTION_WORD) != 0
        counts[0, text], counts[1, text], counts[2, text] = other_script, letters, known
        counts[3, text], counts[4, text] = words, function_words
        ends[text + 1] = size


@helper
def _wide_letter(data: NDArray[np.uint8], at: int, end: int, alphabet: NDArray[np.uint8]) -> tuple[np.uint8, int]:
    """Return the number in the alphabet of a character outside ASCII, and its size in bytes."""
    point, width = signed(data[at]) & 0x1F, 1
    while at + width < end and data[at + width] & 0xC0 == 0x80:
        point = point << 6 | data[at + width] & 0x3F
        width += 1
    return alphabet[point & 0xFFFF if width < 4 else 0], width


@kernel
def _compare_costs(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    asked: NDArray[np.int64],
    contexts: NDArray[np.uint16],
    rows: NDArray[np.uint16],
    costs: NDArray[np.uint8],
    found: NDArray[np.uint16],
    totals: NDArray[np.uint32],
    leads: NDArray[np.int64],
) -> None:
    """Find how much less each asked text costs in English than in the next language.

    One row of `costs` covers all the n-grams that end at one letter. `found` is room for the rows of some letters,
    and `totals` for each language's cost of one text.
    """
    for text in asked:
        older = old = np.uint8(NO_LETTER)
        for language in range(LANGUAGES):
            totals[language] = 0
        for start in range(ends[text], ends[text + 1], LETTERS_AT_ONCE):
            count = min(ends[text + 1] - start, LETTERS_AT_ONCE)
            for place in range(count):
                letter = spelled[np.uint64(start + place)]
                found[place] = rows[contexts[older, old], letter]
                older, old = old, letter
            vectors.add_rows(costs, found, count, totals, LANGUAGES)
        least = totals[1]
        for language in range(2, LANGUAGES):
            least = min(least, totals[language])
        leads[text] = signed(least) - signed(totals[0])


@helper
def extend_hash(word: int, letter: int) -> int:
    """Return the hash of a word with one more letter. That of no letters is 0."""
    return (word ^ letter) * 0x01000193 + 0x9E3779B1 & 0xFFFFFFFF


@helper
def odds_slot(word: int) -> tuple[int, int]:
    """Return where the table of odds holds the word with this hash, and the word's check, which is never 0."""
    mixed = (word ^ word >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed >> (32 - SLOT_BITS), (mixed >> 4 & 0xFF) or 1


@kernel
def _add_word_odds(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    asked: NDArray[np.int64],
    table: NDArray[np.int16],
    odds: NDArray[np.int64],
    unseen: NDArray[np.int64],
) -> None:
    """Sum the odds of each asked text's words, and count those that the table lacks."""
    for text in asked:
        word = length = 0
        for at in range(ends[text], ends[text + 1]):
            if spelled[at] != NO_LETTER:
                word = extend_hash(word, signed(spelled[at]))
                length += 1
            elif length:
                slot, check = odds_slot(word)
                if table[slot] & 0xFF != check:
                    unseen[text] += 1
                elif length > 1:  # A lone letter is an initial, or the rest of "don't".
                    odds[text] += table[slot] >> 8
                word = length = 0
