"""Gather the compounds of `nlp.english.lexicon`, from the vectors of `en_core_web_lg` and the lexicon's prose.

python -m models.training.compounds DATA models/compounds.npz
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

import numpy as np

from models.training import corpora
from models.training.ranker_words import read_vectors
from nlp.english import spelling
from nlp.english.lexicon import TWO_PARTS, lexicon

SAME_MEANING = 0.7
"""The cosine of the two spellings' vectors. "Co-op" and "coop" have 0.65."""
SOLID_PER_OPEN = 4
"""A hyphen otherwise stands for a space, so "ice-cream" stays with "ice cream"."""


def alike_when_solid() -> list[list[str]]:
    """Return the singular and plural of each hyphenated word that means the same as its solid spelling."""
    _, rows, vectors = read_vectors()
    words = [word for word in rows if TWO_PARTS.fullmatch(word) and word.replace("-", "") in rows]
    by_singular = defaultdict(list)
    for word, singular in zip(words, lexicon().singulars([word.replace("-", "") for word in words]), strict=True):
        by_singular[singular].append(word)

    def cosine(word: str) -> float:
        one, other = vectors[rows[word]], vectors[rows[word.replace("-", "")]]
        return one @ other / np.linalg.norm(one) / np.linalg.norm(other)

    return [forms for forms in by_singular.values() if cosine(forms[0]) >= SAME_MEANING]  # The commonest decides.


def words_and_pairs(data: Path) -> Counter[str]:
    uses: Counter[str] = Counter()
    for text in map(str.lower, chain(corpora.web_prose(data), corpora.edited_prose(data))):
        uses.update(re.findall(r"[\w-]+", text) + re.findall(r"(?<![\w-])(?=(\w+ \w+)(?![\w-]))", text))
    return uses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    uses, listed = words_and_pairs(options.data), set()
    for forms in alike_when_solid():
        solid, spaced = (sum(uses[form.replace("-", joint)] for form in forms) for joint in ("", " "))
        if solid > SOLID_PER_OPEN * spaced:
            # Both numbers must be listed, or they would no longer share a row.
            singular = min(forms, key=len)
            [stem] = lexicon().singulars([singular.replace("-", "")])
            joint = singular.index("-")
            listed |= {*forms, *(f"{form[:joint]}-{form[joint:]}" for form in (stem, *plurals(stem)))}
    np.savez(options.model, words=spelling.lines("\n".join([*sorted(listed), ""])).data)


def plurals(singular: str) -> list[str]:
    guesses = [f"{singular}s", f"{singular}es", f"{singular[:-1]}ies", f"{singular[:-2]}en"]
    return [guess for guess, own in zip(guesses, lexicon().singulars(guesses), strict=True) if own == singular]


if __name__ == "__main__":
    main()
