"""Count words for `nlp.english.lexicon`, in the text that `models.training.teach` has tagged.

python -m models.training.lexicon DATA WORK models/lexicon.npz
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from models.training import corpora
from models.training.examples import Reader
from nlp.english import lexicon, spelling, traits
from nlp.tagging import penn

FEWEST_USES = 4
PASSAGE_WORDS = 600
OPENINGS_TO_AN_ENDING = 25
EDITED_WEIGHT = 0.2
"""Edited prose only fills the gaps in the web prose, whose frequencies are wanted."""
ENDINGS = (
    *(("ies", "y"), ("s", ""), ("lves", "lf"), ("arves", "arf"), ("zzes", "z"), ("yses", "ysis")),
    *((stem + "es", stem) for stem in ("s", "x", "z", "ch", "sh", "o")),
    *(("wives", "wife"), ("knives", "knife"), ("loaves", "loaf"), ("thieves", "thief"), ("hooves", "hoof")),
    *(("eses", "esis"), ("oses", "osis"), ("ises", "isis"), ("ices", "ex"), ("ices", "ix"), ("men", "man")),
    *(("children", "child"), ("feet", "foot"), ("teeth", "tooth"), ("mice", "mouse"), ("geese", "goose")),
    *(("ria", "rion"), ("mena", "menon"), ("ae", "a"), ("ungi", "ungus"), ("uli", "ulus"), ("lei", "leus")),
)
OWN_MEANING = """news goods arms means customs premises savings earnings odds thanks remains species series physics
    economics politics ethics statistics electronics graphics plastics mechanics dynamics analytics logistics aids
    diabetes clothes dues wares ramen does us its as ms os ios"""
"""Words that look like plurals, and are not the plural of what they look like."""


def find_singulars(tag_counts: dict[str, NDArray[np.float64]]) -> dict[str, str]:
    """Pair each word whose nouns are mostly plural with the likeliest singular that the text holds."""
    singulars = {}
    for word, counts in tag_counts.items():
        if counts[penn.NNS] > max(counts[penn.NN], counts[penn.NNP] / 20) and word not in OWN_MEANING.split():
            stems = [word.removesuffix(ending) + stem for ending, stem in ENDINGS if word.endswith(ending)]
            uses = {stem: tag_counts[stem][penn.NN] for stem in stems if stem in tag_counts and len(stem) > 1}
            if any(uses.values()):
                singulars[word] = max(uses, key=uses.__getitem__)
            elif (guess := lexicon.guess_singular(word)) != word:
                singulars[word] = guess
    return singulars | {"leaves": "leaf", "lives": "life"}


def passages(texts: Iterable[str], singulars: dict[str, str]) -> Iterable[list[str]]:
    """Yield the folded, singular words of each stretch of about a page."""
    for text in texts:
        words = re.findall(r"[^\W\d_]+", lexicon.fold(spelling.plain(spelling.shown(text))))
        for first in range(0, min(len(words), 5 * PASSAGE_WORDS), PASSAGE_WORDS):
            yield [singulars.get(word, word) for word in words[first : first + PASSAGE_WORDS]]


def usage(data: Path, singulars: dict[str, str]) -> tuple[dict[str, float], dict[str, float]]:
    """Return each word's uses per million, and the share of them that repeat it more than chance would."""
    uses: dict[str, float] = defaultdict(float)
    holders: dict[str, float] = defaultdict(float)
    sizes: dict[int, float] = defaultdict(float)
    for texts, weight in (corpora.web_prose(data), 1.0), (corpora.edited_prose(data), EDITED_WEIGHT):
        for passage in passages(texts, singulars):
            sizes[round(len(passage), -1)] += weight
            for word, count in Counter(passage).items():
                uses[word] += weight * count
                holders[word] += weight
    total, lengths, weights = sum(uses.values()), np.array(list(sizes)), np.array(list(sizes.values()))
    by_chance = {word: weights @ -np.expm1(-lengths * count / total) for word, count in uses.items()}
    # A rare word starts from the share that a typical subject word has.
    repeats = {word: 1 - (holders[word] + 5) / (by_chance[word] + 10) for word in uses}
    return {word: count / total * 1e6 for word, count in uses.items()}, repeats


