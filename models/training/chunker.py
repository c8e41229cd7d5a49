"""Train the chunker's model, after `fine_tuning` and `teach_names`.

    python -m models.training.chunker DATA WORK models/chunker.npz

A tenth of the real examples is left out, and scored. A stopped run goes on from its checkpoint in WORK.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
import wordfreq
from numpy.typing import NDArray
from torch import Tensor

from models.training import chunker_examples, corpora, labelled_names, name_passages
from models.training.bound_labels import PERSON
from models.training.chunker_examples import Examples, WordTable
from models.training.chunker_network import Network
from nlp.arrays.texts import Texts
from nlp.chunking import bounds
from nlp.english import traits
from nlp.english.lexicon import fold, hash_words, lexicon
from nlp.names import uses
from nlp.tagging import networks, penn
from nlp.tagging.engines import FastEngine

WORDS, COMMON_SURNAME, LEFT_OUT = 135_000, 25, 10
NAMED_SETS = "uner-ewt-train", "btc-train", "crossner", "wnut17-train"
BATCHES = {
    "classes": {"hard": 550, "treebank": 50, "hasty": 200, "swapped": 400},
    "bounds": {"parsed": 400, "named": 80, "taught": 40, "composed": 130, "run on": 20, "links": 60},
    "types": {"parsed": 130, "named": 130, "taught": 70, "composed": 110},
}
"""How many examples of each source a step gives each network."""
HIDDEN_WORDS = {"classes": 0.03, "bounds": 0.1, "types": 0.2}
"""That share of the rarer words is shown as unknown, so that the context and the spelling are learned too."""
STEPS_KEPT, RARE_ZIPF = 500, 3.6
VERB_LEANING, WHOLE_LEANING, LINK_LEANING = 1.4, 1.0, 0.6
"""In log-odds. It is worse to list a verb than to miss a noun, to cut a phrase than not to, and to join two names."""
Sources = dict[str, dict[str, Examples]]


def known_words() -> tuple[list[str], Tensor]:
    """Return the commonest folded words, with spaCy's vectors and ranks for each with a capital and without."""
    vocab = spacy.load("en_core_web_lg", enable=[], exclude=["parser", "ner", "lemmatizer"]).vocab
    forms: dict[str, dict[bool, tuple[int, int]]] = {}
    for rank, (key, row) in enumerate(vocab.vectors.key2row.items()):
        word = vocab.strings[key]
        forms.setdefault(fold(word).rstrip(".") or word, {}).setdefault(word != word.lower(), (rank, row))
    clitics = "'s", "n't", "'re", "'ve", "'ll", "'d", "'m", "&", "/"
    common = [*clitics, *list(forms)[:20_000], *wordfreq.iter_wordlist("en")]
    words = [word for word in dict.fromkeys(common) if word in forms and word.isprintable()]
    _, firsts = np.unique(hash_words(words).astype(np.uint32), return_index=True)
    words = [words[first] for first in np.sort(firsts)[:WORDS]]
    prior = np.zeros((len(words) + 1, 2, vocab.vectors.shape[1] + 2), np.float16)
    for number, word in enumerate(words, 1):
        for capital, (rank, row) in forms[word].items():
            vector = vocab.vectors.data[row]
            prior[number, int(capital), :-2] = vector * (12 / (np.linalg.norm(vector) + 1e-6))
            prior[number, int(capital), -2:] = 1, 14 - np.log(rank + 100)
    return words, torch.from_numpy(prior).flatten(1).bfloat16()


def short_titles() -> list[str]:
    """Return the ways to shorten a title that are no words: cut before a vowel, as "insp", or as "supt" and "cpl"."""
    found = set()
    for title in set(re.findall(r"\b[a-z]{6,}", labelled_names.TITLES.lower())):
        found.update(title[:size] for size in (3, 4, 5) if re.fullmatch("[^aeiou][aeiou]", title[size - 1 : size + 1]))
        consonants = re.sub("[aeiou]", "", title[1:-1])
        found.update(start + title[-1] for start in (title[:3], *(title[0] + each for each in consonants)))
    return sorted(
        word for word in found if 0 < wordfreq.zipf_frequency(word, "en") < RARE_ZIPF and word[-1] not in "aeiou"
    )


