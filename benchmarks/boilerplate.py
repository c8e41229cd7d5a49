"""Score the line model beside simple rules: `python -m benchmarks.boilerplate DATA`. It trains five times."""

import argparse
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from models.training import corpora
from models.training.boilerplate import as_lines, train
from models.training.labelled_pages import FOLDS, Page, clean_documents, made_up_pages, real_pages, words
from nlp.boilerplate import Model, is_main_text
from nlp.lines import join, split
from nlp.texts import Texts

RULES: dict[str, Callable[[str], bool]] = {
    "keep everything": lambda line: True,
    "five words or more, and end punctuation": lambda line: len(line.split()) >= 5 and line[-1] in '.!?"',
    "eight words or more": lambda line: len(line.split()) >= 8,
}


def word_f1(found: str, wanted: str) -> float:
    """Compare two texts as bags of words."""
    ours, theirs = Counter(words(found)), Counter(words(wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1.0


def page_scores(pages: list[Page], model: Model) -> list[float]:
    lines = as_lines(pages)
    kept = join(lines, is_main_text(lines, model)).strings()
    return [word_f1(text, page.main_text or "") for text, page in zip(kept, pages, strict=True)]


def clean_texts(data: Path) -> dict[str, list[str]]:
    """Return texts of several kinds that no model here was trained on."""
    held_out = clean_documents(data, held_out=True)
    paragraphs = [line for text in held_out["oanc"] for line in text.split("\n") if 100 < len(line) < 400]

    def texts(pattern: str) -> list[str]:
        return [record["text"] for path in sorted(data.glob(pattern)) for record in corpora.records(path)]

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
        "cleaned web pages (Dolma)": held_out["dolma-sample"],
        "reports with headings and tables (ACTER)": texts("terms/*.jsonl.gz"),
    }


def share_kept(texts: list[str], model: Model | None = None) -> float:
    lines = split(Texts.of(texts))
    kept = join(lines, is_main_text(lines, model)).strings()
    return sum(len(words(text)) for text in kept) / sum(len(words(text)) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data
    print("Words kept of clean text, by the shipped model")
    for kind, texts in clean_texts(data).items():
        print(f"  {share_kept(texts):6.1%}  {kind}, {len(texts):,} texts")

    real = real_pages(data)
    print(f"Word F1, mean of {len(real):,} pages")
    for name, rule in RULES.items():
        score = mean(word_f1("\n".join(filter(rule, page.lines)), page.main_text or "") for page in real)
        print(f"  {score:.3f}  {name}")
    print("  0.821  trafilatura 2.4 on the HTML (measured elsewhere: this data has no HTML)", flush=True)
    pages, scores = real + made_up_pages(data, real), []
    for fold in range(FOLDS):
        model = train([page for page in pages if page.fold != fold])
        scores += page_scores([page for page in real if page.fold == fold], model)
    print(f"  {mean(scores):.3f}  phrasemill, cross-validated by site")


if __name__ == "__main__":
    main()
