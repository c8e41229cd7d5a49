"""Time each function of `nlp` on one sentence and on many pages, beside spaCy and langdetect.

python -m benchmarks.library DATA
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import langdetect
import spacy

import nlp
from models.training.corpora import records

SENTENCE = "Last year, Microsoft bought Wind River for $884 million."


def seconds(call: Callable[[], object], repeats: int = 1) -> float:
    started = time.process_time()
    for _ in range(repeats):
        call()
    return (time.process_time() - started) / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts = [page["text"] for page in records(parser.parse_args().data / "boilerplate/wcxb-dev.jsonl.gz")]
    pages, unseen = texts[:500], texts[500:1000]
    tagger = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    calls: dict[str, tuple[Callable[[str], object], int]] = {
        "nlp.noun_phrases": (nlp.noun_phrases, len(pages)),
        "spaCy, tagger only": (tagger, 20),
        "nlp.is_english": (nlp.is_english, len(pages)),
        "langdetect": (langdetect.detect, 20),
        "nlp.strip_boilerplate": (nlp.strip_boilerplate, len(pages)),
    }
    for name, (function, count) in calls.items():
        function(SENTENCE)
        short = seconds(lambda: function(SENTENCE), 300)  # noqa: B023
        rate = sum(map(len, pages[:count])) / 1e6 / seconds(lambda: list(map(function, pages[:count])))  # noqa: B023
        print(f"{name:22} {short * 1e6:7.0f} µs a sentence {rate:7.2f} MB/s a page at a time")
    rate = sum(map(len, unseen)) / 1e6 / seconds(lambda: nlp.noun_phrases(unseen))
    print(f"nlp.noun_phrases on a list: {rate:.2f} MB/s")


if __name__ == "__main__":
    main()
