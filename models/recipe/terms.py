"""Convert the corpora that label terms, keyphrases and acronyms."""

import io
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from models.recipe.downloads import Files, Record, text_of, zipped
from models.recipe.tokens import joined, sentences_of

CNXML = "{http://cnx.rice.edu/cnxml}"
BLOCKS = [CNXML + name for name in ("title", "para", "item", "caption", "entry", "quote", "newline")]
NOT_PROSE = [CNXML + name for name in ("metadata", "glossary", "exercise", "media", "equation", "footnote")]
MATH = "{http://www.w3.org/1998/Math/MathML}math"
BRACKETS = re.compile(r"\s+\((.*?)\)")
ONTOLOGIES = "CHEBI", "CL", "GO_BP", "GO_CC", "GO_MF", "MOP", "NCBITaxon", "PR", "SO", "UBERON"


def one_line(text: str) -> str:
    return " ".join(text.split())


def corpus(name: str, pages: list[Record], terms: Iterable[str]) -> Files:
    listed = {one_line(term).lower() for term in terms}
    return {f"terms/{name}.jsonl.gz": pages, f"terms/{name}.terms.txt": sorted(listed - {""})}


def pages_in(folder: Path) -> list[Record]:
    return [{"id": path.stem, "text": text_of(path).strip()} for path in sorted(folder.glob("*.txt"))]


def acter(folder: Path) -> Files:
    files: Files = {}
    for name, short in ("corruption", "corp"), ("wind-energy", "wind"):
        root = folder / f"en/{short}/annotated"
        rows = text_of(root / f"annotations/unique_annotation_lists/{short}_en_terms_nes.tsv").splitlines()
        files |= corpus(f"acter-{name}", pages_in(root / "texts"), (row.partition("\t")[0] for row in rows))
    return files


def matcha(folder: Path) -> Files:
    root = folder / "en/block/annotated"
    _, *rows = text_of(root / "annotations/unique_annotation_lists/block_en_terms.csv").splitlines()
    return corpus("matcha-blockchain", pages_in(root / "texts"), (row.partition(";")[0] for row in rows))


def genia(folder: Path) -> Files:
    root = folder / "src/test/resource/eval/GENIA"
    pages: list[Record] = [
        {"id": path.stem, "text": text.strip()} for path, text in zipped(root / "corpus.zip", "*.txt")
    ]
    return corpus("genia", pages, text_of(root / "concept.txt").splitlines())


def craft(folder: Path) -> Files:
    pages: list[Record] = []
    terms = []
    for name in text_of(folder / "articles/ids/craft-ids-train.txt").split():
        text = text_of(folder / f"articles/txt/{name}.txt")
        pages.append({"id": name, "text": text})
        labels = [f"{ontology}/{ontology}/knowtator/{name}.txt.knowtator.xml" for ontology in ONTOLOGIES]
        for label in (*labels, f"MONDO/MONDO_without_genotype_annotations/knowtator-2/{name}.xml"):
            if (path := folder / "concept-annotation" / label).exists():
                unbroken = etree.parse(path).xpath("//annotation[count(span) = 1]/span")
                terms += [text[int(span.get("start")) : int(span.get("end"))] for span in unbroken]
    return corpus("craft", pages, terms)


def coastterm(folder: Path) -> Files:
    """Each file is a sentence, named for its abstract and its place there."""
    abstracts = defaultdict(list)
    files = folder.glob("data/human/annotations/sequential_annotations/iob2_annotations_sents/*.tsv")
    for name, _, path in sorted((path.stem.rpartition("_")[0], int(path.stem.split("_")[-1]), path) for path in files):
        abstracts[name] += sentences_of(text_of(path))
    pages = [joined(name, sentences, " ", ("-", "/")) for name, sentences in abstracts.items()]
    return corpus("coastterm", pages, (page["text"][start:end] for page in pages for start, end, _ in page["entities"]))


