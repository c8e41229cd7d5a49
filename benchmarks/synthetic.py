"""Generate WET files whose pages are all distinct, and whose vocabulary keeps growing, out of the sample's prose."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

import nlp
from models.training.corpora import wet_pages

FILE_BYTES = 50_000_000
SENTENCES_IN_LINE, LINES_IN_PAGE = 4, 10
SYLLABLES = [start + vowel for start in "b c d f g h l m n p r s t v w br cl st tr pl".split() for vowel in "aeiou"]  # noqa: SIM905
MENU = "\n".join(
    f"{verb} {noun}" for verb in ("All", "Our", "Top", "New") * 9 for noun in ("Deals", "Topics", "News", "Jobs")
)


@cache
def _frames() -> tuple[pa.Array, pa.Array]:
    """Return the sample's sentences, each cut in two before one of its phrases."""
    halves = set()
    pages = (page.text.decode() for page in wet_pages(files("phrasemill_data").joinpath("sample").iterdir()))
    for text in map(nlp.strip_boilerplate, filter(nlp.is_english, pages)):
        for sentence in re.findall(r"[A-Z][^.\n]{40,}\.", text):
            cuts = [phrase.start for phrase in nlp.noun_phrases(sentence) if phrase.text.islower()]
            halves |= {(sentence[:cut], f" {sentence[cut:]}") for cut in cuts}
    before, after = zip(*sorted(halves), strict=True)
    return pa.array(before), pa.array(after)


def _made_up_words(random: np.random.Generator, count: int) -> pa.Array:
    """Draw words by Zipf's law, with a tail that never ends."""
    numbers = (random.zipf(1.25, count) + 100) % 100**5
    syllables = pa.array([*SYLLABLES, ""])
    digits = (np.where(numbers >= 100**place, numbers // 100**place % 100, 100) for place in range(5))
    return pc.binary_join_element_wise(*map(syllables.take, digits), "n", "")


def _joined(texts: pa.Array, size: int, separator: str) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(0, len(texts) + 1, size), texts), separator)


def write_file(path: Path, seed: int, size: int = FILE_BYTES) -> None:
    """Write about `size` bytes of text. A third of each page is a menu."""
    random, (before, after), written = np.random.default_rng(seed), _frames(), 0
    with igzip.open(path, "wb", compresslevel=2) as file:
        while written < size:
            frames = random.integers(len(before), size=200 * LINES_IN_PAGE * SENTENCES_IN_LINE)
            words = _made_up_words(random, len(frames))
            sentences = pc.binary_join_element_wise(before.take(frames), words, after.take(frames), "")
            for prose in _joined(_joined(sentences, SENTENCES_IN_LINE, " "), LINES_IN_PAGE, "\n").to_pylist():
                body = f"{MENU}\n{prose}".encode()
                address = f"https://site{random.zipf(1.1) % 10**7}.example/{seed}/{written}"
                header = (
                    f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: {address}\r\nContent-Length: {len(body)}"
                )
                file.write(header.encode() + b"\r\n\r\n" + body + b"\r\n\r\n")
                written += len(body)


def corpus(folder: Path, gigabytes: float) -> str:
    """Make sure that a folder has the files for that much text, and return them as a value for --source."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{seed:05}.warc.wet.gz" for seed in range(max(round(gigabytes * 1e9 / FILE_BYTES), 1))]
    for seed, path in enumerate(paths):
        if not path.exists():
            write_file(folder / "draft", seed)
            (folder / "draft").rename(path)
    return ",".join(map(str, paths))
