"""Convert the corpora that label tokens, with tags or as names."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from models.recipe.downloads import Files, Record, text_of, zipped
from models.training.corpora import treebank_sentences

Sentence = list[tuple[str, str]]
"""Each token, with its label in the IOB notation."""
NO_SPACE_BEFORE = re.compile(r"[,.;:!?)\]%]+|n't|'(?:s|m|d|ll|re|ve)")
NO_SPACE_AFTER = re.compile(r"[(\[$]")
FIRST_HALF = 1000
"""Of the tweets in section H. The other half is for testing."""


def phrase_spans(text: str, tokens: list[tuple[int, int, str]]) -> list[list[int]]:
    """Return the runs of adjectives and nouns that end in a noun. A hyphenated word is one token, as it is for us."""
    words: list[tuple[int, int, str]] = []
    for start, end, tag in tokens:
        if len(words) > 1 and re.fullmatch(r"\w-\w", text[words[-2][1] - 1 : start + 1]):
            words[-2:] = [(words[-2][0], end, tag if tag.startswith("NN") else "JJ")]
        else:
            words.append((start, end, tag))
    classes = "".join(
        tag[0] if tag[:2] in ("NN", "JJ") and any(map(str.isalpha, text[start:end])) else "."
        for start, end, tag in words
    )
    return [[words[run.start()][0], words[run.end() - 1][1]] for run in re.finditer("[JN]*N", classes)]


def with_spans(path: Path) -> list[Record]:
    sentences = treebank_sentences(text_of(path))
    return [{"text": text, "spans": phrase_spans(text, tokens)} for text, tokens in sentences if text.strip("_")]


def ewt(folder: Path) -> Files:
    parts = {part: folder / f"en_ewt-ud-{part}.conllu" for part in ("train", "dev", "test")}
    return {
        **{f"phrases/{path.name}.gz": text_of(path).split("\n")[:-1] for path in parts.values()},
        **{f"phrases/ewt-{part}.spans.jsonl.gz": with_spans(parts[part]) for part in ("dev", "test")},
    }


def gum(folder: Path) -> Files:
    return {"phrases/gum-dev.spans.jsonl.gz": with_spans(folder / "en_gum-ud-dev.conllu")}


def masc(folder: Path) -> Files:
    texts = zipped(folder / "packages/corpora/masc_tagged.zip", "masc_tagged/*/*.txt")
    return {"phrases/masc-tagged.jsonl.gz": [{"file": "/".join(at.parts[1:]), "tagged": text} for at, text in texts]}


def sentences_of(conll: str) -> list[Sentence]:
    """Read a token and its label from each line. A line without both ends the sentence."""
    blocks = re.split(r"\n\s*\n", conll)
    found = ([(each[0], each[-1]) for line in block.split("\n") if len(each := line.split()) > 1] for block in blocks)
    return [sentence for sentence in found if sentence]


def entities(tokens: Iterable[tuple[int, int, str]]) -> list[list]:
    """Return the start, end and type of each run of labelled tokens."""
    found: list[list] = []
    before = ""
    for start, end, label in tokens:
        place, _, kind = label.partition("-")
        if kind and place == "I" and kind == before:
            found[-1][1] = end
        elif kind:
            found.append([start, end, kind])
        before = kind
    return found


def joined(name: str, sentences: list[Sentence], between: str = "\n", tight: tuple[str, ...] = ()) -> Record:
    """Make running text of tokens. Those in `tight` get no space on either side."""
    text, found = "", []
    for sentence in sentences:
        space, placed = between if text else "", []
        for word, label in sentence:
            if placed and (word in tight or NO_SPACE_BEFORE.fullmatch(word)):
                space = ""
            text += space + word
            placed.append((len(text) - len(word), len(text), label))
            space = "" if word in tight or NO_SPACE_AFTER.fullmatch(word) else " "
        found += entities(placed)
    return {"id": name, "text": text, "entities": found}


def each_sentence(name: str, path: Path) -> list[Record]:
    return [joined(f"{name}-{number}", [sentence]) for number, sentence in enumerate(sentences_of(text_of(path)))]


def uner_documents(path: Path) -> Iterator[Record]:
    for document in text_of(path).split("# newdoc id = ")[1:]:
        lines, found, origin = [], [], 0
        for line, rows in re.findall(r"# text = (.*)\n((?:\d.*\n?)+)", document):
            placed, end = [], 0
            for _, word, label, *_ in (row.split("\t") for row in rows.strip("\n").split("\n")):
                if (start := line.find(word, end)) >= 0:
                    end = start + len(word)
                    placed.append((origin + start, origin + end, label))
            found += [entity for entity in entities(placed) if entity[2] in ("PER", "ORG", "LOC")]
            lines.append(line)
            origin += len(line) + 1
        yield {"id": document.partition("\n")[0], "text": "\n".join(lines), "entities": found}


def uner(part: str, folder: Path) -> Files:
    return {f"names/uner-ewt-{part}.jsonl.gz": list(uner_documents(folder / f"en_ewt-ud-{part}.iob2"))}


def btc(folder: Path) -> Files:
    tweets = [tweet for section in "abeg" for tweet in each_sentence(section, folder / f"{section}.conll")]
    return {"names/btc-train.jsonl.gz": tweets + each_sentence("h", folder / "h.conll")[:FIRST_HALF]}


def wnut(folder: Path) -> Files:
    return {"names/wnut17-train.jsonl.gz": each_sentence("wnut17train", folder / "wnut17train.conll")}


def crossner(folder: Path) -> Files:
    topics = (path for path in sorted(folder.glob("ner_data/*/dev.txt")) if path.parent.name != "conll2003")
    return {
        "names/crossner.jsonl.gz": [row for path in topics for row in each_sentence(f"{path.parent.name}-dev", path)]
    }


def wikigold(folder: Path) -> Files:
    articles = text_of(folder / "data/wikigold/CONLL-format/data/wikigold.conll.txt").split("-DOCSTART- O")
    found = filter(None, map(sentences_of, articles))
    return {"names/wikigold.jsonl.gz": [joined(str(number), article) for number, article in enumerate(found)]}
