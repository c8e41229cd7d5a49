"""The tagger's network as PyTorch trains it, and its conversion to the integers that `nlp.tagging.tagger` runs."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from nlp.tagging import penn, tagger
from nlp.tagging.tagger import HIDDEN, REACH, SHIFT, WIDTH, WINDOW

VECTOR_STEP, LOGIT_STEP = 40.0, 256.0
"""The integers that stand for 1 in a word's vector and in a tag's score."""
VECTOR_LIMIT = 127 / VECTOR_STEP
HIDDEN_STEP = 12.0
"""The same for a restored hidden unit. Any number gives the same tags."""
LAYERS = "window", "output"


class Network(nn.Module):
    """`prior` holds spaCy's word vector for each feature that is a word. It is folded into the shipped table."""

    def __init__(self, prior: Tensor) -> None:
        super().__init__()
        self.prior = prior
        self.table = nn.Embedding(len(prior), WIDTH, sparse=True)
        nn.init.normal_(self.table.weight, std=0.02)
        self.from_prior = nn.Sequential(nn.Linear(prior.shape[1], 128, bias=False), nn.GELU())
        self.from_prior.append(nn.Linear(128, WIDTH, bias=False))
        self.padding = nn.Parameter(torch.zeros(WIDTH))
        self.window = nn.Linear(WINDOW * WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(penn.NAMES))

    @classmethod
    @torch.no_grad()
    def restored(cls, arrays: dict[str, NDArray[Any]]) -> "Network":
        """Return the network that a model file's arrays stand for, so that training can go on from them."""
        network = cls(torch.zeros(len(arrays["table"]), 1))
        stored = {name: torch.from_numpy(array.astype(np.float32)) for name, array in arrays.items()}
        window, output = (stored[name] * stored[f"{name}_scales"][0, :, None] / (1 << SHIFT) for name in LAYERS)
        network.table.weight[:] = stored["table"] / VECTOR_STEP
        network.padding[:] = stored["padding"] / VECTOR_STEP
        network.window.weight[:] = window.view(WINDOW, HIDDEN, WIDTH).transpose(0, 1).flatten(1)
        network.window.weight *= VECTOR_STEP / HIDDEN_STEP
        network.window.bias[:] = stored["hidden_bias"] / HIDDEN_STEP
        network.output.weight[:] = output * HIDDEN_STEP / LOGIT_STEP
        network.output.bias[:] = (stored["output_scales"][1] / (1 << SHIFT) - 0.5) / LOGIT_STEP
        return network

    def vectors(self, rows: Tensor) -> Tensor:
        """Return a vector for each word, given the rows of its features."""
        distinct, places = torch.unique(rows, return_inverse=True)
        summed = functional.embedding_bag(places, self.table(distinct) * (distinct != 0)[:, None], mode="sum")
        whole_word = rows[:, tagger.WORD] + rows[:, tagger.LAST_PART]
        return (summed + self.from_prior(self.prior[whole_word])).clamp(-VECTOR_LIMIT, VECTOR_LIMIT)

    def forward(self, rows: Tensor, places: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Return the scores and the hidden layer for a run of tokens, of which those not `real` are padding."""
        vectors = torch.where(real[:, None], functional.embedding(places, self.vectors(rows)), self.padding)
        vectors = functional.dropout(vectors, 0.05, self.training)
        hidden = self.window(torch.cat([vectors.roll(-offset, 0) for offset in range(-REACH, REACH + 1)], 1)).relu()
        return self.output(hidden), hidden

    @torch.no_grad()
    def quantized(self, rows: Tensor, hidden: Tensor) -> dict[str, NDArray[Any]]:
        """Return the arrays of the model file, with scales that suit these words' rows and this hidden layer."""
        table = self.table.weight + self.from_prior(self.prior)
        table[0] = 0
        window = self.window.weight.view(HIDDEN, WINDOW, WIDTH).transpose(0, 1)
        parts = torch.einsum("wd,phd->wph", self.vectors(rows), window).abs().flatten(0, 1)
        step = 127 / torch.maximum(_top(parts), _top(hidden))
        return {
            "table": _bytes(table * VECTOR_STEP),
            "padding": _bytes(self.padding * VECTOR_STEP),
            "hidden_bias": (self.window.bias * step).round().to(torch.int16).numpy(),
            **_layer("window", (window / VECTOR_STEP * step[:, None]).flatten(0, 1), torch.zeros(WINDOW * HIDDEN)),
            **_layer("output", self.output.weight / step * LOGIT_STEP, self.output.bias * LOGIT_STEP),
        }


def _top(values: Tensor) -> Tensor:
    """Return each column's largest value, outliers aside."""
    return values.topk(len(values) // 20_000 + 1, dim=0).values[-1].clamp(min=0.5)


def _bytes(values: Tensor) -> NDArray[np.int8]:
    return values.round().clamp(-127, 127).to(torch.int8).numpy()


def _layer(name: str, weight: Tensor, bias: Tensor) -> dict[str, NDArray[Any]]:
    """Return 8-bit weights, and for each output the multiplier and the offset that come before the shift."""
    scale = weight.abs().amax(1).clamp(min=1e-6) / 127
    scales = torch.stack([scale, bias + 0.5]) * (1 << SHIFT)
    return {name: _bytes(weight / scale[:, None]), f"{name}_scales": scales.round().to(torch.int32).numpy()}
