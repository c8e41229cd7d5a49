"""Choose each term's definition, or none, from what all the texts offer. `models/definitions.md` has the figures."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.texts import Texts
from nlp.definitions.entries import entries
from nlp.definitions.frames import DEFINING, EXPLICIT, FORMAL, NAMES_A_KIND, NONE
from nlp.definitions.mentions import Mentions, Terms
from nlp.definitions.shortlist import KEPT, LONGEST, Candidate, Offer, Sentences, best_of, compared
from nlp.definitions.symbols import SYMBOLS, tokens_of

IN_GLOSSARY, IN_FORMAL_FRAME, IN_LIST = 4.0, 2.0, 1.0
"""Scores that beat any of the model's, which are chances."""
SEQUEL_COST = 0.03
"""A second sentence must add this much to the chance."""
PERSONAL = 0.035
"""Texts in which this share of the tokens are "I", "was", "very", "good" and the like hold opinions. There, a sentence
must say that it defines."""
TEACHING, UNTAUGHT_TOKENS = 4e-4, 10_000
"""Texts with more than TEACHING defining sentences per token are taken for textbooks, like those that the model learned
from. UNTAUGHT_TOKENS are added to the length, so that a short text needs more."""
LEAST_IF_FRAMED = 0.2
"""In any other text, a definition is one sentence in one of the frames, with at least this chance."""
MANY_USES = 100
"""Of a term with more, some sentence scores well by luck. So it needs both a frame and the model's least chance."""
_PERSONAL = [SYMBOLS[name] for name in ("I", "was", "very", "good")]

Model = Mapping[str, NDArray[Any]]
"""The `linear` weights, the arrays of the trees' nodes, and the `least` chance of a definition in a textbook."""


class Definition(NamedTuple):
    score: float
    sentence: str
    page: str


@cache
def shipped() -> Model:
    return weights.load("definitions")


def chances(model: Model, features: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return the trees' estimate, for each row of features, that its text is a definition. A leaf is its own child."""
    rows, nodes = np.arange(len(features))[:, None], np.tile(model["roots"], (len(features), 1))
    for _ in range(model["depth"]):
        goes_right = features[rows, model["feature"][nodes]] > model["threshold"][nodes]
        nodes = model["children"].take(2 * nodes + goes_right)
    return 1 / (1 + np.exp(-model["value"][nodes].sum(axis=1, dtype=float)))


class Definitions:
    """The best sentences so far. What is chosen does not depend on how the texts are split or ordered."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or shipped()
        self._shortlists: dict[int, list[Candidate]] = {}
        self._listed: dict[int, Definition] = {}
        self._tokens: Counter[str] = Counter()

    def read(self, texts: Texts, mentions: Mentions, name: Callable[[int], str]) -> None:
        """Look at some texts' sentences. `name` gives a text's name from its number."""
        if (tokens := tokens_of(texts)) is None:
            return
        self._tokens.update(all=len(tokens.symbols), personal=sum(map(tokens.symbols.count, _PERSONAL)))
        self._tokens["defining"] += sum(map(len, map(DEFINING.findall, tokens.by_text(texts))))
        least = {term: own[-1].score for term, own in self._shortlists.items() if len(own) == KEPT}
        for term, own in Sentences(texts, tokens, mentions).shortlists(self._model["linear"], name, least).items():
            self._shortlists[term] = best_of([*self._shortlists.get(term, ()), *own])

    def read_lists(self, texts: Texts, terms: Terms, name: Callable[[int], str]) -> None:
        """Look at some texts' own glossaries. Give them whole, since a term alone on a line looks like a menu's."""
        for term, text, score, sentence in _listed(texts, terms):
            entry = Definition(score, " ".join(sentence.split()), name(text))
            self._listed[term] = max(entry, self._listed.get(term, entry))

    def of(self, term: int, uses: int) -> Definition | None:
        """Return the definition of a term that the texts use so many times."""
        listed = self._listed.get(term)
        found = [listed] if listed and (listed.score == IN_GLOSSARY or not self._is_personal()) else []
        if term in self._shortlists:
            offers, features = compared(self._shortlists[term], uses)
            for offer, chance in zip(offers, chances(self._model, features).tolist(), strict=True):
                if offer.candidate.is_whole and (score := self._score(offer, chance, uses)):
                    found.append(Definition(score, offer.text, offer.candidate.page))
        best = max(found, default=None)
        if best is None or len(best.sentence) <= LONGEST:
            return best
        return best._replace(sentence=best.sentence[:LONGEST].rpartition(" ")[0] + "…")

    def _is_personal(self) -> bool:
        return self._tokens["personal"] > PERSONAL * (self._tokens["all"] + 100)

    def _score(self, offer: Offer, chance: float, uses: int) -> float:
        """Return 0 for an offer that is not believed."""
        strength, tokens = offer.candidate.strength, self._tokens
        if strength == FORMAL:
            return 0 if offer.has_sequel else IN_FORMAL_FRAME + chance
        is_likely, is_rare = chance >= float(self._model["least"]), uses <= MANY_USES
        if self._is_personal():
            is_believed = strength == EXPLICIT and not offer.has_sequel
        elif tokens["defining"] > TEACHING * (tokens["all"] + UNTAUGHT_TOKENS):
            is_believed = is_likely and (is_rare or strength > NONE)
        else:
            is_likely |= is_rare and (strength == EXPLICIT or chance >= LEAST_IF_FRAMED)
            is_believed = is_likely and strength > NONE and not offer.has_sequel
        return is_believed * (chance - SEQUEL_COST * offer.has_sequel)


def _listed(texts: Texts, terms: Terms) -> Iterator[tuple[int, int, float, str]]:
    """Yield the term, text, score and definition of each entry of a list."""
    found = [
        (text, entry, head)
        for text, page in enumerate(texts.strings())
        for entry in entries(page)
        for head in [
            entry.head,
            *[entry.aside] * (entry.aside[:2].isupper() and entry.aside[0] == entry.head[0].upper()),
        ]
    ]
    written = Texts.of(head for _, _, head in found)
    named = terms.find(written)
    whole = named.only(named.end - named.start == np.diff(written.offsets)[named.text])
    bodies = Texts.of(found[row][1].definition for row in whole.text.tolist())
    symbols = tokens.by_text(bodies) if (tokens := tokens_of(bodies)) else []
    for term, row, own in zip(whole.term.tolist(), whole.text.tolist(), symbols, strict=True):
        text, entry, _ = found[row]
        is_its_word = terms.in_capitals[term] or not entry.head.isupper()  # The command SET is not the word "set".
        # After a name come a dateline's news, or the items of a list by state.
        is_entry = is_its_word and not terms.is_name[term] and (entry.in_order or NAMES_A_KIND.match(own))
        if entry.in_glossary or is_entry:
            yield term, text, IN_GLOSSARY if entry.in_glossary else IN_LIST, entry.definition
