"""The share of the top 100 and 500 rows of phrases.csv that people labelled as terms, in each corpus of DATA/terms.

python -m benchmarks.terms DATA WORK [--luigi PATH] [--jate]

A corpus that the ranker learned from is scored by one trained without it. WORK is that of
`models.training.ranker_words`. `--luigi` adds another install, such as an earlier release. `--jate` adds
JATE's measures. It pins an older pandas, so install it with `pip install --no-deps jate==3.3.0`.
"""

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import phrasemill

from models.training import ranker
from models.training.corpora import records
from models.training.ranker_examples import own_labels, term_list
from models.training.ranker_network import fit, word_inputs
from nlp.ranking.words import words

TOPS = 100, 500
JATE_MEASURES = ["cvalue", "tfidf", "ridf", "combobasic"]


def shares(phrases: Sequence[str], is_listed: Callable[[str], bool]) -> list[float]:
    return [100 * sum(map(is_listed, phrases[:top])) / top for top in TOPS]


def ours(corpus: Path, **options: str) -> list[str]:
    return phrasemill.rank(corpus, top=max(TOPS), workers=1, **options).phrases["phrase"].to_pylist()


def of_install(luigi: str, corpus: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        task = [luigi, "--module", "pipeline", "PhraseRanking", "--local-scheduler", "--workers", "1"]
        subprocess.run([*task, "--source", corpus], cwd=scratch, check=True, capture_output=True)
        with Path(scratch, "results/phrases.csv").open(encoding="utf-8-sig", newline="") as file:
            return [row["phrase"] for row in csv.DictReader(file)]


def of_jate(corpus: Path) -> list[list[str]]:
    import jate

    with tempfile.TemporaryDirectory() as folder:
        for number, page in enumerate(records(corpus)):
            Path(folder, f"{number}.txt").write_text(page["text"], encoding="utf-8")
        found = jate.compare(folder, algorithms=JATE_MEASURES, min_words=2)
    return [[term.string for term in found[measure]] for measure in JATE_MEASURES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("work", type=Path)
    parser.add_argument("--luigi")
    parser.add_argument("--jate", action="store_true")
    options, shipped, table = parser.parse_args(), dict(words().model), []
    examples, of_word = list(ranker.examples(options.data)), word_inputs(np.load(options.work / "traits.npy"))
    names = ["phrasemill", "by count", *["--luigi"] * bool(options.luigi), *JATE_MEASURES * options.jate]
    print(" " * 22, *(f"{name:>13}" for name in names))
    for terms in sorted(options.data.glob("terms/*.terms.txt")):
        name = terms.name.partition(".")[0]
        corpus, others = terms.with_name(f"{name}.jsonl.gz"), [each for each in examples if each.text != name]
        words().model = shipped | (fit(others, of_word) if len(others) < len(examples) else {})
        rankings = [ours(corpus), ours(corpus, rank_by="count")]
        rankings += [of_install(options.luigi, corpus)] if options.luigi else []
        rankings += of_jate(corpus) if options.jate else []
        table.append([share for phrases in rankings for share in shares(phrases, term_list(terms))])
        print(f"{name:22}", *(f"{share:6.1f}" for share in table[-1]), flush=True)
    print(f"{'mean':22}", *(f"{share:6.1f}" for share in np.mean(table, axis=0)))
    print(f"worst top 100 against counting: {min(row[0] - row[len(TOPS)] for row in table):+.0f}")
    words().model = shipped | fit([each for each in examples if each.text != "news"], of_word)
    subjects = {phrase.lower() for phrase, is_subject in own_labels()["news"]["phrase"].items() if is_subject}
    for order in "score", "count":
        share = shares(ours(options.data / "news", rank_by=order), lambda phrase: phrase.lower() in subjects)[0]
        print(f"news, model-labelled subjects in the top 100 by {order}: {share:.0f}")


if __name__ == "__main__":
    main()
