"""Turn labelled text into what the chunker's three networks see, by the product's own code, with the right answers."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.training import bound_labels, labelled_names
from models.training.bound_labels import NO_NAME, ORGANISATION, OTHER, PERSON, PLACE, Token
from models.training.examples import Examples as Tags
from nlp.arrays.texts import Texts
from nlp.chunking import bounds, phrases
from nlp.chunking.grammar import DEFAULT, compile_grammar
from nlp.english import spelling, traits
from nlp.english.lexicon import fold
from nlp.names import uses
from nlp.tagging import networks, penn, vocabulary, word_classes
from nlp.tagging.engines import FastEngine, Tagged
from nlp.tagging.tagger import IMPOSSIBLE, Tagger
from nlp.tagging.vocabulary import Words

_LABELS = {
    PERSON: "PER person writer musicalartist politician scientist researcher",
    ORGANISATION: "ORG organisation politicalparty band university group corporation",
    PLACE: "LOC location country",
}
TYPE_OF = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
"""Any other label is OTHER."""
WITHOUT_OTHER = "uner-ewt-train", "btc-train"
"""These sets label no names of that type."""
_TITLES = "|".join(map(re.escape, sorted(labelled_names.entries(labelled_names.TITLES), key=len, reverse=True)))
LEADING = {PERSON: re.compile(f"(?:(?:{_TITLES}) (?=\\w))*")}
"""Some sets take a title, or "the", for part of a name, and some do not."""
ARTICLE = re.compile("(?:[Tt]he )?")
MOST_USES, LONGEST_NAME = 10, 8
"""Each source gives so many uses of a name, so that a few common ones do not crowd out the rest."""


class Examples(NamedTuple):
    words: NDArray[np.int32]
    features: NDArray[np.uint8]
    targets: NDArray[np.float32]
    """For word classes, the odds of each. For the others, 1 for each answer that may be right."""
    offsets: NDArray[np.float32]
    """What is added to the network's scores."""

    @classmethod
    def of_bits(cls, inputs: networks.Inputs, bits: list[int], size: int) -> "Examples":
        targets = (np.array(bits, int)[:, None] >> np.arange(size) & 1).astype(np.float32)
        return cls(*inputs, targets, np.zeros_like(targets)).chosen(targets.any(axis=1))

    def chosen(self, rows: NDArray[Any]) -> "Examples":
        return Examples(*(column[rows] for column in self))


def joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


class WordTable:
    """Numbers the words of the examples, each a folded form with the traits of its shape."""

    def __init__(self, known: list[str]) -> None:
        self._known = {word: row for row, word in enumerate(known, 1)}
        self._numbers: dict[tuple[str, int], int] = {}
        self.common = np.zeros(1 << 21, np.uint8)

    def numbers(self, forms: list[str], word_traits: NDArray[np.int64]) -> NDArray[np.int32]:
        described = zip(forms, (word_traits & sum(networks.SHAPE_TRAITS)).tolist(), strict=True)
        found = np.array([self._numbers.setdefault(word, len(self._numbers)) for word in described], np.int32)
        self.common[found] = networks.common_numbers(np.array([self._known.get(form, 0) for form in forms]))
        return found

    def rows(self) -> NDArray[np.int64]:
        """Return each word's rows in the model's four tables."""
        forms, word_traits = zip(*self._numbers, strict=True)
        spelled = networks.spelling_rows(spelling.lines("\n".join([*forms, ""])), np.array(word_traits))
        return np.stack([np.array([self._known.get(form, 0) for form in forms]), *spelled], axis=1)


def of_classes(work: Path, table: WordTable) -> Iterator[tuple[str, Examples]]:
    """Yield the tagger's doubts in each kind of text that `fine_tuning` stored."""
    stored = np.load(work / "examples.npz")
    text = stored["words"].tobytes().decode() + "\n"
    word_traits, size = spelling.spelling_traits(spelling.lines(text)), text.count("\n")
    numbers, tagger = table.numbers(fold(text).split("\n")[:-1], word_traits), Tagger(size)
    tagger.learn(np.arange(size), spelling.lines(text), spelling.lines(text.lower()))
    for kind in "hard", "treebank", "hasty", "swapped":
        words, opens, tags, odds = Tags(*(stored[f"{kind}_{field}"] for field in Tags._fields))
        first_tags, doubts = tagger.tag(words.astype(np.int32), word_traits[words], openings := opens.astype(np.uint8))
        seen = Words(numbers[words], word_traits[words])
        targets, is_possible = np.zeros(doubts.options.shape, np.float32), doubts.options != IMPOSSIBLE
        np.add.at(targets, (np.arange(len(targets))[:, None], penn.CLASS_OF[tags[doubts.tokens]]), odds[doubts.tokens])
        offsets = np.where(is_possible, (doubts.options >> 8) / networks.LOGIT, -1e4).astype(np.float32)
        found = Examples(*word_classes.inputs(seen, openings, first_tags, doubts, table.common), targets, offsets)
        found.targets[~is_possible] = 0
        yield kind, found.chosen(found.targets.sum(axis=1) > 0.5)


