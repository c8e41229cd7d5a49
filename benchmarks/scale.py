"""Time, memory and storage as the input grows tenfold; two workers against one; and Forecast against what happens.

    python -m benchmarks.scale WORK [--gigabytes 0.5 5]

WORK keeps the generated files, and needs about 4 GB of room for each gigabyte of text.
"""

import argparse
import json
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks import synthetic
from benchmarks.running import Cost, luigi


def run(work: Path, source: str, workers: int) -> tuple[Cost, float, int, int]:
    """Return a run's cost, the gigabytes in its cache, the rows that it merged and the phrases that it found."""
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        cost = luigi(folder, "--source", source, workers=workers)
        stored = sum(path.stat().st_size for path in (folder / "cache").rglob("*") if path.is_file())
        rows = sum(pq.read_metadata(path).num_rows for path in folder.glob("cache/counts/*/*.parquet"))
        return cost, stored / 1e9, rows, json.loads((folder / "results/run.json").read_bytes())["distinct"]


def forecast(work: Path, source: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=work) as name:
        luigi(Path(name), "--source", source, task="Forecast")
        return json.loads(Path(name, "results/forecast/forecast.json").read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--gigabytes", type=float, nargs="+", default=[0.5, 5])
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    for gigabytes in options.gigabytes:
        source = synthetic.corpus(options.work / "pages", gigabytes)
        for workers in options.workers:
            cost, stored, rows, phrases = run(options.work, source, workers)
            print(
                f"{gigabytes} GB, {workers} workers: {cost.cpu:.1f} CPU s, {cost.wall:.1f} s, {cost.megabytes:.0f} MB; "
                f"{stored:.2f} GB of cache; {rows:,} rows merged into {phrases:,} phrases",
                flush=True,
            )
        said = forecast(options.work, source)
        print(f"  forecast: {said['cpu_hours'] * 3600:.1f} CPU s, {said['cache_gb']:.2f} GB of cache", flush=True)


if __name__ == "__main__":
    main()