def gathered(data: Path, work: Path, table: WordTable, titles: list[str]) -> Sources:
    """Return each network's examples from each source."""
    passages, parts = name_passages.taught(work), defaultdict(list)
    texts = [("named", name, list(corpora.records(data / f"names/{name}.jsonl.gz"))) for name in NAMED_SETS]
    texts += [("parsed", "", parsed := list(name_passages.parsed(work))), ("taught", "", passages)]
    texts += [("composed", "", name_passages.composed(passages, titles))]
    for source, name, records in [*texts, ("run on", "", list(name_passages.without_commas(parsed[::2])))]:
        parts[source].append(chunker_examples.of_names(name, records, table))
    found = {"classes": dict(chunker_examples.of_classes(work, table))}
    for column, head in enumerate(("bounds", "types")):
        found[head] = {source: chunker_examples.joined([each[column] for each in own]) for source, own in parts.items()}
    real = chunker_examples.joined([found["bounds"][source] for source in ("parsed", "named", "taught")])
    found["bounds"]["links"] = real.chosen(_is_link(real))
    for examples in found["bounds"].values():  # The network learns to make up for these, and so leans the other way.
        examples.offsets[_is_link(examples), bounds.OUTSIDE] -= LINK_LEANING
        examples.offsets[~_is_link(examples), bounds.CONTINUES] -= WHOLE_LEANING
    return {head: {source: own[source] for source in BATCHES[head]} for head, own in found.items()}


def _is_link(of_bounds: Examples) -> NDArray[np.bool_]:
    return of_bounds.features[:, bounds.NEAR] % (bounds.NO_TAG + 1) > penn.JJS


def log_odds(network: Network, rows: Tensor, batches: dict[str, Examples]) -> dict[str, Tensor]:
    """Run each network on its batch. All share one pass over the distinct words."""
    shown = []
    for head, batch in batches.items():
        words = torch.from_numpy(batch.words).long()
        is_hidden = torch.rand(len(rows))[words] < HIDDEN_WORDS[head] * network.training
        shown.append((2 * words + (is_hidden & (rows[words, 0] > networks.COMMON_WORDS))).flatten())
    distinct, places = torch.unique(torch.cat(shown), return_inverse=True)
    own = rows[distinct >> 1]
    own[:, 0] *= 1 - (distinct & 1)
    vectors, found = network.vectors(own) * (distinct >= 0)[:, None], {}
    vectors = torch.nn.functional.dropout(vectors, 0.1, network.training)
    for (head, batch), seen in zip(batches.items(), places.split(list(map(len, shown))), strict=True):
        words = torch.nn.functional.embedding(seen.view(batch.words.shape), vectors)
        scores = network.heads[head](words, torch.from_numpy(batch.features).long())
        found[head] = (scores + torch.from_numpy(batch.offsets)).log_softmax(1)
    return found


def loss(head: str, odds: Tensor, batch: Examples) -> Tensor:
    targets = torch.from_numpy(batch.targets)
    if head == "classes":
        return -2 * (odds * targets).sum(1).mean()
    return -odds.masked_fill(targets == 0, -1e4).logsumexp(1).mean()


def train(network: Network, rows: Tensor, sources: Sources, steps: int, checkpoint: Path) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    first = 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint)
        for part, state in zip((network, optimiser), states, strict=True):
            part.load_state_dict(state)
    network.train()
    for step in range(first, steps):
        chance, progress = np.random.default_rng(step), step / steps
        batches = {
            head: chunker_examples.joined(
                [
                    own[source].chosen(chance.integers(0, len(own[source].words), size))
                    for source, size in BATCHES[head].items()
                ]
            )
            for head, own in sources.items()
        }
        optimiser.param_groups[0]["lr"] = 6e-3 * min(0.02 + progress * 20, 1 - progress)
        optimiser.zero_grad()
        sum(loss(head, odds, batches[head]) for head, odds in log_odds(network, rows, batches).items()).backward()
        optimiser.step()
        if (step + 1) % STEPS_KEPT == 0:
            torch.save((step + 1, network.state_dict(), optimiser.state_dict()), checkpoint)


