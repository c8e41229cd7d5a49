"""The share of labelled terms of two or more words, used twice or more, that have a row, and how many rows there are.

python -m benchmarks.whole_terms DATA [--luigi PATH]

The peer is the bare pattern over the same tags. `--luigi` scores another install, such as an earlier release, instead.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import phrasemill
import pyarrow.parquet as pq

from models.training.corpora import records
from nlp.chunking.grammar import DEFAULT

TOKEN = re.compile(r"\w+|[^\w ]")


def folded(text: str) -> str:
    return re.sub(r"(?:[^\S\n]|[-–])+", " ", text.lower().replace("’", "'")).strip()


def used_twice(corpus: Path, labels: Path) -> list[str]:
    """Return the labelled terms of two or more words that the corpus holds twice."""
    lines = map(folded, labels.read_text(encoding="utf-8").splitlines())
    terms = {tuple(TOKEN.findall(term)): term for term in lines if " " in term}
    starts, uses = {term[:size] for term in terms for size in range(1, len(term) + 1)}, Counter[tuple[str, ...]]()
    for page in records(corpus):
        words = tuple(TOKEN.findall(folded(page["text"])))
        for first in range(len(words)):
            end = first + 1
            while end <= len(words) and (run := words[first:end]) in starts:
                uses[run] += 1
                end += 1
    return [term for words, term in terms.items() if uses[words] >= 2]


def scored(results: Path, terms: list[str]) -> tuple[float, int]:
    """Return the percentage of terms that are a row's spelling, in either number, and the number of rows."""
    rows = pq.read_table(results / "all.parquet", columns=["phrase", "variants"])
    spellings = rows["phrase"].to_pylist() + rows["variants"].combine_chunks().flatten().field("spelling").to_pylist()
    listed = set(map(folded, spellings))
    found = (listed.intersection((term, term + "s", term + "es", term.removesuffix("s"))) for term in terms)
    return 100 * sum(map(bool, found)) / len(terms), len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("--luigi")
    options, table = parser.parse_args(), []
    print(f"{'':22}{'terms':>6}{'phrasemill':>12}{'rows':>8}{'peer':>8}{'rows':>8}")
    for labels in sorted(options.data.glob("terms/*.terms.txt")):
        corpus = labels.with_name(labels.name.replace(".terms.txt", ".jsonl.gz"))
        terms = used_twice(corpus, labels)
        with tempfile.TemporaryDirectory() as scratch:
            ours, peer = Path(scratch, "ours"), Path(scratch, "peer")
            phrasemill.rank(corpus, out=ours, top=1)
            if options.luigi:
                task = [options.luigi, "--module", "pipeline", "PhraseRanking", "--local-scheduler", "--workers", "1"]
                subprocess.run([*task, "--source", corpus, "--out", peer], cwd=scratch, check=True, capture_output=True)
            else:
                phrasemill.rank(corpus, out=peer, top=1, grammar=DEFAULT)
            table.append((*scored(ours, terms), *scored(peer, terms)))
        print(f"{corpus.name.partition('.')[0]:22}{len(terms):6}" + "{:12.1f}{:8}{:8.1f}{:8}".format(*table[-1]))
    print(f"{'mean':28}" + "{:12.1f}{:8.0f}{:8.1f}{:8.0f}".format(*np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
