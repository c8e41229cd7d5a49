"""Make the inputs on which the data path is measured. Each is made once, in a folder that is kept."""

import json
import random
import re
from pathlib import Path

from isal import igzip

from benchmarks.mixes import remix
from models.training.corpora import records, wet_pages, write_wet


def english(data: Path, path: Path) -> None:
    """The English pages of the timing set."""
    write_wet(path, (page for page in wet_pages(data.glob("bench/*.gz")) if page.language.startswith("eng")))


def mix(data: Path, path: Path) -> None:
    """The timing set, with a crawl's share of other languages."""
    write_wet(path, remix(list(wet_pages(data.glob("bench/*.gz")))))


def news(data: Path, path: Path) -> None:
    write_wet(path, ((row["url"], "eng", row["text"].encode()) for row in records(*data.glob("news/*.gz"))))


def short_rows(data: Path, path: Path, count: int = 1_000_000) -> None:
    """Each row is a short sentence of the reviews or the news, with an id."""
    texts = (row["text"] for row in records(*data.glob("reviews/*.gz"), *data.glob("news/*.gz")))
    sentences = [found for text in texts for found in re.findall(r"(?:^|(?<=\. ))[A-Z][^.\n]{20,120}\.", text)]
    with igzip.open(path, "wt", compresslevel=1) as file:
        for number, text in enumerate(random.Random(0).choices(sentences, k=count)):
            file.write(json.dumps({"id": f"r{number}", "text": text}) + "\n")


def one_phrase(_: Path, path: Path, count: int = 4_000_000) -> None:
    """Every row has the phrase, in a sentence of its own, and is from a site of its own."""
    words = [
        *("weak", "poor", "short", "good", "great", "fine", "long", "bad", "low", "fair", "awful", "strong"),
        *("odd", "new", "old", "dull", "sad", "slow", "quick", "small", "large", "nice", "rare", "plain"),
    ]
    draw = random.Random(0)
    with igzip.open(path, "wt", compresslevel=1) as file:
        for number in range(count):
            text = "The battery life is {}, {}, {}, {} and {}.".format(*draw.choices(words, k=5))
            file.write(f'{{"url": "https://site{number}.example/", "text": "{text}"}}\n')


def made(name: str, data: Path, work: Path) -> Path:
    """Return the file that one of the functions here makes."""
    path = work / (f"{name}.jsonl.gz" if name in ("short_rows", "one_phrase") else f"{name}.warc.wet.gz")
    if not path.exists():
        work.mkdir(parents=True, exist_ok=True)
        globals()[name](data, work / "draft")
        (work / "draft").rename(path)
    return path
