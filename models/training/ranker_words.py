"""Gather what the ranker knows of words and terms, from spaCy's large vectors, WordNet and Wikipedia's phrases.

python -m models.training.ranker_words DATA WORDNET WORK models/ranker.npz
"""

import argparse
import gzip
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.english import lexicon
from nlp.ranking import focus, termhood, words

VOCABULARY, DIMENSIONS = 90_000, 48
COMMON_WORDS = 40_000
PARTS_OF_SPEECH = "noun", "adj", "verb", "adv"
ENDINGS = "al", "ic", "ive", "ing", "ed", "ion", "er", "est", "ity", "ism", "ly", "ble", "ous", "ful", "ment"
NOUN_FILES = range(3, 29)
"""The numbers of WordNet's files of nouns, such as those of artifacts and of times."""


def read_vectors() -> tuple[dict[str, int], dict[str, int], NDArray[np.float32]]:
    """Return each spelling's place by frequency, its row, and the vectors."""
    from spacy.vocab import Vocab

    [folder] = Path(str(files("en_core_web_lg"))).glob("en_core_web_lg-*")
    vocab = Vocab().from_disk(folder / "vocab")
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    return {word: place for place, word in enumerate(rows)}, rows, np.asarray(vocab.vectors.data)


def read_wordnet(folder: Path) -> dict[str, NDArray[np.float64]]:
    """Return each lemma's senses for each part of speech. Those that WordNet's own corpus holds count double."""
    senses: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(PARTS_OF_SPEECH)))
    for column, part in enumerate(PARTS_OF_SPEECH):
        for line in (folder / f"index.{part}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                lemma, _, synsets, pointers, *rest = line.split()
                senses[lemma.replace("_", " ")][column] += int(synsets) + int(rest[int(pointers) + 1])
    return dict(senses)


def read_classes(folder: Path) -> dict[str, NDArray[np.float64]]:
    """Return each lemma's senses in each of NOUN_FILES, and then as a relational adjective and as any other."""
    classes: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(NOUN_FILES) + 2))
    for part in "noun", "adj":
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                _, file, _, size, *rest = line.split()
                column = NOUN_FILES.index(int(file)) if part == "noun" else -1 - (file == "01")
                for lemma in rest[: 2 * int(size, 16) : 2]:
                    classes[lemma.casefold().partition("(")[0]][column] += 1
    return dict(classes)


def as_keys(phrases: list[str]) -> list[str]:
    return lexicon.lexicon().singulars([" ".join(lexicon.fold(each).replace("'s", " 's").split()) for each in phrases])


def known_terms(data: Path, senses: dict[str, NDArray[np.float64]]) -> dict[str, int]:
    """Return the bits `words.LISTS` of each key."""
    listed = {words.IN_WORDNET: [lemma for lemma, counts in senses.items() if counts[0]]}
    for bit, name in (words.IN_WIKIPEDIA, "all"), (words.NOTABLE, "quality"):
        listed[bit] = gzip.decompress((data / f"lists/wikipedia-{name}.txt.gz").read_bytes()).decode().splitlines()
    terms: dict[str, int] = defaultdict(int)
    for bit, phrases in listed.items():
        for key in as_keys(phrases):
            terms[key] |= bit
    return terms


def bucketed(key_hashes: NDArray[np.uint64], lists: NDArray[np.uint8]) -> dict[str, NDArray[np.integer]]:
    """Return the arrays that `Words.lists` searches. A hash's top bits choose a bucket, which keeps its low bits."""
    order, bits = key_hashes.argsort(), words.BUCKET_BITS
    buckets = (key_hashes[order] >> np.uint64(64 - bits)).searchsorted(np.arange((1 << bits) + 1))
    entries = key_hashes.astype(np.uint32) >> words.LIST_BITS << words.LIST_BITS | lists
    return {"term_shelves": buckets.astype(np.int32), "term_marks": entries[order]}


