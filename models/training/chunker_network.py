"""The chunker's model as PyTorch trains it, and its conversion to the integers that `nlp.tagging.networks` runs."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nlp.chunking import bounds
from nlp.names import uses
from nlp.tagging import word_classes
from nlp.tagging.networks import AFFIXES, BLOCK, LOGIT, SHAPE_TRAITS, SHIFT, UNITS_AT_ONCE, VALUES, WIDTH

STEP, UNIT_STEP = 24.0, 20.0
"""The integers that stand for 1 in a word's vector, and in a hidden unit."""
LIMITS = {"words": 2.75, "endings": 1.0, "starts": 0.5, "shapes": 1.0}
"""How large each part of a word's vector may be, so that their sum fits in a byte."""
OWN_VECTORS = 3000
"""The commonest words learn a vector of their own, beside that from their prior."""
SIZES = {
    "classes": (word_classes.WORDS, word_classes.FEATURES, 96, 4),
    "bounds": (bounds.WORDS, bounds.FEATURES, 32, 4),
    "types": (uses.WORDS, uses.FEATURES, 32, 5),
}
"""Each network's words, features, hidden units and scores."""


class Head(nn.Module):
    def __init__(self, words: int, features: int, units: int, scores: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(words * WIDTH, units), nn.Linear(units, scores)
        self.features = nn.Parameter(0.02 * torch.randn(features * VALUES, units))

    def forward(self, word_vectors: Tensor, features: Tensor) -> Tensor:
        rows = features + VALUES * torch.arange(features.shape[1])
        shown = (torch.rand(rows.shape) > 0.05 * self.training).float()
        total = nn.functional.embedding_bag(rows, self.features, mode="sum", per_sample_weights=shown)
        with torch.autocast("cpu", torch.bfloat16):
            from_words = self.hidden(word_vectors.flatten(1))
        return self.output((total + from_words).clamp(0, 127 / UNIT_STEP))

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights, output = self.hidden.weight * UNIT_STEP / STEP, self.output.weight * LOGIT / UNIT_STEP
        spare = -len(output) % 4
        output, bias = nn.functional.pad(output, (0, 0, 0, spare)), nn.functional.pad(self.output.bias, (0, spare))
        scales, output_scales = (each.abs().amax(1).clamp(min=1e-6) / 127 for each in (weights, output))
        return {
            "word_weights": _in_blocks(weights / scales[:, None], BLOCK),
            "word_scales": _whole(scales * (1 << SHIFT), np.int32),
            "feature_weights": _whole((self.features * UNIT_STEP).clamp(-127, 127), np.int8),
            "bias": _whole(self.hidden.bias * UNIT_STEP + weights.shape[1] / BLOCK / 2, np.int16),
            "output": _in_blocks(output / output_scales[:, None], UNITS_AT_ONCE),
            "output_scales": _whole(torch.stack([output_scales, bias * LOGIT]) * (1 << SHIFT), np.int64),
        }


class Network(nn.Module):
    """`prior` has a row for each known word, after a row for all others. It is folded into the shipped table."""

    def __init__(self, prior: Tensor) -> None:
        super().__init__()
        self.prior = prior
        self.from_prior = nn.Sequential(nn.Linear(prior.shape[1], 128), nn.ReLU(), nn.Linear(128, WIDTH))
        self.own, self.endings, self.starts, self.shapes = (
            nn.Parameter(torch.zeros(rows, WIDTH)) for rows in (OWN_VECTORS, AFFIXES, AFFIXES, 1 << len(SHAPE_TRAITS))
        )
        self.heads = nn.ModuleDict({name: Head(*sizes) for name, sizes in SIZES.items()})

    def part(self, name: str, rows: Tensor) -> Tensor:
        """Return some rows of one of the tables that a word's vector is the sum of."""
        if name == "words":
            prior = self.prior[rows]
            if self.training:  # One mask for all the words costs far less than one for each.
                prior *= nn.functional.dropout(torch.ones_like(prior[0]), 0.1)
            with torch.autocast("cpu", torch.bfloat16):
                found = self.from_prior(prior)
            found = found.float() + nn.functional.embedding(rows * (rows < OWN_VECTORS), self.own)
        else:
            found = nn.functional.embedding(rows, getattr(self, name))
        return LIMITS[name] * torch.tanh(found / LIMITS[name])

    def vectors(self, rows: Tensor) -> Tensor:
        """Return the vectors of words, given their rows in the four tables."""
        return sum(self.part(name, own) for name, own in zip(LIMITS, rows.T, strict=True))

    @torch.no_grad()
    def arrays(self) -> dict[str, NDArray[Any]]:
        self.eval()
        found = {}
        for name in LIMITS:
            rows = torch.arange(len(self.prior if name == "words" else getattr(self, name)))
            found[name] = _whole(torch.cat([self.part(name, some) for some in rows.split(10_000)]) * STEP, np.int8)
        for name, head in self.heads.items():
            found |= {f"{name}_{field}": array for field, array in head.arrays().items()}
        return found


def _in_blocks(weights: Tensor, size: int) -> NDArray[np.int8]:
    return _whole(torch.stack(weights.split(size, dim=1)), np.int8)


def _whole(numbers: Tensor, kind: type) -> NDArray[Any]:
    return numbers.round().numpy().astype(kind)
