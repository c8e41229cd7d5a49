import random
import re
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.training.corpora import records
from nlp.arrays.lines import join, split
from nlp.arrays.texts import Texts
from nlp.boilerplate.line_features import describe, read_words, score_words
from nlp.boilerplate.line_model import LINES_AT_ONCE, is_main_text, shipped_model, strip_boilerplate

PROSE = [
    "The harbour crane lifted a steel beam.",
    "Last year, Microsoft bought Wind River for $884 million.",
    "Battery life is great.",
    "Our customer service team replaced the broken screen.",
    "The privacy screen blocks the afternoon sun.",
    "Take the cookies out of the oven when they smell of caramel.",
]
MENUS = ["Home | About | Contact", "Home\nAbout us\nProducts\nContact", "Skip to content\nMenu\nSearch"]
CHROME = [
    "May 3, 2016by Sam Sample4 min readReply",
    "Posted on June 2, 2021 by admin",
    "Copyright 2024 Example Ltd. All rights reserved.",
    "This website uses cookies to enhance your browsing experience and analyse our traffic.",
    "By continuing to use this website, you consent to cookies.",
    "Share this post",
    "Subscribe to get our latest posts by email.",
    "Leave a Reply\nYour email address will not be published. Required fields are marked *",
]


def strip_all(pages):
    lines = split(Texts.of(pages))
    return join(lines, is_main_text(lines)).strings()


@pytest.mark.parametrize("text", [*PROSE, "\n".join(PROSE[:3]), " ".join(PROSE), "\n".join(PROSE[:1] * 500)], ids=len)
def test_plain_prose_is_kept_whole(text):
    assert strip_boilerplate(text) == text


@pytest.mark.parametrize("chrome", CHROME)
def test_one_sentence_is_found_among_boilerplate(chrome):
    for sentence in PROSE:
        assert strip_boilerplate(f"{chrome}\n{sentence}") == sentence
        for menu in MENUS:
            assert strip_boilerplate(f"{menu}\n{sentence}\n{chrome}") == sentence


def test_a_page_of_nothing_but_boilerplate_comes_back_empty():
    assert strip_boilerplate("\n".join(MENUS + CHROME)) == ""


def test_a_wrapped_document_keeps_its_headings_and_loses_its_blank_lines():
    paragraph = textwrap.fill(" ".join(PROSE), 60)
    document = f"Harbour works\n\n{paragraph}\n\n2. The second stage\n\n{textwrap.fill(' '.join(PROSE[::-1]), 60)}"
    assert strip_boilerplate(document) == document.replace("\n\n", "\n")


def test_texts_of_no_lines_one_huge_line_and_very_many_lines_are_judged():
    line = " ".join(PROSE * 18_000)
    assert strip_all(["", " \n\n", line]) == ["", "", line]
    assert strip_all([]) == []
    assert strip_boilerplate(f"{PROSE[0]}\n" * (2 * LINES_AT_ONCE + 1)).count(PROSE[0]) == 2 * LINES_AT_ONCE + 1


def test_the_network_reads_every_feature_and_no_further():
    lines, model = split(Texts.of(PROSE)), shipped_model()
    words = read_words(lines)
    count = len(describe(lines, words, score_words(words, model.word_weights)))
    assert count == model.hidden_weights.shape[1]
    assert count % 4 == 0


def test_the_counts_and_cues_of_a_line_are_those_of_plain_sums():
    generator, word_weights = random.Random(0), shipped_model().word_weights
    texts = ["x" + "".join(generator.choices("abZ7 .|é", k=size)).rstrip() for size in range(260)]
    words = read_words(split(Texts.of(texts)))
    cues = score_words(words, word_weights)
    patterns = [rb"[Z7]", rb"[abx]", rb"7", rb" ", rb"\.", rb"\|", rb"[abx][Z7]"]
    for line, start in enumerate(text.encode()[:200] for text in texts):
        assert words.counts[line, :7].tolist() == [len(re.findall(pattern, start)) for pattern in patterns]
        buckets = words.buckets[words.offsets[line] : words.offsets[line + 1]]
        assert len(buckets) == 2 * len(re.findall(rb"[^ .|]+", start)) + 2
        assert np.allclose(cues[:, line], word_weights[buckets].sum(0) / 16 / len(buckets) ** 0.5)


LINES = st.lists(st.text(max_size=30) | st.sampled_from(PROSE + MENUS + CHROME), max_size=8)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.tuples(LINES, st.sampled_from([1, 1, 3, 900])), max_size=5))
def test_a_page_gets_the_same_result_alone_as_in_a_batch(parts):
    pages = ["\n".join(lines * repeats) for lines, repeats in parts]
    assert strip_all(pages) == [strip_boilerplate(page) for page in pages]


def test_real_reports_keep_97_in_100_words(outside):
    texts = [record["text"] for record in records(*outside("terms/*.jsonl.gz"))]
    kept, total = (len(" ".join(pages).split()) for pages in (strip_all(texts), texts))
    assert kept >= 0.97 * total
