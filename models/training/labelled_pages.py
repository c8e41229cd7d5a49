"""The pages that the line model learns from: real ones with their main text marked, and made-up ones."""

import random
import re
import textwrap
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from models.training import corpora, written_lines
from nlp.arrays.lines import split
from nlp.arrays.texts import Texts

FOLDS = 5
MADE_UP_PAGES = 6000
"""In each fold."""
SHINGLE = 4
NOTICE = re.compile(
    r"\bcookies?\b.*\b(?:site|website|brows|consent|use[ds]?\b|policy|settings|track)|\b(?:use[sd]?|accept|of) cookies"
    r"|\byour (?:consent|privacy|browser|inbox|e-?mail|password|cart|comment|personal (?:data|information))"
    r"|privacy (?:policy|notice|statement)|terms (?:of (?:use|service)|and conditions)|all rights reserved|©"
    r"|^copyright\b|^posted (?:on|by|in)\b|powered by|\b(?:un)?subscrib(?:e|ing)\b|our newsletter|javascript"
    r"|\b(?:sign|log) ?(?:up|in)\b|^share (?:on|this)|follow us|(?:leave|post) a (?:reply|comment)|affiliate"
    r"|technical storage|registered trademark|opens in (?:a )?new|min read",
    re.IGNORECASE,
)
"""Marks the plainest boilerplate among lines that are already known not to be main text. Run time does not use it."""


class Page(NamedTuple):
    """A page's lines, and for each whether it is main text and whether it is plain boilerplate."""

    fold: int
    lines: list[str]
    main: list[bool]
    boilerplate: list[bool]
    main_text: str | None = None
    """What people marked. A made-up page has none."""


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def lines_of(text: str) -> list[str]:
    lines = split(Texts.of([text]))
    return [lines.string(number) for number in range(lines.size)]


def real_pages(data: Path) -> list[Page]:
    """Return WCXB's pages, with all those of one site in one fold."""
    suffixes, pages = PublicSuffixList(), []
    for record in corpora.records(data / "boilerplate/wcxb-dev.jsonl.gz"):
        site = suffixes.privatesuffix(urlsplit(record["url"] or "").hostname or "") or record["id"]
        lines = lines_of(record["text"])
        main = mark_main_lines(lines, record["main_content"])
        marked = [number for number, is_main in enumerate(main) if is_main] or [0]
        boilerplate = [
            not main[number]
            and bool(NOTICE.search(line[:400]) or (line.count(" ") < 3 and not marked[0] < number < marked[-1]))
            for number, line in enumerate(lines)
        ]
        pages.append(Page(zlib.crc32(site.encode()) % FOLDS, lines, main, boilerplate, record["main_content"]))
    return pages


