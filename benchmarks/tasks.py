"""CPU seconds of every task and of its function in `phrasemill`, on the bundled sample and on some files.

    python -m benchmarks.tasks FILE...

Each row finds the cache as those above left it. A command pays for its start-up. A function has been called before.
"""

import argparse
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import phrasemill

from benchmarks.running import luigi
from pipeline.jobs import JOBS
from pipeline.jobs.base import job_class
from pipeline.options import as_flag

STEPS: list[tuple[str, dict[str, object]]] = [
    ("PhraseRanking", {"out": "results"}),
    ("ExplainPhrase", {"phrase": "solar panel", "out": "results"}),
    ("ExplainPhrase", {"phrase": "privacy policy page", "out": "results"}),
    ("PhraseRanking", {"top": 100, "out": "top"}),
    ("PhraseRanking", {"mentioning": "coffee", "out": "coffee"}),
    ("ComparePhrases", {"focus": "coffee", "reference": "results"}),
    ("Keyphrases", {}),
    ("Concordance", {"phrase": "water"}),
    ("Glossary", {}),
    ("KeywordSearch", {"keywords": "Amazon, AWS, Python, Java"}),
    ("PatternCount", {"pattern": r"#(\pL+)"}),
    ("RelatedPhrases", {"to": "France, Germany"}),
    ("RelatedPhrases", {"to": "Python, Java"}),
    ("Forecast", {}),
    ("CacheSize", {}),
    ("CleanCache", {}),
]


def as_command(folder: Path, task: str, options: dict[str, object]) -> float:
    return luigi(folder, *(word for name, value in options.items() for word in (as_flag(name), value)), task=task).cpu


def as_function(folder: Path, task: str, options: dict[str, object]) -> float:
    alone = {} if "cache" in job_class(task).inputs else {"workers": 1}
    with chdir(folder):
        started = time.process_time()
        getattr(phrasemill, JOBS[task][1])(cache="cache", **options, **alone)
        return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda path: str(Path(path).resolve()))
    large = ",".join(parser.parse_args().files)
    if untimed := JOBS.keys() - {task for task, _ in STEPS}:
        parser.error(f"Add to STEPS: {', '.join(sorted(untimed))}")
    first_call, *columns = (
        (as_function, ""),
        (as_command, ""),
        (as_command, large),
        (as_function, ""),
        (as_function, large),
    )
    print("    command      function\nsample  files sample  files")
    with tempfile.TemporaryDirectory() as scratch:
        for task, options in STEPS:
            costs = []
            for number, (run, source) in enumerate([first_call, *columns]):
                (folder := Path(scratch, str(number))).mkdir(exist_ok=True)
                has_source = source and "source" in job_class(task).inputs
                costs.append(run(folder, task, options | ({"source": source} if has_source else {})))
            asked = (f"{as_flag(name)} {value}" for name, value in options.items() if name != "out")
            print(*(f"{cost:6.2f}" for cost in costs[1:]), task, *asked, flush=True)


if __name__ == "__main__":
    main()
