"""Tell a page's main text from its menus, notices and footers, line by line. See `models/boilerplate.md`."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import kernel
from nlp.arrays.lines import Lines, join, split
from nlp.arrays.texts import Texts
from nlp.boilerplate.line_features import FEATURES, describe, read_words, score_words

LINES_AT_ONCE = 4096
"""A longer page is judged in parts of this size."""
PORTION_LINES = 8192
"""Enough lines to spread the cost of NumPy's calls, and few enough for their features to stay in the cache."""
TILE = 128
"""How many lines go through the network together. Their features fit in the processor's fastest cache."""


class Model(NamedTuple):
    """Word weights that give a line its cues, and a network with one hidden layer that gives the verdict."""

    word_weights: NDArray[np.int8]
    hidden_weights: NDArray[np.float32]
    """One row per hidden unit. The number of features is a multiple of four."""
    hidden_biases: NDArray[np.float32]
    output_weights: NDArray[np.float32]
    threshold: NDArray[np.float32]


@cache
def shipped_model() -> Model:
    """Load the model once a process."""
    return Model(**weights.load("boilerplate"))


def strip_boilerplate(text: str) -> str:
    """Return the lines of one page that belong to its main text."""
    lines = split(Texts.of([text]))
    return join(lines, is_main_text(lines)).strings()[0]


def is_main_text(lines: Lines, model: Model | None = None) -> NDArray[np.bool_]:
    """Judge each line, by its own page alone."""
    model = model or shipped_model()
    verdicts = [np.empty(0, np.bool_)]
    for portion in portions(lines):
        words = read_words(portion)
        features = describe(portion, words, score_words(words, model.word_weights))
        tile, scores = np.zeros((FEATURES + 1) * TILE, np.float32), np.zeros(portion.size, np.float32)
        _run_network(features, model.hidden_weights, model.hidden_biases, model.output_weights, tile, scores)
        verdicts.append(scores > model.threshold)
    return np.concatenate(verdicts)


def portions(lines: Lines) -> Iterator[Lines]:
    """Yield the lines in order, some thousands at a time, cut only between pages or the parts of a long page."""
    long_pages = np.flatnonzero(np.diff(lines.firsts) > LINES_AT_ONCE)
    parts = [np.arange(lines.firsts[page], lines.firsts[page + 1], LINES_AT_ONCE) for page in long_pages]
    firsts = np.sort(np.concatenate([lines.firsts, *parts]))
    cuts = np.searchsorted(firsts, [*range(0, lines.size, PORTION_LINES), lines.size])
    for begin, end in pairwise(cuts):
        span = slice(firsts[begin], firsts[end])
        if begin < end:
            own_firsts = firsts[begin : end + 1] - span.start
            yield Lines(lines.data, lines.starts[span], lines.ends[span], lines.hashes[span], own_firsts)


@kernel
def _run_network(
    features: NDArray[np.float32],
    hidden_weights: NDArray[np.float32],
    hidden_biases: NDArray[np.float32],
    output_weights: NDArray[np.float32],
    tile: NDArray[np.float32],
    scores: NDArray[np.float32],
) -> None:
    """Add each hidden unit's vote to `scores`. `tile` is room for the features of some lines, and one unit's values.

    A matrix product would be shorter, but BLAS rounds a line's sum differently according to the lines around it.
    """
    unit = tile[FEATURES * TILE :]
    for start in range(0, len(scores), TILE):
        size = min(len(scores) - start, TILE)
        for row in range(FEATURES):
            for line in range(size):
                tile[np.uint64(row * TILE + line)] = features[row, np.uint64(start + line)]
        for hidden in range(len(hidden_biases)):
            bias, vote = hidden_biases[hidden], output_weights[hidden]
            for row in range(0, FEATURES, 4):
                first, second = hidden_weights[hidden, row], hidden_weights[hidden, row + 1]
                third, fourth = hidden_weights[hidden, row + 2], hidden_weights[hidden, row + 3]
                four = tile[row * TILE :]
                for line in range(TILE):
                    unit[line] += (first * four[line] + second * four[TILE + line]) + (
                        third * four[2 * TILE + line] + fourth * four[3 * TILE + line]
                    )
            for line in range(size):
                value = unit[line] + bias
                scores[np.uint64(start + line)] += vote * (value if value > 0 else np.float32(0))
                unit[line] = 0
