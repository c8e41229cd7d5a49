"""Keep each term's likeliest sentences, by the linear model, and compare them with each other."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.spans import hash_spans, hash_texts
from nlp.arrays.texts import Texts
from nlp.definitions import cues
from nlp.definitions.entries import PAGE_NUMBERS
from nlp.definitions.frames import FORMAL, NONE, strength_of
from nlp.definitions.mentions import Mentions
from nlp.definitions.sentences import Numbers, places_of
from nlp.definitions.symbols import Tokens, pattern
from nlp.english.lexicon import fold, lexicon

KEPT, LONGEST = 8, 700
"""The most sentences for one term, and the most bytes of a list that goes on with one."""
MOST_IN_SEQUEL = 50
"""Tokens."""
QUOTED = 3.0
"""Added to the score of a term in quotation marks. Laws define so, and the textbooks that taught the model do not."""
_ITEMS = re.compile(rb"(?:\n+[^\n]{0,400}[^\n.](?=\n))*\n+[^\n]*")
_CODE = re.compile(r"\A[)\]]|\A[a-z]+ |\w_\w|\w\(|[{}\\]")
"""A sentence about identifiers, or one that opens with one, defines no word."""
_LOST_FORMULA = re.compile(r"(?:\b(?:is|are|as|by)|:)[ ,]+(?:where:? \S{1,3} (?:=|is|are)|[.=])|= ?(?:[.,=]|where)")
_FINISHED = pattern("(STOP|COLON|SEMICOLON|DASH) (QUOTE|CLOSE|and|or|CD)* $")
_POINTS_BACK = pattern(
    "^ ([^COMMA]{1,3} COMMA)? (it|this) | ^.{0,5} (this | that be) .{0,9} (called|known|be) | (call | refers to) this"
)
"""As in "This is called a gap". The sentence before says what it is."""
_GOES_ON = pattern("([^COMMA]{1,3} COMMA)? (it|this) | that be | in JJ NNS COMMA")
"""As in "It holds the…" and "In other words,"."""
_INSTRUCTS = pattern("^ (VB|to) | I | you")
"""As in "Suppose that" and "To find it,"."""
_WORD = re.compile(r"[^\W\d]{4,}")


class Candidate(NamedTuple):
    score: float
    hashes: tuple[int, int]
    """Of its sentence and of its page. They settle a tie."""
    written: str
    """The term."""
    sentence: str
    sequel: str
    """The next sentence, if that goes on about the term."""
    page: str
    strength: int
    is_whole: bool
    features: list[float]


class Sentences:
    """The sentences in which some texts mention terms."""

    def __init__(self, texts: Texts, tokens: Tokens, mentions: Mentions) -> None:
        self.texts, self.tokens, self.places = texts, tokens, places_of(texts, tokens, mentions)
        self.features = cues.hashed(tokens, self.places)

    def shortlists(
        self, weights: NDArray[np.float16], name: Callable[[int], str], least: Mapping[int, float]
    ) -> dict[int, list[Candidate]]:
        """Return each term's best distinct sentences, without those that score under its `least`.

        `name` gives a text's name from its number.
        """
        tokens, at = self.tokens, self.places
        scores = QUOTED * (tokens.are("QUOTE", at.first - 1) & tokens.are("QUOTE", at.end) & (at.first > at.opening))
        for row in self.features:
            scores += weights[row]
        own = hash_spans(self.texts.data, tokens.starts[at.opening], tokens.ends[at.closing - 1])
        pages = hash_texts(self.texts)[at.text]
        rows = _best_first(at.term, scores, own, pages)
        rows = rows[scores[rows] >= [least.get(term, -np.inf) for term in at.term[rows].tolist()]]
        found = defaultdict(list)
        for row, measures in zip(rows.tolist(), cues.measured(tokens, at.take(rows)).tolist(), strict=True):
            first, end, opening, closing = (int(each[row]) for each in (at.first, at.end, at.opening, at.closing))
            symbols, sentence = tokens.symbols[opening:closing], self.definition(row)
            plain = self._between(opening, closing)
            strength = strength_of(symbols, first - opening, end - opening)
            is_whole = strength == FORMAL or bool(_FINISHED.search(symbols) and not _CODE.search(sentence))
            is_whole &= strength > NONE or sentence.endswith(plain)  # Any other list holds steps or examples.
            measures += [strength, len(sentence) - len(plain)]
            measures.append(bool(at.line_after[row] and _GOES_ON.match(tokens.symbols, closing)))
            candidate = Candidate(
                scores[row],
                (int(own[row]), int(pages[row])),
                self._between(first, end),
                sentence,
                self._sequel(row) if sentence == plain else "",
                name(int(at.text[row])),
                strength,
                is_whole and not _LOST_FORMULA.search(sentence) and not PAGE_NUMBERS.search(sentence),
                measures,
            )
            found[int(at.term[row])].append(candidate)
        return found

    def definition(self, row: int) -> str:
        """Return a mention's sentence, with the one that it points back to, and the list that it opens."""
        tokens, at, data = self.tokens, self.places, self.texts.data.data
        opening, end = at.opening[row], int(tokens.ends[at.closing[row] - 1])
        if at.in_line[row] and _POINTS_BACK.search(tokens.symbols[opening : at.first[row]]):
            opening = tokens.bounds[at.sentence[row] - 1]
        if bytes(data[end - 3 : end]).endswith((b":", "—".encode())):
            items = _ITEMS.match(bytes(data[end : min(end + LONGEST, self.texts.offsets[at.text[row] + 1])]))
            end += items.end() if items else 0
        return self._text(tokens.starts[opening], end)

    def _sequel(self, row: int) -> str:
        tokens, at = self.tokens, self.places
        if not at.line_after[row]:
            return ""
        first, end = at.closing[row], tokens.bounds[at.sentence[row] + 2]
        symbols, sentence = tokens.symbols[first:end], self._between(first, end)
        goes_on = (_GOES_ON.match(symbols) or at.until_next[row] == 1) and not _INSTRUCTS.search(symbols)
        is_whole = tokens.are("STOP", end - 1) and not _CODE.search(sentence) and not _LOST_FORMULA.search(sentence)
        return sentence if goes_on and is_whole and end - first <= MOST_IN_SEQUEL else ""

    def _between(self, first: int, end: int) -> str:
        return self._text(self.tokens.starts[first], self.tokens.ends[end - 1])

    def _text(self, start: int, end: int) -> str:
        return " ".join(str(self.texts.data.data[start:end], "utf-8", "ignore").split())


