"""Convert the corpora of pages, articles and reviews."""

import csv
import gzip
import io
import json
import re
from itertools import islice
from pathlib import Path

from models.recipe.downloads import Files, Record, text_of, zipped
from models.recipe.terms import one_line
from models.training.corpora import records, wet_pages
from pipeline.readers.content import html_as_utf8
from pipeline.readers.prose.html import to_text

OANC_PARTS = re.compile(r"/(?:written_2/(technical/.*)|(written_2/(?:non-fiction|travel_guides)/.*))")
YEARS = "2013", "2014", "2015"


def wcxb(folder: Path) -> Files:
    pages: list[Record] = []
    for path in sorted(folder.glob("dev/ground-truth/*.json")):
        labels = json.loads(path.read_bytes())
        html = html_as_utf8(gzip.decompress((folder / f"dev/html/{path.stem}.html.gz").read_bytes()))
        text, main = to_text(html).decode(), labels["ground_truth"]["main_content"] or ""
        if text.strip():
            pages.append({"id": path.stem, "url": labels["url"], "text": text, "main_content": main})
    timed = [(page["url"], "eng", page["text"].encode()) for page in pages]
    return {"boilerplate/wcxb-dev.jsonl.gz": pages, "bench/pages-00000.warc.wet.gz": timed}


def crawl(folder: Path) -> Files:
    return {"bench/pages-00001.warc.wet.gz": list(islice(wet_pages(folder.glob("*.gz")), 1500))}


def c4(folder: Path) -> Files:
    return {"text/c4-sample.jsonl.gz": list(islice(records(*folder.glob("*.gz")), 1000))}


def dolma(folder: Path) -> Files:
    return {"text/dolma-sample.jsonl.gz": list(records(*folder.glob("tests/data/formats/gz/*-00140.jsonl.gz")))}


def oanc(folder: Path) -> Files:
    texts = {
        part[1] or part[2]: "\n".join(filter(None, map(one_line, re.split(r"\n\s*\n", text))))
        for path, text in zipped(folder / "OANC_GrAF.zip", "*.txt")
        if (part := OANC_PARTS.search(str(path)))
    }
    return {"text/oanc.jsonl.gz": [{"id": name, "text": text} for name, text in sorted(texts.items())]}


def news(folder: Path) -> Files:
    articles: list[Record] = [
        {"id": row["ID"], "site": row["source"], "bias": row["bias_text"], "text": row["content_original"]}
        | {field: row[field] for field in ("date", "url", "topic", "title")}
        for row in (json.loads(path.read_bytes()) for path in sorted(folder.glob("data/jsons/*.json")))
    ]
    return {f"news/allsides-{year}.jsonl.gz": [row for row in articles if row["date"][:4] == year] for year in YEARS}


def reviews(folder: Path) -> Files:
    rows = csv.DictReader(io.StringIO(text_of(folder / "data/lounge.csv")))
    return {
        "reviews/skytrax-lounge.jsonl.gz": [
            {"id": f"lounge-{number}", "date": row["date"], "airline": row["airline_name"], "text": row["content"]}
            | {"recommended": row["recommended"] == "1"}
            | {"rating": float(row["overall_rating"]) if row["overall_rating"] else None}
            for number, row in enumerate(rows)
        ]
    }


def languages(folder: Path) -> Files:
    """A paragraph is the first four of every eight sentences. Each language but English gives 20."""
    paragraphs: list[Record] = []
    for path in sorted(folder.glob("language-testdata/sentences/*.txt")):
        sentences = text_of(path).strip().split("\n")[: None if path.stem == "en" else 8 * 20]
        paragraphs += [
            {"language": path.stem, "text": " ".join(sentences[at : at + 4])} for at in range(0, len(sentences), 8)
        ]
    return {"language/paragraphs.jsonl.gz": paragraphs}