def split(sources: Sources) -> tuple[Sources, Sources]:
    """Return the examples to learn from, and those to score."""
    parts: tuple[Sources, Sources] = defaultdict(dict), defaultdict(dict)
    for head, own in sources.items():
        for source, examples in own.items():
            is_left_out = np.arange(len(examples.words)) % 5000 < 5000 // LEFT_OUT
            parts[0][head][source], parts[1][head][source] = examples.chosen(~is_left_out), examples.chosen(is_left_out)
    return parts


@torch.no_grad()
def report(network: Network, rows: Tensor, sources: Sources) -> None:
    for head, own in sources.items():
        for source, examples in own.items():
            chosen = log_odds(network.eval(), rows, {head: examples})[head].argmax(1).numpy()
            plainest = examples.offsets.argmax(1) if head == "classes" else examples.targets.sum(0).argmax()
            right, plain = (examples.targets[np.arange(len(chosen)), each].mean() for each in (chosen, plainest))
            print(f"{head}, {len(chosen):,} of {source}: {right:.3f} right, and {plain:.3f} without the network")


def titled_names(data: Path) -> NDArray[np.uint64]:
    """Return Wikipedia's names of two words that seem to start with a title, though the second is no usual surname."""
    lines = corpora.lines_of(data / "lists/wikipedia-all.txt.gz")
    pairs = [pair for line in lines if len(pair := line.replace(".", "").title().split()) == 2]
    pairs = [pair for pair in pairs if "".join(pair).isalpha()]
    texts, engine = Texts.of(f"We saw {first} {second} there." for first, second in pairs), FastEngine()
    is_titled = np.zeros(len(pairs), np.bool_)
    for tagged in engine.tag(texts):
        tokens, seen = bounds.inputs(tagged, uses.capital_places(tagged), engine.vocabulary.common)
        roles = networks.model().bounds.scores(engine.vocabulary.vectors, seen).argmax(axis=1)
        titles = tokens[(roles == bounds.OUTSIDE) & (tagged.tags[tokens] <= penn.JJS)]
        is_titled[texts.offsets.searchsorted(tagged.starts[titles], "right") - 1] = True
    seconds = [second for _, second in pairs]
    surnames = Counter(compress(seconds, uses.types_alone(list(map(" ".join, pairs))) == PERSON))
    is_everyday = lexicon().traits[lexicon().rows(hash_words(list(map(fold, seconds))))] & traits.USUALLY_LOWER != 0
    is_titled &= is_everyday | (uses.types_alone(seconds) != PERSON)
    is_titled &= np.array([surnames[word] < COMMON_SURNAME for word in seconds])  # "Mr. White" is a person.
    words = [fold(word) for pair in compress(pairs, is_titled) for word in pair]
    return np.unique(networks.pair_hashes(*hash_words(lexicon().singulars(words)).reshape(-1, 2).T))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "model":
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    words, prior = known_words()
    titles, table = short_titles(), WordTable(words)
    taught, left_out = split(gathered(options.data, options.work, table, titles))
    network, rows = Network(prior), torch.from_numpy(table.rows())
    train(network, rows, taught, options.steps, options.work / "chunker.pt")
    report(network, rows, left_out)
    network.heads["classes"].output.bias.data[penn.VERB] += VERB_LEANING
    arrays: dict[str, Any] = network.arrays() | {"word_hashes": hash_words(words).astype(np.uint32)}
    arrays["short_titles"] = hash_words(titles)
    np.savez(options.model, **arrays, titled_names=np.empty(0, np.uint64))
    networks.model.cache_clear()  # The titles are found by the model that was just written.
    np.savez(options.model, **arrays, titled_names=titled_names(options.data))


if __name__ == "__main__":
    main()
