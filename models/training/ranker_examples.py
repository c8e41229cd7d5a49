"""The labelled phrases that teach the ranker: rows of corpora with term lists, and our own lists."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import phrasemill
from numpy.typing import NDArray

from models.training.ranker_words import as_keys
from nlp.arrays.texts import Texts
from nlp.ranking.evidence import Nesting, evidence
from nlp.ranking.subphrases import Phrases
from nlp.ranking.termhood import KINDS, kinds_of, shapes_of
from pipeline.store.columns import as_flags
from pipeline.tasks.rank import scoring
from pipeline.tasks.rank.nested_counts import UserTerms
from pipeline.tasks.rank.phrases import Part, corpus_of

LABELS = Path(__file__).with_name("ranker_labels")
MOST_MODIFIERS = 4


class Examples(NamedTuple):
    """Phrases of one kind, from one kind of text."""

    text: str
    kind: str
    is_subject: NDArray[np.bool_]
    shapes: NDArray[np.int32]
    words: NDArray[np.int32]
    """The rows of the first MOST_MODIFIERS modifiers, with -1 for none, and then that of the last word."""
    features: NDArray[np.float32] | None = None
    """Those of `nlp.ranking.focus`, for phrases that come with a corpus."""
    evidence: NDArray[np.float64] | None = None
    is_own: bool = False
    cuts: int = 1
    """In how many ways its corpus was cut into pages. They share one corpus's weight."""


def own_labels() -> dict[str, dict[str, dict[str, bool]]]:
    """Return, for each kind of text and then of phrase, whether each listed phrase is a subject."""
    labels: dict[str, dict[str, dict[str, bool]]] = {}
    for path in sorted(LABELS.glob("*.txt")):
        for kind, label, listed in re.findall(r"\[(\w+)s: (\w+)\]\n([^[]*)", path.read_text(encoding="utf-8")):
            of_kind = labels.setdefault(path.stem, {}).setdefault(kind, {})
            of_kind.update(dict.fromkeys(map(str.strip, listed.split(",")), label == "subjects"))
    return labels


def term_list(path: Path) -> Callable[[str], bool]:
    """Return a test of whether a file lists a phrase. Case, hyphens and a regular plural make no difference."""
    listed = set(path.read_text(encoding="utf-8").lower().replace("-", " ").splitlines())

    def is_listed(phrase: str) -> bool:
        plain = phrase.lower().replace("-", " ")
        return not listed.isdisjoint((plain, plain + "s", plain + "es", plain.removesuffix("s")))

    return is_listed


def without_corpus(text: str, kind: str, labels: dict[str, bool], keys: Sequence[str] = ()) -> Examples:
    phrases = Phrases(Texts.of(keys or as_keys(list(labels))), Texts.of(labels))
    rows, firsts, lasts = phrases.word_rows, phrases.words.firsts[:-1, None], phrases.words.firsts[1:, None] - 1
    places = firsts + np.arange(MOST_MODIFIERS)
    chosen = np.hstack([np.where(places < lasts, rows.take(places, mode="clip"), -1), rows[lasts]])
    shapes = shapes_of(phrases, np.full(len(labels), kind == "name"))
    return Examples(text, kind, np.array(list(labels.values())), shapes, chosen)


def in_corpus(
    text: str, source: Path | list[str], labels: Mapping[str, Callable[[str], bool | None]], most: Mapping[str, int]
) -> Iterator[Examples]:
    """Yield a corpus's rows of each kind that have a label: all, or the `most` that have the most evidence."""
    with tempfile.TemporaryDirectory() as cache, Part(1, UserTerms({})) as part:
        phrasemill.rank(source, cache=cache, top=1, workers=1)
        merged = sorted(map(str, Path(cache).glob("merged/*.parquet")))
        corpus, found, features, weights = corpus_of(merged), [], [], []
        subject = part.count_alone(merged, corpus)
        for listed, nested in part.with_nesting():
            rows, nesting = listed.filter(listed["ranked"]), Nesting(*nested[as_flags(listed["ranked"])[1]].T)
            kinds, usage = (
                kinds_of(scoring.is_name_in(rows), as_flags(rows["spaced"])[1]),
                scoring.usage_of(rows, corpus),
            )
            found += zip(kinds.tolist(), rows["phrase"].to_pylist(), rows["key"].to_pylist(), strict=True)
            features.append(scoring.focus_features(rows["slots"], usage, nesting, corpus, subject).T)
            weights.append(evidence(usage, nesting, corpus, 0))
    weight = np.concatenate(weights)
    order = sorted(range(len(found)), key=lambda row: (-weight[row], found[row][2][::-1]))
    for kind, label in labels.items():
        judged = ((row, label(found[row][1])) for row in order if KINDS[found[row][0]] == kind)
        chosen = dict(islice((pair for pair in judged if pair[1] is not None), most.get(kind)))
        keys = [found[row][2] for row in chosen]
        examples = without_corpus(text, kind, {found[row][1]: bool(chosen[row]) for row in chosen}, keys)
        yield examples._replace(features=np.vstack(features)[list(chosen)], evidence=weight[list(chosen)])
