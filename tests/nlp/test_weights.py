"""Reading and hashing the models' files."""

import hashlib
import os

import numpy as np
import pytest

from nlp import weights

ARRAYS = {"table": np.arange(12, dtype=np.int8).reshape(3, 4).T, "scale": np.array(0.5), "none": np.zeros(0)}


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "FOLDER", tmp_path)
    return tmp_path / "model.npz"


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_model_has_the_arrays_that_were_saved(model, save):
    save(model, **ARRAYS)
    np.testing.assert_equal(weights.load("model"), ARRAYS)


@pytest.mark.parametrize("can_keep", [True, False])
def test_a_checksum_follows_its_file(model, can_keep):
    if not can_keep:
        model.with_name("__pycache__").touch()
    for time, content in enumerate([b"one", b"two"]):
        model.write_bytes(content)
        os.utime(model, (time, time))
        for _ in range(2):
            assert weights.checksum.__wrapped__("model") == hashlib.sha256(content).hexdigest()[:16]
