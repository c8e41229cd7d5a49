"""Time each function of `nlp` on one sentence and on many pages, beside spaCy and langdetect.

python -m benchmarks.library DATA
"""

import argparse
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import langdetect
import spacy

import nlp
from models.training.corpora import records
from nlp.chunking.phrases import engine_for
from pipeline.pages import Page
from pipeline.pages import batches as as_batches
from pipeline.tally import Tally
from pipeline.tasks.chunk.phrases import chunk_phrases

ENGINE = "fast", "en_core_web_sm"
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
    batches = list(as_batches(Page(None, text.encode()) for text in unseen))
    on_lists: dict[str, Callable[[], object]] = {
        "nlp.noun_phrases on a list": lambda: nlp.noun_phrases(unseen),
        "the stage ChunkPhrases, without its files": lambda: list(chunk_phrases(batches, ENGINE, None, Tally())),
    }
    list(chunk_phrases(batches[:1], ENGINE, None, Tally()))
    with ExitStack() as lent:
        for name, call in on_lists.items():
            lent.enter_context(engine_for(*ENGINE))  # So each call gets a new engine, which knows no word yet.
            nlp.noun_phrases(SENTENCE)
            print(f"{name}: {sum(map(len, unseen)) / 1e6 / seconds(call):.2f} MB/s")


if __name__ == "__main__":
    main()
