"""Turn the teachers' tags, and a treebank's, into tags for our own tokens."""

from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.training import corpora
from models.training.teach import KEPT_TAGS, SHARD_SENTENCES
from nlp.arrays.grouping import Lookup
from nlp.arrays.texts import Texts
from nlp.english import spelling, wordlists
from nlp.tagging import penn, sentences, tokenizer
from nlp.tagging.vocabulary import Words, decoded, number_words

TEACHERS = ("en_core_web_md", "en_core_web_lg")
HYPHENATED = np.array([penn.of_hyphenated(tag) for tag in range(len(penn.NAMES))], np.uint8)


class Examples(NamedTuple):
    """One row for each token. Its label is a few tags, with odds that add up to 1."""

    words: NDArray[np.int32]
    opens: NDArray[np.bool_]
    """Whether the token is the first of its sentence."""
    tags: NDArray[np.uint8]
    odds: NDArray[np.float16]


class Reader:
    """Tokenizes as the product does, and keeps every word that it meets, in its plain form."""

    def __init__(self) -> None:
        self.numbering = Lookup(1 << 21)
        self.words: list[str] = []
        self.traits = np.zeros(1 << 21, np.int64)

    def number(self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int32]:
        numbers, new = number_words(self.numbering, data, starts, ends)
        plain = spelling.plain(spelling.shown(decoded(new)))
        words = plain.split("\n")[:-1]
        listed = np.array([wordlists.TRAITS.get(word.lower(), 0) for word in words], np.int64)
        self.traits[len(self.words) : self.numbering.size] = spelling.spelling_traits(spelling.lines(plain)) | listed
        self.words += words
        return numbers

    def read(self, texts: list[str], opinions: list[dict[str, Any]]) -> Examples:
        """Tokenize texts, and label each token by a vote. An opinion is a result of `teach.tag`."""
        return self.read_with_firsts(texts, opinions)[0]

    def read_with_firsts(self, texts: list[str], opinions: list[dict[str, Any]]) -> tuple[Examples, NDArray[np.int64]]:
        """Return the number of each text's first token too."""
        encoded = Texts.of(texts)
        pieces = []
        for tokens in tokenizer.split(encoded):
            numbers = self.number(encoded.data, tokens.starts, tokens.ends)
            pieces.append(sentences.split(tokens, Words(numbers, self.traits[numbers])))
        starts, ends, openings = map(np.concatenate, zip(*(tokens for tokens, _ in pieces), strict=True))
        words = np.concatenate([words.numbers for _, words in pieces])
        character = np.concatenate(([0], np.cumsum(encoded.data & 0xC0 != 0x80)))
        hyphenated = np.array(["-" in word[1:-1] for word in self.words])[words]
        votes = np.zeros((len(words), len(penn.NAMES)), np.float32)
        for opinion in opinions:
            theirs = character[encoded.offsets[opinion["spans"][:, 0]]] + opinion["spans"][:, 1]
            order = np.argsort(theirs, kind="stable")
            first = np.searchsorted(theirs[order], character[starts], "right") - 1
            last = np.searchsorted(theirs[order], character[ends], "left") - 1
            joined = hyphenated & (last > first)
            chosen = order[np.where(joined, last, first)]
            tags = np.array([penn.NUMBERS[label] for label in opinion["labels"]], np.uint8)[opinion["tags"][chosen]]
            tags[joined] = HYPHENATED[tags[joined]]
            for column in range(tags.shape[1]):
                votes[np.arange(len(words)), tags[:, column]] += opinion["odds"][chosen, column]
        tags = np.argsort(-votes, axis=1)[:, :KEPT_TAGS]
        odds = np.take_along_axis(votes, tags, axis=1)
        odds /= odds.sum(axis=1, keepdims=True).clip(1e-6)
        examples = Examples(words, openings != 0, tags.astype(np.uint8), odds.astype(np.float16))
        return examples, starts.searchsorted(encoded.offsets[:-1])

    def tagged(self, sentences: list[list[tuple[str, int]]]) -> Examples:
        """Return sentences that are given as words with their tags."""
        words, tags = zip(*chain.from_iterable(sentences), strict=True)
        encoded = Texts.of(words)
        numbers = self.number(encoded.data, encoded.offsets[:-1], encoded.offsets[1:])
        opens = np.array([at == 0 for sentence in sentences for at in range(len(sentence))])
        odds = np.eye(1, KEPT_TAGS, dtype=np.float16).repeat(len(words), axis=0)
        return Examples(numbers, opens, np.uint8(tags)[:, None].repeat(KEPT_TAGS, axis=1), odds)

    def taught(self, data: Path, work: Path) -> list[Examples]:
        """Return each shard of the unlabelled text, with the teachers' tags."""
        texts, shards = corpora.unlabelled_sentences(data), []
        for first in range(0, len(texts), SHARD_SENTENCES):
            opinions = [dict(np.load(work / teacher / f"{first:07}.npz")) for teacher in TEACHERS]
            for opinion in opinions:
                opinion["spans"][:, 0] -= first
            shards.append(self.read(texts[first : first + SHARD_SENTENCES], opinions))
        return shards

    def treebank(self, path: Path) -> Examples:
        """Return a treebank's sentences, with the tags that people gave them."""
        texts, tokens = zip(*corpora.treebank(path), strict=True)
        spans = [(number, start, end) for number, sentence in enumerate(tokens) for start, end, _ in sentence]
        tags = np.array([[penn.NUMBERS.get(tag, penn.XX)] for sentence in tokens for _, _, tag in sentence])
        opinion = {"spans": np.array(spans), "labels": penn.NAMES, "tags": tags, "odds": np.ones(tags.shape)}
        return self.read(list(texts), [opinion])
