"""Find and load the shipped models."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray


def load(model: str) -> dict[str, NDArray[Any]]:
    """Return the arrays of `models/<model>.npz`."""
    with (files("phrasemill_models") / f"{model}.npz").open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


@cache
def checksum(model: str) -> str:
    """Return a hash of a model's file, for cache keys."""
    with (files("phrasemill_models") / f"{model}.npz").open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]  # type: ignore[call-overload]