def mark_main_lines(lines: list[str], main_text: str) -> list[bool]:
    """Mark the lines that the main text holds. Of several copies, those among other main lines are taken."""
    main_words = words(main_text)
    flat = f" {' '.join(main_words)} "
    shingles = Counter(_shingles(main_words))
    whole_lines = Counter(tuple(words(line)) for line in main_text.split("\n"))
    places = defaultdict(list)
    for number, line in enumerate(lines):
        places[tuple(words(line))].append(number)
    wanted, evidence = {}, [0.0] * len(lines)
    for line_words, numbers in places.items():
        counts = sorted(shingles[shingle] for shingle in _shingles(list(line_words)))
        wanted[line_words] = counts[len(counts) // 2] if counts else whole_lines[line_words] * bool(line_words)
        for number in numbers:
            evidence[number] = min(wanted[line_words] / len(numbers), 1)
    main = [False] * len(lines)
    for line_words, numbers in places.items():
        support = {number: sum(evidence[max(number - 3, 0) : number + 4]) for number in numbers}
        for number in sorted(numbers, key=lambda number: -support[number])[: wanted[line_words]]:
            main[number] = True
        # A table cell or a label is a line of the page, but only part of a line of the main text.
        if 0 < len(line_words) < SHINGLE and not wanted[line_words] and f" {' '.join(line_words)} " in flat:
            for number in numbers:
                main[number] = support[number] >= 2
    return main


def _shingles(sequence: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(sequence[skip:] for skip in range(SHINGLE)), strict=False)


@cache
def clean_documents(data: Path, held_out: bool) -> dict[str, list[str]]:
    """Return texts with no boilerplate, by corpus. One in ten is held out of training."""
    return {
        name: [
            record["text"]
            for number, record in enumerate(corpora.records(data / f"text/{name}.jsonl.gz"))
            if (number % 10 == 0) == held_out
        ]
        for name in ("c4-sample", "oanc")
    }


def made_up_pages(data: Path, real: list[Page]) -> list[Page]:
    """Return clean texts and small pages. Each is made only from the material of its own fold."""
    treebank = [text for text, _ in corpora.treebank(next(data.glob("phrases/en_ewt-*train*.conllu.gz")))]
    threads = ["\n".join(treebank[start : start + 20]) for start in range(0, len(treebank), 20)]
    clean, pages = clean_documents(data, held_out=False), []
    for fold in range(FOLDS):
        own = [page for page in real if page.fold == fold]
        shelves = [texts[fold::FOLDS] for texts in (clean["c4-sample"], clean["oanc"], threads)]
        shelves.append([page.main_text or "" for page in own])
        maker = PageMaker(fold, shelves, own)
        pages += [maker.page() for _ in range(MADE_UP_PAGES)]
    return pages


def _may_be_boilerplate(line: str) -> bool:
    return line in written_lines.MENU_ITEMS or (len(line) <= 200 and bool(NOTICE.search(line)))


class PageMaker:
    """Makes what people mine besides web pages: sentences, notes, documents, and such text between a few menus."""

    def __init__(self, fold: int, shelves: list[list[str]], real: list[Page]) -> None:
        self.fold, self.random = fold, random.Random(fold)
        self.shelves = [[lines for text in texts if (lines := lines_of(text))] for texts in shelves]
        boilerplate = {line for page in real for line, plain in zip(page.lines, page.boilerplate, strict=True) if plain}
        self.notices = sorted(line for line in boilerplate if NOTICE.search(line))

    def page(self) -> Page:
        body = [line for line in self.body() if line in written_lines.PROSE or not _may_be_boilerplate(line)]
        above, below = ([], []) if self.random.random() < 0.55 else (self.furniture(), self.furniture())
        main = [False] * len(above) + [True] * len(body) + [False] * len(below)
        return Page(self.fold, above + body + below, main, [not is_main for is_main in main])

    def body(self) -> list[str]:
        choose, kind = self.random.choice, self.random.random()
        document = choose(choose(self.shelves))
        length = choose([1, 2, 3, 5, 8, 15, 30]) if kind < 0.98 else 400
        start = choose([0, self.random.randrange(max(len(document) - length, 1))])
        lines = document[start : start + length]
        if kind < 0.03:
            return []
        if kind < 0.55:
            sentences = [part for line in lines for part in corpora.ROUGH_SENTENCE_END.split(line) if part[-1] in ".?!"]
            if kind < 0.3:
                sentences = [sentence for sentence in sentences if len(sentence) < 90]
            sentences = [self.loaded(sentence) if self.random.random() < 0.25 else sentence for sentence in sentences]
            if self.random.random() < 0.1:
                sentences.insert(0, choose(written_lines.PROSE[self.fold :: FOLDS]))
            sentences = sentences[: choose([1, 1, 2, 3, 5, 10])]
            sentences *= choose([2, 3, 10, 60]) if self.random.random() < 0.1 else 1
            return [" ".join(sentences)] if sentences and self.random.random() < 0.15 else sentences
        if kind < 0.65 or kind > 0.995:
            width = self.random.randrange(50, 100)
            return [part for line in lines[:60] for part in textwrap.wrap(line, width)]
        return lines

    def loaded(self, sentence: str) -> str:
        """Put in a word that smells of boilerplate, so that no single word is enough to condemn a sentence."""
        parts = sentence.split()
        word = self.random.choice(self.random.choice([written_lines.MENU_ITEMS, written_lines.LOADED_WORDS])).split()[0]
        place = self.random.choice([0, self.random.randrange(len(parts))])
        parts.insert(place, word.lower() if place else word.capitalize())
        return " ".join(parts) if len(parts) > 4 else sentence

    def furniture(self) -> list[str]:
        choose = self.random.choice
        lines = []
        for _ in range(choose([0, 1, 1, 2, 3, 5])):
            kind = self.random.random()
            if kind < 0.35:
                items = self.random.sample(written_lines.MENU_ITEMS, choose([1, 1, 2, 3, 4, 5, 7]))
                items[0] = choose([items[0], items[0], "Home"])
                lines += choose([" ", " | ", " | ", " - ", " · ", " > ", "", "\n", "\n", "\n"]).join(items).split("\n")
            elif kind < 0.6:
                lines.append(choose(self.notices))
            else:
                lines.append(
                    choose(written_lines.BOILERPLATE[self.fold :: FOLDS]).format(name=self.name(), date=self.date())
                )
        return lines

    def name(self) -> str:
        capitalised = re.findall(r"\b[A-Z][a-z]{3,}\b", self.random.choice(self.random.choice(self.shelves[0])))
        return " ".join(capitalised[-2:]) or "admin"

    def date(self) -> str:
        months = "January February March April May June July August September October November December"
        month, day = self.random.choice(months.split()), self.random.randint(1, 28)
        return self.random.choice([f"{month} {day}, 2020", f"{day} {month} 2020", f"{month[:3]} {day}, 2020"])