def section(path: Path) -> tuple[Record, list[str]]:
    """Return a textbook's section, with its glossary as `pairs`, and the terms that it marks."""
    document = etree.parse(path).getroot()
    pairs = [
        [one_line(entry.xpath(f"string(*[local-name() = '{part}'])")) for part in ("term", "meaning")]
        for entry in document.iterfind(f"{CNXML}glossary/{CNXML}definition")
    ]
    etree.strip_elements(document, *NOT_PROSE, MATH, etree.Comment, with_tail=False)
    marked = ["".join(term.itertext()) for term in document.iter(f"{CNXML}term")]
    for block in document.iter(*BLOCKS):
        block.text, block.tail = f"\u2029{block.text or ''}", f"\u2029{block.tail or ''}"
    lines = filter(None, map(one_line, "".join(document.itertext()).split("\u2029")))
    return {"id": path.parent.name, "text": "\n".join(lines), "pairs": pairs}, marked + [term for term, _ in pairs]


def openstax(name: str, collection: str, folder: Path) -> Files:
    """The first module is the preface. A term such as "gross domestic product (GDP)" is listed as two."""
    _, *modules = etree.parse(folder / f"collections/{collection}.collection.xml").xpath("//@document")
    sections = [section(folder / f"modules/{module}/index.cnxml") for module in modules]
    terms = [term for _, marked in sections for term in marked]
    outside = [BRACKETS.sub("", one_line(term)).rstrip(",.") for term in terms]
    acronyms = [inside for term in terms for inside in BRACKETS.findall(term) if re.fullmatch(r"[A-Z]{2,}s?", inside)]
    return corpus(f"openstax-{name}", [page for page, _ in sections], outside + acronyms)


def inspec(folder: Path) -> Files:
    """A line that begins with a tab goes on from the one before."""
    parts: dict[str, list[Record]] = {}
    with tarfile.open(folder / "Hulth2003.tar.gz") as archive:
        for part in "Training", "Validation":
            packed = io.BytesIO(archive.extractfile(f"Hulth2003/{part}.zip").read())
            keys = {path.stem: one_line(text).split("; ") for path, text in zipped(packed, "*.uncontr")}
            parts[part] = [
                {"id": path.stem, "text": text.replace("\n\t", " ").strip(), "keyphrases": keys[path.stem]}
                for path, text in zipped(packed, "*.abstr")
            ]
    terms = (term for page in parts["Training"] for term in page["keyphrases"])
    return {"keyphrases/inspec-dev.jsonl.gz": parts["Validation"]} | corpus("inspec", parts["Training"], terms)


def keyphrases(folder: Path) -> Files:
    files: Files = {}
    for name, packed in ("semeval2017", "SemEval2017"), ("kpcrowd", "500N-KPCrowd-v1.1"):
        archive = folder / f"datasets/{packed}.zip"
        keys = {
            path.stem: list(filter(None, map(one_line, text.split("\n")))) for path, text in zipped(archive, "*.key")
        }
        files[f"keyphrases/{name}.jsonl.gz"] = [
            {"id": path.stem, "text": text.strip(), "keyphrases": keys[path.stem]}
            for path, text in zipped(archive, "docsutf8/*.txt")
        ]
    return files


def ab3p(folder: Path) -> Files:
    """Take every other abstract. A pair is an indented line, and the labellers' doubts begin with `//`."""
    abstracts: list[Record] = []
    for block in re.split(r"\n\n+(?=\d+\n)", text_of(folder / "MED1250_labeled").strip())[::2]:
        name, title, abstract, *labels = block.split("\n")
        pairs = [line.strip().split("|")[:2] for line in labels if "|" in line and not line.strip().startswith("//")]
        abstracts.append({"id": name, "text": f"{title.strip()}\n{abstract.strip()}", "pairs": pairs})
    return {"acronyms/ab3p.jsonl.gz": abstracts}


def wikipedia(folder: Path) -> Files:
    lists = {name: text_of(folder / f"data/EN/wiki_{name}.txt").lower().split("\n") for name in ("all", "quality")}
    return {f"lists/wikipedia-{name}.txt.gz": sorted(set(map(one_line, lines)) - {""}) for name, lines in lists.items()}
