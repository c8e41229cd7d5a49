"""What people run instead of phrasemill, each as one process that reads WET files and counts.

python -m benchmarks.peers NAME FILE...
"""

import gzip
import io
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

Tagged = Iterable[tuple[str, str]]
NOTICES = (
    "javascript",
    "privacy policy",
    "cookie policy",
    "terms of use",
    "use cookies",
    "uses cookies",
    "use of cookies",
)


def _texts(paths: list[str]) -> Iterator[str]:
    from warcio import ArchiveIterator

    for path in paths:
        with open(path, "rb") as stream:
            conversions = (record for record in ArchiveIterator(stream) if record.rec_type == "conversion")
            yield from (record.content_stream().read().decode("utf-8", "replace") for record in conversions)


def _detected_english(paths: list[str]) -> Iterator[str]:
    from langdetect import DetectorFactory, LangDetectException, detect

    def is_english(text: str) -> bool:
        try:
            return detect(text) == "en"
        except LangDetectException:
            return False

    DetectorFactory.seed = 0
    return filter(is_english, _texts(paths))


def _labelled_english(paths: list[str]) -> Iterator[str]:
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    for path in paths:
        with open(path, "rb") as stream:
            for record in ArchiveIterator(stream, record_types=WarcRecordType.conversion, parse_http=False):
                if record.headers.get("WARC-Identified-Content-Language", "")[:3] == "eng":
                    yield record.reader.read().decode("utf-8", "replace")


def _prose(texts: Iterable[str]) -> Iterator[str]:
    """C4's rule: a line of three words or more that ends like a sentence, and is no notice."""
    for line in (line for text in texts for line in text.split("\n")):
        if line and line[-1] in ".?!\"'" and len(line) < 100_000 and len(line.split(None, 2)) == 3:
            lower = line.lower()
            if not any(notice in lower for notice in NOTICES):
                yield line


def _count_phrases(sentences: Iterable[Tagged]) -> Counter[str]:
    """Count the runs of adjectives and nouns that end in a noun."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        for in_phrase, group in groupby(sentence, lambda token: token[1][:2] in ("NN", "JJ")):
            run = list(group) if in_phrase else []
            while run and run[-1][1][:2] != "NN":
                run.pop()
            if run:
                counts[" ".join(word for word, _ in run).lower()] += 1
    return counts


def gunzip(paths: list[str]) -> object:
    return [gzip.GzipFile(path).seek(0, io.SEEK_END) for path in paths]


def wordcount(paths: list[str]) -> object:
    counts: Counter[str] = Counter()
    for words in map(re.compile(r"\w+").findall, map(str.lower, _texts(paths))):
        counts.update(words)
    return counts


def textblob(paths: list[str]) -> object:
    from textblob.en import tag

    return _count_phrases(map(tag, _prose(_labelled_english(paths))))


def spacy(paths: list[str]) -> object:
    from spacy import load

    docs = load("en_core_web_sm", enable=["tok2vec", "tagger"]).pipe(_prose(_detected_english(paths)), batch_size=128)
    return _count_phrases(((word.text, word.tag_) for word in doc) for doc in docs)


def nltk(paths: list[str]) -> object:
    from nltk import PerceptronTagger, sent_tokenize, word_tokenize

    tagger = PerceptronTagger()
    sentences = (sentence for line in _prose(_detected_english(paths)) for sentence in sent_tokenize(line))
    return _count_phrases(tagger.tag(word_tokenize(sentence, preserve_line=True)) for sentence in sentences)


PEERS: dict[str, Callable[[list[str]], object]] = {
    peer.__name__: peer for peer in (gunzip, wordcount, textblob, spacy, nltk)
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](sys.argv[2:])
