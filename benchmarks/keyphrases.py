"""Score ten keyphrases a page against the labelled ones: `python -m benchmarks.keyphrases DATA [--keybert]`."""

import argparse
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import phrasemill
import yake

import nlp
from models.training.corpora import records
from models.training.keyphrases import labelled, stems

SETS = {"inspec-dev": "Inspec dev", "semeval2017": "SemEval-2017", "kpcrowd": "KPCrowd"}
TOP = 10

Method = Callable[[list[str]], list[list[str]]]


def ours(texts: list[str], **flags: int) -> list[list[str]]:
    found = defaultdict(list)
    for row in phrasemill.keyphrases(texts=texts, per_page=TOP, workers=1, **flags).keyphrases.to_pylist():
        found[row["row"] - 1].append(row["phrase"])
    return [found[number] for number in range(len(texts))]


def by_count(texts: list[str]) -> list[list[str]]:
    return [top(Counter(keys)) for keys in our_phrases(texts)]


def by_tf_idf(texts: list[str]) -> list[list[str]]:
    return [top(page) for page in tf_idf(our_phrases(texts))]


def by_tf_idf_of_words(texts: list[str]) -> list[list[str]]:
    """Rank our phrases by the sum of their words' TF-IDF."""
    weights = tf_idf(stems(text).split() for text in texts)
    return [
        top(Counter({key: sum(page[word] for word in stems(key).split()) for key in keys}))
        for keys, page in zip(our_phrases(texts), weights, strict=True)
    ]


def plain_tf_idf(texts: list[str]) -> list[list[str]]:
    """Rank all runs of one to three words that hold no stop word and no punctuation."""
    stop_words = yake.KeywordExtractor().stopword_set

    def runs(text: str) -> Iterable[str]:
        words = re.findall(r"\w+|[^\w -]", text.lower())
        found = (words[at : at + size] for size in (1, 2, 3) for at in range(len(words) - size + 1))
        return (" ".join(run) for run in found if all(map(str.isalpha, run)) and stop_words.isdisjoint(run))

    return [top(page) for page in tf_idf(map(runs, texts))]


def our_phrases(texts: list[str]) -> list[list[str]]:
    return [[each.key for each in page] for page in nlp.noun_phrases(texts)]


def tf_idf(pages: Iterable[Iterable[str]]) -> list[Counter]:
    counts = list(map(Counter, pages))
    spread = Counter(term for page in counts for term in page)
    return [Counter({term: page[term] * math.log(len(counts) / spread[term]) for term in page}) for page in counts]


def top(weights: Counter) -> list[str]:
    return [term for term, _ in weights.most_common(TOP)]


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


def f1(found: list[list[str]], pages: list[dict]) -> float:
    """Return F1 on Porter stems, summed over the pages."""
    pairs = [
        (set(map(stems, own)), set(map(stems, page["keyphrases"]))) for own, page in zip(found, pages, strict=True)
    ]
    return 200 * sum(len(own & wanted) for own, wanted in pairs) / sum(len(own) + len(wanted) for own, wanted in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keybert", action="store_true", help="Run KeyBERT too, on 20 odd pages of each set")
    arguments = parser.parse_args()
    methods: dict[str, Method] = {
        "phrasemill": ours,
        "phrasemill, --max-words 1": partial(ours, max_words=1),
        "our phrases by count": by_count,
        "our phrases by TF-IDF": by_tf_idf,
        "by their words' TF-IDF": by_tf_idf_of_words,
        "plain TF-IDF": plain_tf_idf,
        "YAKE": with_yake,
    }
    sets = {title: list(records(arguments.data / f"keyphrases/{name}.jsonl.gz")) for name, title in SETS.items()}
    sets["US news"] = list(labelled(arguments.data, "news/allsides-2014"))
    ours(["The harbour crane is tall."])
    print("No weight was fitted on these sets. The even pages were looked at to choose the features.")
    for title, pages in sets.items():
        for label, method in methods.items():
            started = time.process_time()
            found = method([page["text"] for page in pages])
            taken = 1000 * (time.process_time() - started) / len(pages)
            odd = f1(found[1::2], pages[1::2])
            print(f"{title:13} {label:26} F1 {f1(found, pages):.1f}, on odd pages {odd:.1f}; {taken:.2f} ms a page")
        if arguments.keybert:
            few = pages[1:40:2]
            texts = [page["text"] for page in few]
            print(f"{title:13} {'KeyBERT':26} F1 {f1(keybert()(texts), few):.1f}, ours {f1(ours(texts), few):.1f}")


if __name__ == "__main__":
    main()
