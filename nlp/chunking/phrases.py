"""Find the noun phrases of texts. The pipeline and the library both come through here."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import having
from nlp.arrays.texts import Texts
from nlp.chunking import bounds, candidates, grammar, joining, keys, rejection, retagging
from nlp.chunking.grammar import DEFAULT, compile_grammar
from nlp.chunking.user_terms import UserTerms
from nlp.english import traits
from nlp.names import uses
from nlp.names.use_bits import TENTATIVE
from nlp.tagging import tokenizer
from nlp.tagging.engines import Engine, FastEngine, Tagged

_idle: defaultdict[tuple[str, str], list[Engine]] = defaultdict(list)


class Found(NamedTuple):
    """Some phrases, in the order of the text. Positions are bytes from the start of the phrase's own text."""

    text: NDArray[np.int32]
    """The number of that text."""
    start: NDArray[np.int32]
    end: NDArray[np.int32]
    sentence_start: NDArray[np.int32]
    sentence_end: NDArray[np.int32]
    sentence: NDArray[np.int64]
    """A hash that copies of the sentence share."""
    flags: NDArray[np.uint8]
    """See `nlp.names.use_bits`."""
    key: Texts
    spelling: Texts


@contextmanager
def engine_for(name: str = "fast", spacy_model: str = "en_core_web_sm") -> Iterator[Engine]:
    """Borrow an engine from a pool. An engine's vocabulary changes as it reads, so threads cannot share one."""
    idle = _idle[name, spacy_model]
    try:
        engine = idle.pop()
    except IndexError:
        engine = load_engine(name, spacy_model)
    try:
        yield engine
    finally:
        idle.append(engine)


def drop_engines() -> None:
    """Free the idle engines. One that has read much text holds 100 MB or more of vocabulary."""
    _idle.clear()


def load_engine(name: str = "fast", spacy_model: str = "en_core_web_sm") -> Engine:
    """Return a new engine: `fast`, `spacy` or `nltk`."""
    if name == "fast":
        return FastEngine()
    from nlp.tagging import spacy_nltk

    return spacy_nltk.SpacyEngine(spacy_model) if name == "spacy" else spacy_nltk.NltkEngine()


def find(
    texts: Texts, engine: Engine, grammar: str | None, drops: Counter[tuple[str, str]], terms: UserTerms | None = None
) -> list[Found]:
    """Return the matches of a tag pattern or, with none, the project's own phrases. `drops` counts (unit, reason).

    The project's own include longer candidates, which overlap the others and have the flag TENTATIVE.
    """
    found = []
    for tagged in engine.tag(texts):
        places = uses.capital_places(tagged)
        chunks = chunks_of(texts.data, tagged, engine, places, grammar, drops)
        if terms is not None:
            chunks = terms.kept_whole(texts.data, tagged, engine.vocabulary, chunks)
        tentative = np.zeros(len(chunks), np.bool_)
        if grammar is None:
            chunks, tentative = candidates.added(tagged, engine.vocabulary.stems, chunks)
        positions, sentences = keys.positions(texts, tagged, engine.vocabulary, chunks)
        strings = keys.keys_and_spellings(texts.data, tagged, engine.vocabulary, chunks)
        flags = uses.use_flags(tagged, engine.vocabulary, places, chunks) | tentative * np.uint8(TENTATIVE)
        found.append(Found._make([*positions, sentences, flags, *strings]))
    return found


def spans(tagged: Tagged, chunks: NDArray[np.int32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return where chunks start and end, in bytes from the start of all the texts."""
    return tagged.starts.take(chunks[:, 0]), tagged.ends.take(chunks[:, 1] - 1)


def chunks_of(
    data: NDArray[np.uint8],
    tagged: Tagged,
    engine: Engine,
    places: NDArray[np.uint8],
    grammar: str | None,
    drops: Counter[tuple[str, str]],
) -> NDArray[np.int32]:
    """Return the phrases among some tokens, as rows of first token and the token after the last."""
    drops["tokens", "oversize"] += len(having(tagged.traits, traits.OVERSIZE))
    drops["sentences", "cut for length"] += int(np.count_nonzero(tagged.openings == tokenizer.CUT))
    if grammar is not None:
        chunks = chunk(tagged.tags, tagged.openings, compile_grammar(grammar))
        broken = having(tagged.traits, traits.OVERSIZE | traits.DAMAGED | traits.BLANK)
        return chunks[broken.searchsorted(chunks[:, 0]) == broken.searchsorted(chunks[:, 1])]
    tags, barriers = tagged.tags.copy(), tagged.openings.copy()
    bounds.mark(tagged, engine.vocabulary, places, tags, barriers)
    retagging.retag(tagged, places, tags)
    joining.join(data, tagged, engine.vocabulary.stems, tags, barriers)
    code_marks = rejection.mark_code(tagged, engine.vocabulary, barriers)
    return rejection.kept(tagged, code_marks, chunk(tags, barriers, compile_grammar(DEFAULT)), drops)


def chunk(tags: NDArray[np.uint8], barriers: NDArray[np.uint8], automaton: grammar.Automaton) -> NDArray[np.int32]:
    """Return the longest matches, from the left, as rows of first token and the token after the last.

    Matches never overlap, and a token with a barrier can only be the first of one.
    """
    chunks = np.empty((len(tags), 2), np.int32)
    return chunks[: _chunk(tags, barriers, automaton.moves, automaton.accepts, chunks)]


@kernel
def _chunk(
    tags: NDArray[np.uint8],
    barriers: NDArray[np.uint8],
    moves: NDArray[np.int16],
    accepts: NDArray[np.bool_],
    chunks: NDArray[np.int32],
) -> int:
    count = first = 0
    while first < len(tags):
        state, token, end = moves[grammar.START, tags[first]], first + 1, first
        while state != grammar.DEAD:
            if accepts[state]:
                end = token
            if token == len(tags) or barriers[token]:
                break
            state = moves[state, tags[token]]
            token += 1
        if end > first:
            chunks[count, 0], chunks[count, 1] = first, end
            count += 1
        first = max(end, first + 1)
    return count
