"""Train `models/boilerplate.npz`: `python -m models.training.boilerplate DATA`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from models.training.labelled_pages import Page, made_up_pages, real_pages, words
from nlp.arrays.compiled import kernel
from nlp.arrays.lines import Lines, split
from nlp.arrays.texts import Texts
from nlp.boilerplate.line_features import BUCKET_BITS, WEIGHT_UNIT, Cue, describe, read_words, score_words
from nlp.boilerplate.line_model import Model, portions

WORD_EPOCHS, WORD_RATE = 3, 0.3
HIDDEN_UNITS, STEPS, DECAY = 16, 3000, 0.03
REAL_IN_BATCH, MADE_UP_IN_BATCH = 16, 64
REAL_WEIGHT, BOILERPLATE_WEIGHT, MADE_UP_WEIGHT, SENTENCE_WEIGHT = 0.1, 2, 0.25, 3
"""In the logistic loss. F1 alone would not mind a short notice, which does end up in the tables."""


def as_lines(pages: list[Page]) -> Lines:
    return split(Texts.of("\n".join(page.lines) for page in pages))


def cue_targets(page: Page) -> NDArray[np.float32]:
    """Return each line's answer for each cue, then the weight of each answer."""
    main, boilerplate = np.array(page.main, bool), np.array(page.boilerplate, bool)
    answers = [main, boilerplate, np.cumsum(main) == 0, np.cumsum(main[::-1])[::-1] == 0]
    real = page.main_text is not None
    share = np.full(len(main), min(1, (200 if real else 20) / max(len(main), 1)))
    weights = [
        share * (1 if real else 0.3),
        share * (main | boilerplate) * (1 if real else 3),
        share * real,
        share * real,
    ]
    return np.array([answers, weights], np.float32).transpose(2, 0, 1)


@kernel
def _descend(
    buckets: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    order: NDArray[np.int64],
    targets: NDArray[np.float32],
    weights: NDArray[np.float64],
    squares: NDArray[np.float64],
    rate: float,
) -> None:
    """Run AdaGrad on the logistic loss of each cue, over the lines in `order`."""
    for line in order:
        own = buckets[offsets[line] : offsets[line + 1]]
        scale = len(own) ** -0.5
        for cue in range(weights.shape[1]):
            odds = 0.0
            for bucket in own:
                odds += weights[bucket, cue] * scale
            slope = (1 / (1 + np.exp(-odds)) - targets[line, 0, cue]) * targets[line, 1, cue] * scale
            for bucket in own:
                squares[bucket, cue] += slope * slope
                weights[bucket, cue] -= rate * slope / np.sqrt(squares[bucket, cue])


def fit_words(pages: list[Page]) -> NDArray[np.int8]:
    """Return the word weights."""
    found = read_words(as_lines(pages))
    targets = np.concatenate([cue_targets(page) for page in pages])
    weights, squares = np.zeros((1 << BUCKET_BITS, len(Cue))), np.full((1 << BUCKET_BITS, len(Cue)), 0.05)
    for epoch in range(WORD_EPOCHS):
        order = np.random.default_rng(epoch).permutation(len(targets))
        _descend(found.buckets, found.offsets, order, targets, weights, squares, WORD_RATE)
    return np.round(weights / WEIGHT_UNIT).clip(-127, 127).astype(np.int8)


def features(pages: list[Page], word_weights: NDArray[np.int8]) -> NDArray[np.float32]:
    """Return one row of the network's inputs for each line."""
    found = [(portion, read_words(portion)) for portion in portions(as_lines(pages))]
    return np.vstack([describe(portion, own, score_words(own, word_weights)).T for portion, own in found])


def line_targets(page: Page) -> NDArray[np.float32]:
    """Return for each line whether it is main text, its number of words, and its weight in the logistic loss."""
    sizes = np.array([len(words(line)) for line in page.lines], float)
    shares = np.sqrt(sizes + 8) / np.sqrt(sizes + 8).sum()
    if page.main_text is None:
        weights = shares * MADE_UP_WEIGHT * np.where(np.array(page.main, bool) & (sizes > 3), SENTENCE_WEIGHT, 1)
    else:
        weights = shares * REAL_WEIGHT * np.where(page.boilerplate, BOILERPLATE_WEIGHT, 1)
    return np.array([page.main, sizes, weights], np.float32).T


def loss(odds: torch.Tensor, targets: torch.Tensor, owners: torch.Tensor) -> torch.Tensor:
    """Return the logistic loss of a batch's lines, less the expected word F1 of its real pages, which come first."""
    main, sizes, weights = targets.T
    kept = odds.sigmoid() * sizes
    sums = torch.zeros(REAL_IN_BATCH + MADE_UP_IN_BATCH, 2)
    right, total = sums.index_add(0, owners, torch.stack([kept * main, kept + main * sizes], 1))[:REAL_IN_BATCH].T
    logistic = torch.nn.functional.binary_cross_entropy_with_logits(odds, main, weights, reduction="sum")
    return logistic - (2 * right / (total + 1)).sum()


def fit_network(inputs: NDArray[np.float32], pages: list[Page]) -> list[NDArray[np.float32]]:
    """Return the fields of `Model` that follow the word weights."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    mean, spread = inputs.mean(0, dtype=float).astype(np.float32), inputs.std(0, dtype=float).astype(np.float32)
    scaled = np.split((inputs - mean) / spread, np.cumsum([len(page.lines) for page in pages]))
    targets = [line_targets(page) for page in pages]
    is_real = np.array([page.main_text is not None for page in pages])
    real, made_up = np.flatnonzero(is_real), np.flatnonzero(~is_real)
    hidden, output = torch.nn.Linear(inputs.shape[1], HIDDEN_UNITS), torch.nn.Linear(HIDDEN_UNITS, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
    for _ in range(STEPS):
        batch = [*random.choice(real, REAL_IN_BATCH), *random.choice(made_up, MADE_UP_IN_BATCH)]
        rows, answers = (torch.from_numpy(np.vstack([table[page] for page in batch])) for table in (scaled, targets))
        owners = torch.from_numpy(np.repeat(np.arange(len(batch)), [len(targets[page]) for page in batch]))
        optimizer.zero_grad()
        loss(output(hidden(rows).relu())[:, 0], answers, owners).backward()
        optimizer.step()
        schedule.step()
    matrix, biases, votes, bias = (tensor.detach().numpy() for tensor in (*hidden.parameters(), *output.parameters()))
    return [matrix / spread, biases - (matrix / spread) @ mean, votes[0], -bias]


def train(pages: list[Page]) -> Model:
    """Fit both stages. The network sees each page through word weights that never saw its site, as at run time."""
    pages = sorted(pages, key=lambda page: page.fold)
    inputs = [
        features([page for page in pages if page.fold == fold], fit_words([p for p in pages if p.fold != fold]))
        for fold in sorted({page.fold for page in pages})
    ]
    return Model(fit_words(pages), *fit_network(np.vstack(inputs), pages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data
    real = real_pages(data)
    model = train(real + made_up_pages(data, real))
    np.savez(Path(__file__).parents[1] / "boilerplate.npz", allow_pickle=False, **model._asdict())


if __name__ == "__main__":
    main()
