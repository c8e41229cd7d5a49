"""The name model as PyTorch trains it, and its conversion to the integers that `nlp.tagging.name_model` runs."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nlp.tagging.name_model import ENDINGS, HIDDEN, INPUTS, SHAPE_TRAITS, WIDTH

STEP = 24.0
"""The integer that stands for 1 in a word's vector. A word's own part stays under 3 and the others under 1, to fit."""
CLASSES = {"types": 5, "titles": 3}


class Network(nn.Module):
    """`prior` has a row for each known word, after a row for all others. It is folded into the shipped table."""

    def __init__(self, prior: Tensor) -> None:
        super().__init__()
        self.prior = prior
        self.from_prior = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(prior.shape[1], 128), nn.GELU(), nn.Linear(128, WIDTH)
        )
        self.endings, self.shapes = (
            nn.Parameter(torch.zeros(rows, WIDTH)) for rows in (ENDINGS, 1 << len(SHAPE_TRAITS))
        )
        self.heads = nn.ModuleDict(
            {
                name: nn.Sequential(nn.Linear(INPUTS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, size))
                for name, size in CLASSES.items()
            }
        )

    def words(self, rows: Tensor) -> Tensor:
        return 3 * torch.tanh(self.from_prior(self.prior[rows].float()) / 3)

    def forward(self, head: str, rows: Tensor, real: Tensor) -> Tensor:
        """Score windows. `rows` gives each word's row in the three tables, and `real` says which slots hold a word."""
        distinct, places = torch.unique(rows[..., 0], return_inverse=True)
        vectors = self.words(distinct)[places] + self.endings[rows[..., 1]].tanh() + self.shapes[rows[..., 2]].tanh()
        inputs = nn.functional.dropout((vectors * real[..., None]).flatten(1), 0.1, self.training)
        return self.heads[head](inputs)

    @torch.no_grad()
    def arrays(self) -> dict[str, NDArray[Any]]:
        self.eval()
        words = torch.cat([self.words(rows) for rows in torch.arange(len(self.prior)).split(10_000)])
        tables = {"words": words, "endings": self.endings.tanh(), "shapes": self.shapes.tanh()}
        found = {name: _whole(table * STEP, np.int8) for name, table in tables.items()}
        for name, head in self.heads.items():
            hidden, hidden_bias, output, output_bias = head.parameters()
            scale, output_scale = 127 / hidden.abs().max(), 1024
            found[f"{name}_hidden"] = _whole(hidden * scale, np.int8)
            found[f"{name}_hidden_bias"] = _whole(hidden_bias * scale * STEP, np.int32)
            found[f"{name}_output"] = _whole(output * output_scale, np.int32)
            found[f"{name}_output_bias"] = _whole(output_bias * scale * STEP * output_scale, np.int64)
        return found


def _whole(numbers: Tensor, kind: type) -> NDArray[Any]:
    return numbers.round().numpy().astype(kind)
