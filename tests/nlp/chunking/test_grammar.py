import random
import re

import nltk
import numpy as np
import pytest

from nlp.chunking.grammar import GrammarError, compile_grammar
from nlp.chunking.phrases import chunk
from nlp.tagging import penn

TAGS = ["NN", "NNS", "NNP", "JJ", "JJR", "DT", "IN", "VBG", "PRP$", ","]


def spans(pattern, tags, barriers=()):
    numbers = np.array([penn.NUMBERS[tag] for tag in tags], np.uint8)
    walls = np.isin(np.arange(len(tags)), barriers).astype(np.uint8)
    return [tuple(span) for span in chunk(numbers, walls, compile_grammar(pattern)).tolist()]


def nltk_spans(pattern, tags):
    tree = nltk.RegexpParser(f"NP: {{{pattern}}}").parse(list(enumerate(tags)))
    return [(node[0][0], node[-1][0] + 1) for node in tree if isinstance(node, nltk.Tree)]


@pytest.mark.parametrize(
    "pattern",
    [
        "<JJ.*|NN.*>*<NN.*>",
        "<NNP>+",
        r"<DT|PRP\$>? <JJ>* <NN>",
        "(<JJ>*<NN.*>+<IN>)?<JJ>*<NN.*>+",
        "<NN.?>{2,3}",
        "<JJ.*>{,2}<NN>{2,}",
        "<VBG><.*>",
        "(<JJ><,>)*<JJ><NNS?>",
    ],
)
def test_chunks_are_those_of_nltk(pattern):
    generator = random.Random(0)
    for _ in range(200):
        tags = generator.choices(TAGS, k=generator.randint(1, 14))
        assert spans(pattern, tags) == nltk_spans(pattern, tags), tags


def random_pattern(generator, depth=0):
    parts = []
    for _ in range(generator.randint(1, 2)):
        atom = generator.choice(["<NN>", "<JJ>", "<DT>"])
        if depth < 2 and generator.random() < 0.3:
            atom = f"({random_pattern(generator, depth + 1)}|{random_pattern(generator, depth + 1)})"
        parts.append(atom + generator.choice(["", "", "*", "+", "?", "{2}", "{1,2}"]))
    return "".join(parts)


def test_any_pattern_gives_its_longest_matches_from_the_left():
    generator = random.Random(1)
    for _ in range(150):
        pattern, tags = random_pattern(generator), generator.choices(["NN", "JJ", "DT"], k=7)
        expression, letters = re.compile(re.sub(r"<(.).>", r"\1", pattern)), "".join(tag[0] for tag in tags)
        expected, start = [], 0
        while start < len(tags):
            end = max((end for end in range(start + 1, 8) if expression.fullmatch(letters, start, end)), default=0)
            expected += [(start, end)] * bool(end)
            start = end or start + 1
        assert spans(pattern, tags) == expected, (pattern, tags)


def test_no_chunk_crosses_a_barrier():
    assert spans("<NN>+", ["NN"] * 4, barriers=[2]) == [(0, 2), (2, 4)]


@pytest.mark.parametrize("pattern", ["NP: {<NNP>+}", "{<NNP>+}", " <NNP> + "])
def test_a_rule_may_be_written_as_nltk_takes_it(pattern):
    assert spans(pattern, ["DT", "NNP", "NNP"]) == [(1, 3)]


@pytest.mark.parametrize(
    ("pattern", "column", "cause"),
    [
        ("<JJ>*<NN", 5, "no > to close"),
        ("<JJ><NOUN>", 4, "matches no Penn Treebank tag"),
        ("(<JJ><NN>", 9, "closing bracket is missing"),
        ("<NN>)", 4, "closes nothing"),
        ("NNP+", 0, "angle brackets"),
        ("+<NN>", 0, "angle brackets"),
        ("<NN[>", 0, "no regular expression"),
        ("<NN>{3,1}", 4, "allows no match"),
        ("<NN>{9999}", 0, "may hold 200 tags"),
    ],
)
def test_a_bad_pattern_gets_a_pointer_to_its_fault(pattern, column, cause):
    with pytest.raises(GrammarError, match=re.escape(cause)) as raised:
        compile_grammar(pattern)
    assert f"\n  {pattern}\n  {' ' * column}^\n" in str(raised.value)
