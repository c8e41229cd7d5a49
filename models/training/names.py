"""Train the name model, after `models.training.teach_names`.

    python -m models.training.names DATA WORK models/names.npz

With --check, a fifth of each set's names is left out, and scored.
"""

import argparse
import zlib
from collections import Counter
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
import wordfreq
from numpy.typing import NDArray
from torch import Tensor

from models.training import corpora, name_examples
from models.training.name_examples import PERSON, Example, Examples
from models.training.name_network import Network
from nlp.english import spelling, traits
from nlp.english.lexicon import fold, hash_words, lexicon
from nlp.names import titles
from nlp.tagging import name_model

WORDS, EPOCHS, BATCH = 135_000, 8, 256
MOST_USES, COMMON_SURNAME = 8, 25
HIDDEN_WORDS = 0.15
"""That share of words is shown as unknown, so that the context and the endings are learned too."""


def known_words() -> tuple[list[str], Tensor]:
    """Return the commonest folded words, with spaCy's vectors and ranks for each with a capital and without."""
    vocab = spacy.load("en_core_web_lg", enable=[], exclude=["parser", "ner", "lemmatizer"]).vocab
    forms: dict[str, dict[bool, tuple[int, int]]] = {}
    for rank, (key, row) in enumerate(vocab.vectors.key2row.items()):
        word = vocab.strings[key]
        forms.setdefault(fold(word).rstrip(".") or word, {}).setdefault(word != word.lower(), (rank, row))
    common = [*list(forms)[:20_000], *wordfreq.iter_wordlist("en")]
    words = [word for word in dict.fromkeys(common) if word in forms and word.isprintable()]
    _, firsts = np.unique(hash_words(words).astype(np.uint32), return_index=True)
    words = [words[first] for first in np.sort(firsts)[:WORDS]]
    prior = np.zeros((len(words) + 1, 2, vocab.vectors.shape[1] + 2), np.float16)
    for number, word in enumerate(words, 1):
        for capital, (rank, row) in forms[word].items():
            vector = vocab.vectors.data[row]
            prior[number, int(capital), :-2] = vector * (12 / (np.linalg.norm(vector) + 1e-6))
            prior[number, int(capital), -2:] = 1, 14 - np.log(rank + 100)
    return words, torch.from_numpy(prior).flatten(1)


def table_rows(seen: dict[tuple[str, int], int], words: list[str]) -> Tensor:
    """Return the rows, in the model's three tables, of each word that the examples hold."""
    rows, (forms, word_traits) = {word: row for row, word in enumerate(words, 1)}, zip(*seen, strict=True)
    spelled = name_model.spelling_rows(spelling.lines("\n".join([*forms, ""])), np.array(word_traits))
    return torch.from_numpy(np.stack([np.array([rows.get(form, 0) for form in forms]), *spelled], axis=1))


def as_tensors(examples: list[Example]) -> tuple[Tensor, Tensor]:
    return torch.tensor([each.words for each in examples]), torch.tensor([each.classes for each in examples])


def train(prior: Tensor, rows: Tensor, examples: dict[str, list[Example]]) -> Network:
    torch.manual_seed(0)
    network, tensors = Network(prior), {head: as_tensors(each) for head, each in examples.items()}
    steps = len(examples["types"]) // BATCH
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=EPOCHS * steps, pct_start=0.1)
    for _ in range(EPOCHS):
        batches = {head: torch.randperm(len(each)).tensor_split(steps) for head, each in examples.items()}
        for step in range(steps):
            optimiser.zero_grad()
            for head, whole in tensors.items():
                words, classes = (each[batches[head][step]] for each in whole)
                shown = rows[words]
                hidden = torch.rand(len(rows))[words] < HIDDEN_WORDS
                shown[..., 0] *= ~hidden
                odds = network(head, shown, words != name_model.NO_WORD).log_softmax(1)
                wrong = classes[:, None] >> torch.arange(odds.shape[1]) & 1 == 0
                odds.masked_fill(wrong, -1e4).logsumexp(1).mean().neg().backward()
            optimiser.step()
            schedule.step()
    return network.eval()


def titled_names(data: Path, trained: name_model.Model) -> NDArray[np.uint64]:
    """Return Wikipedia's names of two words that seem to start with a title, though the second alone is no person."""
    lines = corpora.lines_of(data / "lists/wikipedia-all.txt.gz")
    pairs = [pair for line in lines if len(pair := fold(line).replace(".", "").split()) == 2]
    words = [word for pair in pairs for word in pair]
    folded, count = spelling.lines("\n".join([*words, ""])), len(words)
    vectors = trained.vectors(folded, hash_words(words), np.full(count, traits.LETTER | traits.CAPITALISED))
    vectors = np.pad(vectors, ((0, 1), (0, 0)))
    numbers, spans = (
        np.arange(count, dtype=np.int32),
        np.arange(0, count, 2, dtype=np.int32)[:, None] + np.int32([0, 2]),
    )
    together = name_model.windows(numbers, (numbers % 2 == 0).astype(np.uint8), spans)
    alone = name_model.windows(numbers, np.ones(count, np.uint8), spans + np.int32([1, 0]))
    surnames = Counter(compress(words[1::2], trained.types.choose(vectors, together) == PERSON))
    chosen = trained.titles.choose(vectors, together) == titles.TITLE
    chosen &= trained.types.choose(vectors, alone) != PERSON
    chosen &= np.array([surnames[word] < COMMON_SURNAME for word in words[1::2]])  # "Mr. White" is a person.
    stems = hash_words(lexicon().singulars(words)).reshape(-1, 2)[chosen]
    return np.unique(name_model.pair_hashes(*stems.T))


def is_left_out(example: Example) -> bool:
    return zlib.crc32(example.name.rpartition(" ")[2].encode()) % 5 == 0


@torch.no_grad()
def report(network: Network, rows: Tensor, head: str, examples: list[Example]) -> None:
    words, classes = as_tensors(examples)
    scores = network(head, rows[words], words != name_model.NO_WORD)
    right, sources = (classes >> scores.argmax(1) & 1).numpy(), np.array([each.source for each in examples])
    for label, chosen in ("class 0", classes.numpy() & 1 == 1), ("others", classes.numpy() & 1 == 0):
        shares = (f"{source} {right[chosen & (sources == source)].mean():.3f}" for source in np.unique(sources))
        print(f"{head}, {label}:", ", ".join(shares))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "model":
        parser.add_argument(name, type=Path)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    found = Examples()
    for source, records in name_examples.labelled(options.data, options.work):
        found.add(source, records)
    examples = {head: name_examples.thinned(getattr(found, head), MOST_USES) for head in ("types", "titles")}
    words, prior = known_words()
    rows = table_rows(found.words, words)
    taught = {head: [each for each in examples[head] if not (options.check and is_left_out(each))] for head in examples}
    network = train(prior, rows, taught)
    for head in examples if options.check else ():
        report(network, rows, head, list(filter(is_left_out, examples[head])))
    arrays: dict[str, Any] = network.arrays() | {"word_hashes": hash_words(words).astype(np.uint32)}
    arrays["titled_names"] = titled_names(
        options.data, name_model.Model(arrays | {"titled_names": np.empty(0, np.uint64)})
    )
    np.savez(options.model, **arrays)


if __name__ == "__main__":
    main()
