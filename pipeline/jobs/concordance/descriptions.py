"""The words that describe a phrase where it is used: "short battery life", and "battery life is short"."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for
from nlp.ranking.subphrases import JOINING
from nlp.tagging import penn
from pipeline.store.columns import as_array, as_numbers, strings, whole

LINK = (
    r"^(?P<verb> (?:is|are|was|were|(?:has|have|had) been|(?:seem|look|feel|sound|taste|remain)(?:s|ed)?|felt|became))"
    r"(?:\b|n['’]t)"
)
"""The verbs that link a subject to an adjective are a closed class."""
NEGATIONS = "not", "n't", "n’t", "no", "never", "neither", "nor", "hardly", "scarcely", "barely", "rarely", "seldom"
DEGREES = "a", "bit", "little"
UNASSERTED = (
    rf"(?i)(?:n['’]t|\b(?:{'|'.join(NEGATIONS)}|cannot|none|nobody|nothing|without|lack\w*|if|unless|whether|wish\w*))\b"
    r"[^;:]*$"
)
"""What stands left of a phrase, if that denies or only supposes what is said of it: "I do not think the"."""
MOST_WORDS = 8


def descriptions(lines: pa.Table, of_a_name: bool) -> tuple[pa.Array, pa.Array]:
    """Return each describing word, and the number of its line."""
    clauses = pc.replace_substring_regex(whole(lines["left"]), r"(?i)^.*\b(?:but|however|although|though)\b", "")
    is_asserted = pc.invert(pc.match_substring_regex(clauses, UNASSERTED)).to_pylist()
    described = *_modifiers(whole(lines["modifiers"]), of_a_name), *_predicates(lines)
    found = [(word, row) for word, row in described if is_asserted[row]]
    return strings(word for word, _ in found), as_array(np.array([row for _, row in found], np.int64))


def _modifiers(modifiers: pa.Array, of_a_name: bool) -> Iterator[tuple[str, int]]:
    """A capitalised word before a name is part of that name, or makes it another's."""
    rows = pc.indices_nonzero(pc.binary_length(modifiers))
    for text, row in zip(modifiers.take(rows).to_pylist(), rows.to_pylist(), strict=True):
        for word in (text if of_a_name else text.lower()).split():
            if word.islower() and word[-1] != "-" and word not in JOINING:
                yield word, row


def _predicates(lines: pa.Table) -> Iterator[tuple[str, int]]:
    verbs = pc.binary_length(pc.struct_field(pc.extract_regex(whole(lines["right"]), LINK), 0))
    rows = pc.indices_nonzero(verbs)
    subjects, rests = (lines[name].take(rows).to_pylist() for name in ("match", "right"))
    texts = Texts.of(subject + rest for subject, rest in zip(subjects, rests, strict=True))
    starts = texts.offsets[:-1] + as_numbers(verbs.take(rows)) + np.array([len(each.encode()) for each in subjects])
    with engine_for() as engine:
        for tagged in engine.tag(texts):
            for line in np.flatnonzero((tagged.starts[0] <= starts) & (starts < tagged.ends[-1])).tolist():
                first, end = tagged.starts.searchsorted([starts[line], texts.offsets[line + 1]]).tolist()
                own = range(first, min(end, first + MOST_WORDS))
                words = [texts.data[tagged.starts[at] : tagged.ends[at]].tobytes().decode().lower() for at in own]
                yield from ((word, rows[line].as_py()) for word in adjectives(words, tagged.tags[own].tolist()))


def adjectives(words: Sequence[str], tags: Sequence[int]) -> Iterator[str]:
    """Yield the adjectives that a complement starts with, past any adverbs. A participle must end its clause."""
    negation = ""
    if words[:1] == ["a"] and not set(words[1:2]).intersection(DEGREES):
        return
    for word, tag, following in zip(words, tags, [*tags[1:], penn.COMMA], strict=False):
        if word in NEGATIONS or word in ("less", "least"):
            negation = "not "
        elif negation and word in ("only", "just"):
            negation = ""
        elif negation and word in ("longer", "more"):
            continue
        elif word in DEGREES or tag in (penn.RB, penn.RBR, penn.CC, penn.COMMA):
            negation *= word != "but"
        elif penn.JJ <= tag <= penn.JJS or (tag == penn.VBN and following in (penn.CC, penn.COMMA, penn.STOP)):
            yield negation + word
        else:
            return