def sentence_openers(data: Path, words: list[str]) -> NDArray[np.bool_]:
    """Say which words follow a full stop and a space so often that a lost space explains "x.word" best."""
    opening: Counter[str] = Counter()
    ending: Counter[str] = Counter()
    whole_pages = (page["text"] for page in corpora.records(data / "boilerplate/wcxb-dev.jsonl.gz"))
    for text in chain(corpora.web_prose(data), corpora.edited_prose(data)):
        opening.update(word.lower() for word in re.findall(r"(?<=[a-z]{3}\. )[A-Z][a-z]*\b(?=[ ,'’])", text))
    for text in chain(whole_pages, corpora.web_prose(data), corpora.edited_prose(data)):
        ending.update(word for _, word in set(re.findall(r"\b(\w\w+)\.([a-z]+)\b", text)))
    return np.array([opening[word] >= OPENINGS_TO_AN_ENDING * (ending[word] + 0.5) for word in words])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work", "model":
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    reader = Reader()
    shards = reader.taught(options.data, options.work)
    tokens, opens, tags, _ = map(np.concatenate, zip(*shards, strict=True))
    words, folded_number = np.unique([lexicon.fold(word) for word in reader.words], return_inverse=True)
    folded, token_traits = folded_number[tokens], reader.traits[tokens]

    # Case says something only inside a sentence that is no heading, and away from other capitals.
    capital, sentence = token_traits & traits.CAPITALISED != 0, np.cumsum(opens) - 1
    letters = token_traits & traits.LETTER != 0
    in_prose = (np.bincount(sentence, letters & ~capital) >= 3 * np.bincount(sentence, capital))[sentence]
    telling = in_prose & ~opens & np.roll(letters, 1)
    lower, seen = (np.bincount(folded[chosen], minlength=len(words)) for chosen in (telling & ~capital, telling))
    tag_counts = np.zeros((len(words), len(penn.NAMES)))
    np.add.at(tag_counts, (folded, tags[:, 0]), 1)
    # How often a word stands where only a modifier can, which tells "fried" from "bought".
    tag, before, after = tags[:, 0], np.roll(tags[:, 0], 1), np.roll(tags[:, 0], -1)
    framed = (after <= penn.NNS) & (opens | np.isin(before, (penn.DT, penn.POSSESSIVE, penn.POS, penn.JJ, penn.CD)))
    framed |= (tag == penn.JJ) & (after <= penn.JJS)
    modifying = np.bincount(folded[framed], minlength=len(words)) / (tag_counts.sum(1) + 2)
    is_word = np.array([word.isalpha() for word in words])
    kept = np.flatnonzero((tag_counts.sum(1) >= FEWEST_USES) & is_word)
    known = words[kept].tolist()

    singulars = find_singulars({word: tag_counts[row] for word, row in zip(known, kept, strict=True)})
    per_million, repeats = usage(options.data, singulars)
    shares = dict(zip(known, ((lower + 0.1) / (seen + 0.4))[kept], strict=True))
    modifier_shares = dict(zip(known, modifying[kept], strict=True))
    listed = sorted({*known, *singulars, *singulars.values()})
    rows, stems = {word: row for row, word in enumerate(listed, 1)}, [singulars.get(word, word) for word in listed]
    np.savez(
        options.model,
        words=spelling.lines("\n".join([*listed, ""])).data,
        singular_rows=np.array([rows.get(singulars.get(word, ""), lexicon.UNKNOWN) for word in listed], np.uint16),
        lower_share=np.array([shares.get(word, 1) for word in listed], np.float16),
        modifier_share=np.array([modifier_shares.get(word, 0) for word in listed], np.float16),
        opens_sentences=sentence_openers(options.data, listed),
        per_million=np.array([per_million.get(stem, 0) for stem in stems], np.float16),
        topicality=np.array([repeats.get(stem, 0.5) for stem in stems], np.float16),
    )


if __name__ == "__main__":
    main()
