from collections import Counter

import pytest

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import find, load_engine

pytestmark = [pytest.mark.usefixtures("borrowed_models"), pytest.mark.parametrize("engine", ["spacy", "nltk"])]


def spellings(text, engine, grammar=None):
    found = find(Texts.of(["", text]), load_engine(engine), grammar, Counter())
    data = text.encode()
    assert all(data[start:end] for piece in found for start, end in zip(piece.start, piece.end, strict=True))
    return [spelling for piece in found for spelling in piece.spelling.strings()]


def test_names(engine):
    text = "Last year, Microsoft bought Wind River for $884 million."
    assert spellings(text, engine, "<NNP>+") == ["Microsoft", "Wind River"]


def test_curly_quotes_give_the_phrases_of_straight_ones(engine):
    straight = spellings('The baker\'s "stone oven" is hot.', engine)
    assert straight[0] == "baker"
    assert spellings("The baker’s “stone oven” is hot.", engine) == straight


def test_a_hyphenated_word_is_one_token_and_no_phrase_crosses_a_line(engine):
    text = "It is a text-based game\nThe café owner sold it to the U.S. government."
    assert spellings(text, engine) == ["text-based game", "café owner", "U.S. government"]


def test_long_lines_and_runs_of_punctuation_are_cut(engine):
    text = "The harbour crane lifted a steel beam. " * 300 + "!" * 50_000
    assert Counter(spellings(text, engine)) == {"harbour crane": 300, "steel beam": 300}
