"""Score the line model beside simple rules: `python -m benchmarks.boilerplate DATA`. It trains five times."""

import argparse
import textwrap
import time
import timeit
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.language import crawled_pages
from models.training import corpora
from models.training.labelled_pages import FOLDS, NOTICE, Page, clean_documents, made_up_pages, real_pages, words
from nlp.arrays.lines import join, split
from nlp.arrays.texts import Texts
from nlp.boilerplate.line_model import Model, is_main_text
from nlp.boilerplate.main_text import lines_to_keep, looks_crawled
from pipeline import pages
from pipeline.tally import Tally
from pipeline.tasks.text.english import keep_english
from pipeline.tasks.text.main_text import keep_main_text

RULES: dict[str, Callable[[str], bool]] = {
    "keep everything": lambda line: True,
    "five words or more, and end punctuation": lambda line: len(line.split()) >= 5 and line[-1] in '.!?"',
    "eight words or more": lambda line: len(line.split()) >= 8,
}


def word_f1(found: str, wanted: str) -> float:
    """Compare two texts as bags of words."""
    ours, theirs = Counter(words(found)), Counter(words(wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1.0


def main_texts(texts: list[str], model: Model | None = None) -> list[str]:
    lines = split(Texts.of(texts))
    return join(lines, is_main_text(lines, model)).strings()


def cross_validate(real: list[Page], made_up: list[Page]) -> Iterator[tuple[Page, str]]:
    """Yield each real page with what is kept by a model that saw nothing of its site, in either stage."""
    from models.training.boilerplate import train

    for fold in range(FOLDS):
        model = train([page for page in real + made_up if page.fold != fold])
        held_out = [page for page in real if page.fold == fold]
        yield from zip(held_out, main_texts(["\n".join(page.lines) for page in held_out], model), strict=True)


def seconds_to_clean(data: Path) -> tuple[float, int]:
    """Return the least CPU time of five runs of the whole stage on the English timing pages, and their bytes."""
    crawled = (pages.Page(None, text.encode(), crawled=True) for text in crawled_pages(data)[0].strings())
    english = list(keep_english(pages.batches(crawled), "fast", Tally()))
    times = timeit.repeat(lambda: list(keep_main_text(english, Tally())), timer=time.process_time, number=1, repeat=5)
    return min(times), sum(batch.nbytes for batch in english)


def clean_texts(data: Path) -> dict[str, list[str]]:
    """Return texts of several kinds that no model here was trained on."""
    held_out = clean_documents(data, held_out=True)
    paragraphs = [line for text in held_out["oanc"] for line in text.split("\n") if 100 < len(line) < 400]

    def texts(pattern: str) -> list[str]:
        return [record["text"] for record in corpora.records(*data.glob(pattern))]

    def sentences(pattern: str) -> list[str]:
        return [text for text in texts(pattern) if text[-1] in ".?!"]

    gum = sentences("phrases/gum-dev.spans.jsonl.gz")
    return {
        "one sentence (EWT test)": sentences("phrases/ewt-test.spans.jsonl.gz"),
        "one sentence (GUM dev)": gum,
        "three sentences on three lines (GUM dev)": ["\n".join(gum[at : at + 3]) for at in range(0, len(gum), 3)],
        "one short paragraph (OANC)": paragraphs,
        "whole documents (OANC)": held_out["oanc"],
        "wrapped at 72 columns (OANC)": [
            "\n\n".join(textwrap.fill(line, 72) for line in text.split("\n")) for text in held_out["oanc"]
        ],
        "cleaned web pages (C4)": held_out["c4-sample"],
        "reports on corruption (ACTER)": texts("terms/acter-corruption.jsonl.gz"),
        "technical documents on wind energy (ACTER)": texts("terms/acter-wind-energy.jsonl.gz"),
    }


def as_rows(texts: list[str], addressed: bool, is_row: bool = True) -> tuple[list[str], float]:
    """Return what is kept of texts that come as rows or as files, and the share that is taken for crawled pages."""
    lines = split(Texts.of(texts))
    crawled = looks_crawled(lines, *(np.full(len(texts), flag) for flag in (addressed, is_row, not is_row)))
    return join(lines, lines_to_keep(lines, crawled)).strings(), crawled.mean()


def report_rows(data: Path) -> None:
    """Show that crawled pages in rows lose their boilerplate as in WET, and that other rows keep their lines."""
    real = list(corpora.records(data / "boilerplate/wcxb-dev.jsonl.gz"))
    texts = [page["text"] for page in real]
    print("Word F1 of the shipped model on the pages it learned from, and the share taken for crawled")
    for name, (kept, share) in {
        "as WET": (main_texts(texts), 1.0),
        "as rows with an address": as_rows(texts, True),
        "as rows without": as_rows(texts, False),
        "as text files": as_rows(texts, False, is_row=False),
    }.items():
        score = mean(word_f1(text, page["main_content"]) for text, page in zip(kept, real, strict=True))
        print(f"  {score:.3f}  {share:6.1%}  {name}")
    print("Words kept of rows without an address, and the share taken for crawled")
    for pattern in "reviews/*", "names/wnut17*", "phrases/ewt-test*", "news/*2015*", "text/c4*":
        texts = [record["text"] for record in corpora.records(*data.glob(pattern))]
        kept, share = as_rows(texts, False)
        print(f"  {count_words(kept) / count_words(texts):6.1%}  {share:6.1%}  {pattern}")


def count_words(texts: list[str]) -> int:
    return sum(len(words(text)) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--rows", action="store_true", help="score only the choice of rows to clean, with no training")
    arguments = parser.parse_args()
    data = arguments.data
    report_rows(data)
    if arguments.rows:
        return
    seconds, size = seconds_to_clean(data)
    print(f"{seconds:.3f} CPU s for {size / 1e6:.0f} MB, templates included")
    print("Words kept of clean text, by the shipped model")
    for kind, texts in clean_texts(data).items():
        print(f"  {count_words(main_texts(texts)) / count_words(texts):6.1%}  {kind}, {len(texts):,} texts")

    real = real_pages(data)
    print(f"Word F1, mean of {len(real):,} pages")
    for name, rule in RULES.items():
        score = mean(word_f1("\n".join(filter(rule, page.lines)), page.main_text or "") for page in real)
        print(f"  {score:.3f}  {name}")
    results = list(cross_validate(real, made_up_pages(data, real)))
    print(f"  {mean(word_f1(kept, page.main_text or '') for page, kept in results):.3f}  phrasemill, unseen sites")
    notices = [
        line in kept.split("\n")
        for page, kept in results
        for line, boilerplate in zip(page.lines, page.boilerplate, strict=True)
        if boilerplate and NOTICE.search(line)
    ]
    print(f"Cookie, copyright, sign-up and like notices kept on unseen sites: {sum(notices)} of {len(notices):,}")


if __name__ == "__main__":
    main()