def reduced(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Return the first principal components, half whitened so that the frequency of a word does not rule them."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    vectors -= vectors[:COMMON_WORDS].mean(axis=0)
    variances, axes = np.linalg.eigh(vectors[:COMMON_WORDS].T @ vectors[:COMMON_WORDS])
    kept = vectors @ (axes / variances.clip(1e-9) ** 0.25)[:, : -DIMENSIONS - 1 : -1]
    return np.round(kept / np.linalg.norm(kept, axis=1, keepdims=True) * words.VECTOR_LENGTH).astype(np.int8)


def gather(data: Path, wordnet: Path) -> tuple[dict[str, NDArray[np.generic]], NDArray[np.float16]]:
    """Return the arrays of the model, and all the traits of each word. Only training needs more than the first few."""
    (places, rows, vectors), senses, prose = read_vectors(), read_wordnet(wordnet), lexicon.lexicon()
    # Most of the lone words from Wikipedia are titles with their spaces taken out.
    real = set(as_keys(list(places))) | senses.keys()
    terms = {key: bits for key, bits in known_terms(data, senses).items() if " " in key or key in real}
    longer = [key.split() for key, bits in terms.items() if " " in key and bits != words.IN_WIKIPEDIA]
    opens, ends = (Counter(term[end] for term in longer) for end in (0, -1))
    spellings: dict[str, str] = {}
    for spelling in places:
        if spelling.isalnum() and not spelling.isdigit():
            spellings.setdefault(spelling.casefold(), spelling)
    # The order of frequency is that of chat, so a word that terms are made of moves up.
    lifts = {word: 1 + 2 * (word in senses) + min(opens[word] + ends[word], 8) for word in spellings}
    chosen = sorted(spellings, key=lambda word: places[spellings[word]] / lifts[word])[:VOCABULARY]
    hashes, singulars, never = lexicon.hash_words(chosen), prose.singulars(chosen), 2 * len(places)
    lower, capital = (np.log10([places.get(case(word), never) + 100 for word in chosen]) for case in (str, str.title))
    counts, classes = (
        np.array(
            [table.get(word, table.get(one, 0 * table["word"])) for word, one in zip(chosen, singulars, strict=True)]
        )
        for table in (senses, read_classes(wordnet))
    )
    # How far a word keeps to the pages that are about it: from 0, spread evenly, to 1. Row 0 is for unknown words.
    topicality = np.append(0.5, weights.load("lexicon")["topicality"].astype(float).clip(0.05))
    columns = [
        np.log10(1 + prose.per_million[prose.rows(hashes)]) / 3,
        counts / counts.sum(axis=1, keepdims=True).clip(1),
        (np.log10(never) - np.minimum(lower, capital)) / 3,
        2 * topicality[prose.rows(hashes)] - 1,
        (lower - capital).clip(-2, 2),
        np.log10([[1 + opens[word], 1 + ends[one]] for word, one in zip(chosen, singulars, strict=True)]) / 2,
        np.ones(len(chosen)),
        np.log10(1 + counts.sum(axis=1)),
        np.log2([len(word) / 6 for word in chosen]) / 2,
        classes / classes.sum(axis=1, keepdims=True).clip(1),
        np.array([[word.endswith(ending) for ending in ENDINGS] for word in singulars]) / 2,
    ]
    first_row = ((1, 0), (0, 0))
    traits = np.pad(np.column_stack(columns), first_row)
    return {
        "word_hashes": hashes,
        "vectors": np.pad(reduced(vectors[[rows.get(word, rows[spellings[word]]) for word in chosen]]), first_row),
        "traits": np.round(traits[:, : len(words.TRAITS)] * words.TRAIT_UNITS).astype(np.int8),
        **bucketed(lexicon.hash_words(list(terms)), np.array(list(terms.values()), np.uint8)),
    }, traits.astype(np.float16)


def untrained() -> dict[str, NDArray[np.generic]]:
    """Return networks that find all phrases alike, so that the pipeline can run on the corpora that will train them."""
    return {
        "word_units": np.zeros((VOCABULARY + 1, 3, termhood.HIDDEN), np.int8),
        "shape_units": np.zeros((termhood.SHAPES, termhood.HIDDEN), np.int16),
        "termhood_weights": np.zeros(termhood.HIDDEN),
        "termhood_biases": np.zeros(2),
        "focus_layer": np.zeros((focus.FEATURES + 1, focus.HIDDEN), np.float32),
        "focus_weights": np.zeros(focus.HIDDEN + 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "wordnet", "work", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    model, traits = gather(options.data, options.wordnet)
    np.savez(options.model, **model, **untrained())
    np.save(options.work / "traits.npy", traits)


if __name__ == "__main__":
    main()
