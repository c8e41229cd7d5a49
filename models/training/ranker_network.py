"""Fit the ranker's two small networks together, and turn them into the arrays that `nlp.ranking` applies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.training.ranker_examples import Examples
from nlp.ranking import focus, termhood
from nlp.ranking.words import LISTS, VECTOR_LENGTH, words

STEPS = 200
DECAY, VECTOR_DECAY, FOCUS_DECAY = 0.001, 0.03, 0.0004
OWN_WEIGHT = 1.5
"""Of our own labels, against those of a corpus."""
SHARPNESS, FOCUS_SHARPNESS = 0.9, 0.8
"""The networks' log odds are multiplied by these."""


def word_inputs(traits: NDArray[np.float16]) -> NDArray[np.float32]:
    """Return the traits and the vector of each word."""
    return np.hstack([traits, 3 / VECTOR_LENGTH * words().vectors], dtype=np.float32)


def _shape_inputs(shapes: NDArray[np.integer]) -> NDArray[np.float32]:
    """Nearly every single word is in the lists, so there they mean something else."""
    length, is_name = shapes >> termhood.LENGTH_SHIFT & 3, shapes & termhood.NAME != 0
    groups = (length == 0) & ~is_name, (length > 0) & ~is_name, is_name
    listed = [group & (shapes & bit != 0) for bit in LISTS for group in groups]
    flags = [group & (shapes & bit != 0) for bit in termhood.FLAGS[1:] for group in groups]
    return np.column_stack([*listed, *flags, is_name, *(length == each for each in range(4))]).astype(np.float32)


def _phrase_inputs(examples: Examples, of_word: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the inputs of the roles MODIFIER, HEAD and ALONE, weighted as in `termhood`, and those of the shape."""
    modifiers, last = examples.words[:, :-1], of_word[examples.words[:, -1]]
    weights = (modifiers >= 0) * (1.0 + (np.arange(modifiers.shape[1]) == 0))
    weights /= weights.sum(axis=1, keepdims=True).clip(1)
    mean = sum(weight[:, None] * of_word[rows.clip(0)] for weight, rows in zip(weights.T, modifiers.T, strict=True))
    longer = modifiers[:, :1] >= 0
    return np.hstack([mean, last * longer, last * ~longer, _shape_inputs(examples.shapes)], dtype=np.float32)


class Layers(nn.Module):
    def __init__(self, inputs: int, hidden: int, leak: int) -> None:
        super().__init__()
        self.first, self.second, self.leak = nn.Linear(inputs, hidden), nn.Linear(hidden, 1), leak

    def forward(self, inputs: Tensor) -> Tensor:
        return self.second(functional.leaky_relu(self.first(inputs), 1 / self.leak))[:, 0]

    def arrays(self) -> list[NDArray[np.float64]]:
        return [each.detach().double().numpy() for each in self.parameters()]


def _weights(examples: Examples) -> NDArray[np.float64]:
    """The first rows matter most, and the rarer label is given more weight."""
    share = examples.is_subject.mean()
    balance = np.sqrt(0.5 / np.where(examples.is_subject, share, 1 - share))
    return balance * (OWN_WEIGHT if examples.is_own else 2 / examples.cuts / (1 + np.arange(len(balance)) / 500))


def fit(groups: Sequence[Examples], of_word: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    """Return the networks' arrays. Each group has its own base rate and slope on evidence, which are thrown away."""
    torch.manual_seed(0)
    groups = sorted(groups, key=lambda group: group.features is None)
    placed = [group for group in groups if group.features is not None]
    inputs, features = (
        np.vstack([_phrase_inputs(group, of_word) for group in groups]),
        np.vstack([g.features for g in placed]),
    )
    centre, evidence = features.mean(axis=0), np.concatenate([np.log(g.evidence) - 1 for g in placed])
    numbers = torch.tensor(np.repeat(np.arange(len(groups)), [len(group.shapes) for group in groups]))
    columns = np.concatenate([g.is_subject for g in groups]), np.concatenate([_weights(g) for g in groups])
    labels, weights, slope_on = (torch.tensor(each, dtype=torch.float32) for each in (*columns, evidence))
    of_words = Layers(inputs.shape[1], termhood.HIDDEN, termhood.LEAK)
    of_use = Layers(features.shape[1], focus.HIDDEN, focus.LEAK)
    rates, slopes = (torch.zeros(len(groups), requires_grad=True) for _ in range(2))
    dimensions = words().vectors.shape[1]
    role = [DECAY] * (of_word.shape[1] - dimensions) + [VECTOR_DECAY] * dimensions
    decays = torch.tensor(3 * role + [DECAY] * (inputs.shape[1] - 3 * len(role)))
    optimiser = torch.optim.Adam([*of_words.parameters(), *of_use.parameters(), rates, slopes])
    words_in, use_in = torch.tensor(inputs), torch.tensor(features - centre)
    for step in range(STEPS):
        optimiser.param_groups[0]["lr"] = 0.03 * (1 - step / STEPS)
        rows = slice(step % 4, None, 4)
        used = of_use(use_in[rows]) + (0.7 + slopes[numbers[: len(use_in)][rows]]) * slope_on[rows]
        odds = of_words(words_in[rows]) + rates[numbers[rows]]
        odds = odds + functional.pad(used, (0, len(odds) - len(used)))
        loss = functional.binary_cross_entropy_with_logits(odds, labels[rows], weights[rows])
        loss += (decays * of_words.first.weight**2).sum() + DECAY * (of_words.second.weight**2).sum()
        loss += FOCUS_DECAY * sum((layer.weight**2).sum() for layer in (of_use.first, of_use.second))
        optimiser.zero_grad()
        (loss + 0.002 * (slopes**2).sum()).backward()
        optimiser.step()
    with torch.no_grad():
        odds, typical_use = of_words(words_in).numpy(), of_use(use_in).mean().item()
    is_name = np.concatenate([group.shapes for group in groups]) & termhood.NAME != 0
    # A typical phrase gets odds of a half, and two true names in three get the most that a name can.
    anchors = np.array([odds[~is_name].mean(), np.quantile(odds[is_name & columns[0]], 1 / 3)])
    biases = [np.log(0.5), termhood.MOST_FOR_A_NAME] + SHARPNESS * (of_words.second.bias.item() - anchors)
    arrays = _termhood_arrays(of_words, of_word) | {"termhood_biases": biases}
    return arrays | _focus_arrays(of_use, centre, typical_use)


def _termhood_arrays(layers: Layers, of_word: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    """Multiply out the first layer for every word and every shape."""
    first, biases, second, _ = layers.arrays()
    *roles, of_shape = np.split(first, of_word.shape[1] * np.arange(1, 4), axis=1)
    word_units = np.stack([of_word @ role.T.astype(np.float32) for role in roles], axis=1)
    shape_units = _shape_inputs(np.arange(termhood.SHAPES)) @ of_shape.T + biases
    step = np.abs(word_units).max() / 127
    return {
        "word_units": np.round(word_units / step).astype(np.int8),
        "shape_units": np.round(shape_units / step).astype(np.int16),
        "termhood_weights": second[0] * step * SHARPNESS,
    }


def _focus_arrays(layers: Layers, centre: NDArray[np.float32], typical: float) -> dict[str, Any]:
    """A typical example gets a focus of a half."""
    first, biases, second, bias = layers.arrays()
    return {
        "focus_layer": np.ascontiguousarray(np.vstack([first.T, biases - first @ centre]), np.float32),
        "focus_weights": np.append(second * FOCUS_SHARPNESS, (bias - typical) * FOCUS_SHARPNESS + np.log(0.5)),
    }
