"""The cost of the data path: beside a word count, on short rows, on one common phrase, and in storage.

    python -m benchmarks.data_path DATA WORK [english news rows one-phrase cache crawl examples]

It takes the measures that are named, or all. WORK keeps the inputs that are made from DATA.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import phrasemill

from benchmarks import inputs, peers
from benchmarks.running import luigi, measure
from benchmarks.speed import REPEATS, afresh
from models.training.corpora import records
from pipeline.plan import sizes

CRAWL_FILES, MEMORY, MANY_FILES = 100_000, 500, 500


def start_up(folder: Path) -> float:
    (folder / "tiny.txt").write_text("The harbour crane lifted a steel beam.")
    luigi(folder, "--source", "tiny.txt")  # Numba compiles once for each machine.
    return afresh(folder, "--source", "tiny.txt").cpu


def stages(folder: Path) -> str:
    return f"  stages: {json.loads((folder / 'results/run.json').read_bytes())['cpu_seconds']}"


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def beside_word_count(name: str, data: Path, work: Path, folder: Path) -> None:
    source, idle = inputs.made(name, data, work), start_up(folder)
    ours = afresh(folder, "--source", source).cpu - idle
    command = [sys.executable, "-P", peers.__file__, "wordcount", str(source)]
    theirs = sorted(measure(command, folder).cpu for _ in range(REPEATS))[REPEATS // 2]
    print(
        f"phrasemill {ours:.2f} CPU s beyond its start-up of {idle:.2f}; word count {theirs:.2f}: {ours / theirs:.2f}"
    )
    print(stages(folder))


def rows(data: Path, work: Path, folder: Path) -> None:
    source, _ = inputs.made("short_rows", data, work), start_up(folder)
    cost = luigi(folder, "--source", source)
    print(f"a million short rows: {cost.cpu:.1f} CPU s, {cost.megabytes:.0f} MB", stages(folder), sep="\n")


def one_phrase(data: Path, work: Path, folder: Path) -> None:
    source, _ = inputs.made("one_phrase", data, work), start_up(folder)
    cost = luigi(folder, "--source", source, "--memory", MEMORY)
    print(f"one phrase on 4 million rows, --memory {MEMORY}: {cost.megabytes:.0f} MB, {cost.cpu:.1f} CPU s")
    print(stages(folder), (folder / "results/phrases.csv").read_text("utf-8-sig").splitlines()[1], sep="\n")


def cache(data: Path, work: Path, folder: Path) -> None:
    text = sum(len(row["text"].encode()) for row in records(*data.glob("news/*.gz"))) / 1e6
    luigi(folder, "--source", data / "news")
    stored = megabytes(folder / "cache")
    print(f"{text:.1f} MB of text, {stored:.1f} MB of cache: {stored / text:.2f} times")
    print(*(f"  {each.name:12}{megabytes(each):6.1f}" for each in sorted((folder / "cache").iterdir())), sep="\n")


def examples(data: Path, work: Path, folder: Path) -> None:
    """Count the listed rows that have no example, when the news is cut into many files."""
    articles = list(records(*sorted(data.glob("news/*.gz"))))[: 4 * MANY_FILES]
    for number in range(MANY_FILES):
        lines = (json.dumps(article) for article in articles[number::MANY_FILES])
        (folder / f"part-{number:03}.jsonl").write_text("\n".join(lines))
    result = phrasemill.rank(sorted(folder.glob("part-*")), cache=folder / "cache")
    shown = [cell for rows in (result.phrases, result.names, result.nouns) for cell in rows["example"].to_pylist()]
    segments = len(list(folder.glob("cache/english/*/*.pages.parquet")))
    print(f"{segments} segments: {sum(not cell for cell in shown)} of {len(shown):,} listed rows have no example")


def crawl(data: Path, work: Path, folder: Path) -> None:
    """Scale up what --lean keeps of a file that gives no examples."""
    source = inputs.made("mix", data, work)
    with patch.object(sizes, "EXAMPLE_SEGMENTS", 0):
        phrasemill.rank(source, lean=True, cache=folder)
    kept = {name: megabytes(folder / name) for name in ("english", "main-text", "phrases", "counts", "batches")}
    scale = CRAWL_FILES * sizes.CRAWL_FILE_BYTES / source.stat().st_size / 1e6
    print(f"{source.stat().st_size / 1e6:.1f} MB file; MB kept: {kept}; a crawl: {sum(kept.values()) * scale:.2f} TB")


MEASURES: dict[str, Callable[[Path, Path, Path], None]] = {
    **{name: partial(beside_word_count, name) for name in ("english", "news")},
    "rows": rows,
    "one-phrase": one_phrase,
    "cache": cache,
    "crawl": crawl,
    "examples": examples,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "data", "work":
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("measures", nargs="*", help=", ".join(MEASURES))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.measures or MEASURES:
        print(f"{name}:", flush=True)
        with tempfile.TemporaryDirectory(dir=options.work) as folder:
            MEASURES[name](options.data, options.work, Path(folder))


if __name__ == "__main__":
    main()