def _best_first(
    terms: Numbers, scores: NDArray[np.floating], own: NDArray[np.uint64], pages: NDArray[np.uint64]
) -> Numbers:
    """Return the rows of each term's KEPT best sentences, each sentence once."""
    order = np.lexsort((pages, own, -scores, terms))
    order = order[np.sort(np.unique((own + terms.astype(np.uint64))[order], return_index=True)[1])]
    return order[np.arange(len(order)) - terms[order].searchsorted(terms[order]) < KEPT]


def best_of(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Join shortlists of one term, in the order that `Sentences.shortlists` has."""
    distinct: dict[int, Candidate] = {}
    for each in sorted(candidates, key=lambda each: (-each.score, *each[1:])):
        distinct.setdefault(each.hashes[0], each)
    return list(distinct.values())[:KEPT]


class Offer(NamedTuple):
    """A candidate, with or without its sequel."""

    candidate: Candidate
    text: str
    has_sequel: bool


def compared(candidates: Sequence[Candidate], uses: int) -> tuple[list[Offer], NDArray[np.float32]]:
    """Return the offers from the shortlist of a term that the texts use so many times, and the trees' features."""
    offers = [Offer(each, each.sentence, False) for each in candidates]
    offers += [Offer(each, f"{each.sentence} {each.sequel}", True) for each in candidates if each.sequel]
    term, count = fold(candidates[0].written).split(), len(candidates)
    words = [set(_WORD.findall(each.text.lower())).difference(term) for each in offers]
    vocabulary = sorted(set().union(*words))
    frequencies = lexicon().frequencies([*term, *vocabulary])
    has = np.array([[word in own for word in vocabulary] for own in words], float)
    rarity = np.log(1e4 / (frequencies[len(term) :] + 1)).clip(0)
    scores = np.array([each.candidate.score for each in offers])
    odds = np.exp(scores - scores[0]) / np.exp(scores[:count] - scores[0]).sum()
    # A text repeats the words that define a term, in its summary and wherever it explains the term again.
    holds = np.array([[other.sentence in each.text for other in candidates] for each in offers])
    shared, sizes = (has * rarity) @ has[:count].T * ~holds, has @ rarity + 1
    repeated, covered = has @ (has[:count].sum(0) > 1), shared / sizes[:count]
    on_page = np.array([each.candidate.features[cues.ON_PAGE] for each in offers])
    columns = [scores, scores - scores[0], odds, holds @ odds[:count], on_page / max(uses, 1), on_page / on_page.max()]
    columns += [has.sum(1), sizes, sizes / (has.sum(1) + 1), sizes / sizes[:count].sum(), shared.max(1), shared.mean(1)]
    columns += [shared.max(1) / sizes, covered.max(1), (covered + holds) @ odds[:count], covered @ odds[:count]]
    columns += [repeated, repeated / (has[:count].sum(0) > 1).sum().clip(1), has @ (has[:count].sum(0) > 2)]
    columns.append(np.array([len(each.text) - len(each.candidate.sentence) for each in offers]))
    columns += [np.full(len(scores), each) for each in (uses, frequencies[: len(term)].min(initial=1e3), scores[0])]
    return offers, np.hstack([[each.candidate.features for each in offers], np.transpose(columns)], dtype=np.float32)
