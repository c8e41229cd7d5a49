"""Score ten keyphrases a page against those that people chose: `python -m benchmarks.keyphrases DATA [--keybert]`."""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

import phrasemill
import yake
from nltk.stem import PorterStemmer

import nlp
from models.training.corpora import records

SETS = {"inspec-dev": "Inspec dev", "semeval2017": "SemEval-2017", "kpcrowd": "KPCrowd"}
TOP = 10
_stem = cache(PorterStemmer().stem)

Method = Callable[[list[str]], list[list[str]]]


def stems(phrase: str) -> str:
    return " ".join(map(_stem, re.findall(r"[^\W_]+", phrase.lower())))


def ours(texts: list[str]) -> list[list[str]]:
    found = defaultdict(list)
    for row in phrasemill.keyphrases(texts=texts, per_page=TOP, workers=1).keyphrases.to_pylist():
        found[row["row"] - 1].append(row["phrase"])
    return [found[number] for number in range(len(texts))]


def by_count(texts: list[str]) -> list[list[str]]:
    return [[key for key, _ in Counter(each.key for each in page).most_common(TOP)] for page in nlp.noun_phrases(texts)]


def with_yake(texts: list[str]) -> list[list[str]]:
    extractor = yake.KeywordExtractor(top=TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(text)] for text in texts]


def keybert() -> Method:
    from keybert import KeyBERT

    model = KeyBERT("sentence-transformers/all-MiniLM-L6-v2")
    return lambda texts: [
        [phrase for phrase, _ in page]
        for page in model.extract_keywords(texts, keyphrase_ngram_range=(1, 2), top_n=TOP)
    ]


def scores(found: list[list[str]], pages: list[dict]) -> tuple[float, float]:
    """Return F1 and precision, on Porter stems, summed over the pages."""
    pairs = [
        (set(map(stems, own)), set(map(stems, page["keyphrases"]))) for own, page in zip(found, pages, strict=True)
    ]
    right, listed = sum(len(own & wanted) for own, wanted in pairs), sum(len(own) for own, _ in pairs)
    return 200 * right / (listed + sum(len(wanted) for _, wanted in pairs)), 100 * right / listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keybert", action="store_true", help="Run KeyBERT too, on 20 left-out pages of each set")
    arguments = parser.parse_args()
    methods: dict[str, Method] = {"phrasemill": ours, "our phrases by count": by_count, "YAKE": with_yake}
    ours(["The harbour crane is tall."])
    print("The score's weights were chosen on the even pages. The odd ones were left out. Times are for a page.")
    for name, title in SETS.items():
        pages = list(records(arguments.data / f"keyphrases/{name}.jsonl.gz"))
        for label, method in methods.items():
            started = time.process_time()
            found = method([page["text"] for page in pages])
            taken = 1000 * (time.process_time() - started) / len(pages)
            (f1, _), (odd, precision) = scores(found, pages), scores(found[1::2], pages[1::2])
            print(f"{title:13} {label:21} F1 {f1:.1f}, left out {odd:.1f}, precision {precision:.1f}; {taken:.2f} ms")
        if arguments.keybert:
            method, few = keybert(), pages[1:40:2]
            started = time.process_time()
            f1, _ = scores(method(texts := [page["text"] for page in few]), few)
            taken = 1000 * (time.process_time() - started) / len(few)
            print(
                f"{title:13} {'KeyBERT':21} F1 {f1:.1f} (ours {scores(ours(texts), few)[0]:.1f}); {taken:.0f} ms a page"
            )


if __name__ == "__main__":
    main()
