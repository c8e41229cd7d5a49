"""One file, on several threads."""

import gzip
import io
import random

import pytest

from pipeline.readers import streams
from pipeline.readers.context import Damage

WORDS = "harbour crane steel beam cargo ship dock worker morning tide wind turbine river barge".split()  # noqa: SIM905


def test_one_file_of_many_batches_gives_the_same_tables_on_any_number_of_threads(luigi, mine, corpus):
    choose = random.Random(0).choices
    sentences = ["The {} {} is near the old {} {}.".format(*choose(WORDS, k=4)) for _ in range(5000)]
    pages = [(f"https://s{page % 90}.example/", " ".join(choose(sentences, k=120))) for page in range(2000)]
    source = corpus(pages)
    alone = mine("--source", source, "--keep-boilerplate")
    shared = luigi("--source", source, "--keep-boilerplate", "--cache", "other", out="shared", workers=4)
    assert alone.record["pages_english"] == 2000
    assert shared.tables() == alone.tables()


@pytest.mark.parametrize("cut", [0, 5, 1000])
def test_a_spare_thread_unpacks_the_same_bytes_before_a_fault(monkeypatch, cut):
    monkeypatch.setattr(streams, "AHEAD_BYTES", 2000)
    lines = [random.Random(seed).randbytes(200).hex().encode() + b"\n" for seed in range(50)]
    packed = b"".join(map(gzip.compress, lines))

    def unpacked(threads):
        found = []
        try:
            found.extend(streams.unpacked(io.BytesIO(packed[: len(packed) - cut]), threads))
        except Damage as damage:
            found.append(damage.cause)
        return found

    assert unpacked(2) == unpacked(1)
    assert unpacked(2)[:45] == lines[:45]
    assert unpacked(2)[-1] == ("ends inside {place}" if cut else lines[-1])