def of_names(source: str, records: list[dict[str, Any]], table: WordTable) -> tuple[Examples, Examples]:
    """Return the examples of bounds and of types in texts with `entities`, and perhaps a `focus` or `heads`."""
    texts, engine, seen = Texts.of(record["text"] for record in records), FastEngine(), Counter[str]()
    names, focus, links = [], [], [(-2, -2)]
    for record, origin in zip(records, texts.offsets.tolist(), strict=False):
        text = record["text"]
        places = origin + np.cumsum([0, *map(len, map(str.encode, text))])
        for start, end, label in record["entities"]:
            kind = TYPE_OF.get(label, OTHER)
            names.append((places[LEADING.get(kind, ARTICLE).match(text, start, end).end()], places[end], kind))
        focus.append(places[list(record.get("focus", (0, len(text))))])
        links += [places[list(pair)] for pair in record.get("heads", ())]
    labels = np.array(sorted(names)), np.array(focus), np.array(links) if "heads" in records[0] else None
    pieces = [_of_piece(source, tagged, engine, table, seen, *labels) for tagged in engine.tag(texts)]
    return joined([each for each, _ in pieces]), joined([each for _, each in pieces])


def _of_piece(
    source: str,
    tagged: Tagged,
    engine: FastEngine,
    table: WordTable,
    seen: Counter[str],
    names: NDArray[Any],
    focus: NDArray[Any],
    links: NDArray[Any] | None,
) -> tuple[Examples, Examples]:
    known, (distinct, which) = engine.vocabulary, np.unique(tagged.words, return_inverse=True)
    forms = [known.forms[start:end].tobytes().decode() for start, end in known.spans[distinct, vocabulary.FOLDED]]
    tagged = tagged._replace(words=table.numbers(forms, known.traits[distinct])[which])
    tokens, places = _tokens(tagged, names, links), uses.capital_places(tagged)
    text = focus[:, 0].searchsorted(tagged.ends) - 1
    in_focus = (tagged.starts < focus[text, 1]) & (text >= 0)

    open_tokens, inputs = bounds.inputs(tagged, places, table.common)
    roles = [bound_labels.roles(tokens, at) * in_focus[at] for at in open_tokens.tolist()]

    kinds = {token.name: 1 << token.kind for token in tokens if token.kind}
    for first, end in phrases.chunk(tagged.tags, tagged.openings, compile_grammar(DEFAULT)).tolist():
        may_be_name = tokens[end - 1].traits & traits.CAPITALISED or penn.NNP <= tokens[end - 1].tag <= penn.NNPS
        if may_be_name and not tokens[end - 1].kind:
            kinds[first, end] = 1 << NO_NAME | (source in WITHOUT_OTHER) << OTHER
    spans = []
    for first, end in kinds:
        seen[name := " ".join(forms[at] for at in which[first:end])] += 1
        spans += [(first, end)] * bool(seen[name] <= MOST_USES and in_focus[first:end].all())
    of_types = uses.inputs(tagged, places, table.common, np.array(spans, np.int32).reshape(-1, 2))
    return Examples.of_bits(inputs, roles, 4), Examples.of_bits(of_types, [kinds[span] for span in spans], 5)


def _tokens(tagged: Tagged, names: NDArray[Any], links: NDArray[Any] | None) -> list[Token]:
    """`links` has the places of each modifier and of its head."""
    size = len(tagged.tags)
    spans, kinds, heads = np.zeros((size, 2), int), np.zeros(size, int), np.full(size, -1)
    firsts, ends = tagged.ends.searchsorted(names[:, 0], "right"), tagged.starts.searchsorted(names[:, 1])
    for first, end, kind in zip(firsts, ends, names[:, 2], strict=True):
        owns_nothing = end >= size or tagged.tags[end] in (penn.VBZ, penn.IN, penn.COMMA, penn.STOP, penn.MD)
        end -= first < end and tagged.tags[end - 1] == penn.POS and not (owns_nothing and kind != PERSON)
        if 0 < end - first <= LONGEST_NAME:
            spans[first:end], kinds[first:end] = (first, end), kind
    if links is not None:
        own = links[(links.min(axis=1) >= tagged.starts[0]) & (links.max(axis=1) < tagged.ends[-1])]
        modifiers, modified = (tagged.starts.searchsorted(own, "right") - 1).T
        heads[modifiers[modifiers != modified]] = modified[modifiers != modified]
    columns = tagged.tags.tolist(), tagged.traits.tolist(), tagged.openings.tolist(), map(tuple, spans.tolist())
    return list(map(Token, *columns, kinds.tolist(), [None] * size if links is None else heads.tolist()))
