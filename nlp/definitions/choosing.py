"""Choose each term's definition, or none, from what all the texts offer. `models/definitions.md` has the figures."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from nlp import weights
from nlp.arrays.texts import Texts
from nlp.definitions.entries import entries
from nlp.definitions.frames import DEFINING, EXPLICIT, FORMAL, STRONG, WEAK
from nlp.definitions.mentions import Mentions, Terms
from nlp.definitions.sentences import candidates
from nlp.definitions.symbols import SYMBOLS, tokens_of

LEAST_SCORE = 0.5
"""The least score of a definition. A score is the model's log odds against having none, plus its constant."""
BONUS = {FORMAL: 10.0, EXPLICIT: 2.0, STRONG: 0.0, WEAK: 0.0}
"""Added for a frame's strength. The training textbooks have too few of the first two for the model to weigh them."""
IN_GLOSSARY, IN_LIST = 20.0, 5.0
PERSONAL, LEAST_IF_PERSONAL = 0.035, 5.0
"""Texts in which this share of the tokens are "I", "was", "very", "good" and the like hold opinions. There, only a
definition that scores this much is believed."""
TEACHING, UNTAUGHT_TOKENS, LEAST_IF_NOT_TEACHING = 4e-4, 10_000, 2.7
"""Texts with more than TEACHING defining sentences per token are taken for textbooks, where a term's first mention
mostly defines it. UNTAUGHT_TOKENS are added to the length, so that a short text needs more. In any other text a loose
sentence is rejected, and the rest need LEAST_IF_NOT_TEACHING."""
MANY_USES = 100
"""Textbooks have few terms with more. In a manual, one of such a term's sentences scores well by chance."""
LONGEST = 700
_PERSONAL = [SYMBOLS[name] for name in ("I", "was", "very", "good")]
_ITEMS = re.compile(rb"(?:\n+[^\n]{0,400}[^\n.](?=\n))*\n+[^\n]*")


class Definition(NamedTuple):
    score: float
    sentence: str
    page: str


def uses_feature(strength: str, uses: int) -> str:
    """A term that is used all the time will stand in some frame by chance."""
    return f"uses={strength}|{uses.bit_length()}"


@cache
def shipped() -> dict[str, float]:
    model = weights.load("definitions")
    return dict(zip(model["features"].tobytes().decode().split("\n"), model["weights"].tolist(), strict=True))


class Definitions:
    """The best sentences so far. What is chosen does not depend on how the texts are split or ordered."""

    def __init__(self, model: Mapping[str, float] | None = None) -> None:
        self._model = model
        self._best: defaultdict[int, dict[tuple[str, bool], Definition]] = defaultdict(dict)
        self._tokens: Counter[str] = Counter()

    def read(self, texts: Texts, mentions: Mentions, name: Callable[[int], str]) -> None:
        """Look at some texts' sentences. `name` gives a text's name from its number."""
        if (tokens := tokens_of(texts)) is None:
            return
        self._tokens.update(all=len(tokens.symbols), personal=sum(map(tokens.symbols.count, _PERSONAL)))
        self._tokens["defining"] += sum(map(len, map(DEFINING.findall, tokens.by_text(texts))))
        model, data = self._model or shipped(), texts.data.data
        for each in candidates(texts, tokens, mentions):
            score = BONUS[each.strength] + sum(model.get(feature, 0.0) for feature in each.features)
            end = each.end
            if bytes(data[end - 3 : end]).endswith((b":", "—".encode())):
                items = _ITEMS.match(bytes(data[end : min(end + LONGEST, texts.offsets[each.text + 1])]))
                end += items.end() if items else 0
            sentence = str(data[each.start : end], "utf-8", "ignore")
            self._offer(each.term, (each.strength, each.is_loose), Definition(score, sentence, name(each.text)))

    def read_lists(self, texts: Texts, terms: Terms, name: Callable[[int], str]) -> None:
        """Look at some texts' own glossaries. Give them whole, since a term alone on a line looks like a menu's."""
        for term, text, score, sentence in _listed(texts, terms):
            self._offer(term, ("listed", False), Definition(score, sentence, name(text)))

    def add(self, other: "Definitions") -> None:
        self._tokens += other._tokens
        for term, offers in other._best.items():
            for kind, definition in offers.items():
                self._offer(term, kind, definition)

    def of(self, term: int, uses: int) -> Definition | None:
        """Return the definition of a term that the texts use so many times."""
        model, personal = self._model or shipped(), self._tokens["personal"] > PERSONAL * (self._tokens["all"] + 100)
        teaches = self._tokens["defining"] > TEACHING * (self._tokens["all"] + UNTAUGHT_TOKENS)
        doublings = math.log2(max(uses / MANY_USES, 1))
        by_chance = {WEAK: 1.5 * doublings, STRONG: 0.5 * doublings, EXPLICIT: 0.5 * doublings}
        offers = [
            each._replace(score=each.score + model.get(uses_feature(strength, uses), 0.0) - by_chance.get(strength, 0))
            for (strength, loose), each in self._best.get(term, {}).items()
            if not (personal and strength == WEAK) and (teaches or not loose)
        ]
        best = max(offers, default=None)
        if best is None or best.score < (
            LEAST_IF_PERSONAL if personal else LEAST_SCORE if teaches else LEAST_IF_NOT_TEACHING
        ):
            return None
        sentence = " ".join(best.sentence.split())
        return best._replace(sentence=sentence[:LONGEST].rpartition(" ")[0] + "…" if sentence[LONGEST:] else sentence)

    def _offer(self, term: int, kind: tuple[str, bool], definition: Definition) -> None:
        self._best[term][kind] = max(definition, self._best[term].get(kind, definition))


def _listed(texts: Texts, terms: Terms) -> Iterator[tuple[int, int, float, str]]:
    """Yield the term, text, score and definition of each entry of a list."""
    found = [
        (text, entry, head)
        for text, page in enumerate(texts.strings())
        for entry in entries(page)
        for head in [entry.head, *[entry.aside] * entry.aside[:2].isupper()]
    ]
    written = Texts.of(head for _, _, head in found)
    named = terms.find(written)
    whole = named.only(named.end - named.start == np.diff(written.offsets)[named.text])
    for term, row in zip(whole.term.tolist(), whole.text.tolist(), strict=True):
        text, entry, _ = found[row]
        # The command SET is not the word "set".
        if entry.in_glossary or terms.in_capitals[term] or not entry.head.isupper():
            yield term, text, IN_GLOSSARY if entry.in_glossary else IN_LIST, entry.definition
