"""Work out what a whole run will cost from a few of its files."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pipeline.plan import sizes

AGREEMENT_ROWS, SETTLED = 1000, 0.8
BATCHED_SIZE = 0.8
"""How large a batch's counts are without examples, as a fraction of its files' separate counts."""


@dataclass
class Trial:
    """What merging and ranking some of the sample took."""

    merge_seconds: float
    rank_seconds: float
    stored_bytes: int
    rows: int
    top: set[str]


@dataclass
class Sample:
    """What the per-file stages took on the sample. Sizes are in bytes."""

    files: int
    seconds: float
    downloads: int
    examples: int
    """The text and the occurrences, which --lean keeps only for the files that give examples."""
    counts: int


def project(sample: Sample, whole: Trial, halves: list[Trial], files: int, scale: float, lean: bool) -> dict[str, Any]:
    """Return the cost of a run of `files`, which hold `scale` times the bytes of the sample."""
    # The number of distinct phrases grows as a power of the text (Heaps' law), and the halves give the power.
    power = min(math.log2(2 * whole.rows / sum(half.rows for half in halves)), 1) if whole.rows else 1
    batched = lean or files > sizes.MOST_SEPARATE
    with_examples = min(1, sizes.EXAMPLE_SEGMENTS / files) if lean else 1
    per_file = (sample.counts * (2 if batched else 1) + sample.examples) * with_examples
    per_file += sample.counts * BATCHED_SIZE * (1 - with_examples) if lean else sample.downloads
    shared = min(len(half.top) for half in halves)
    return {
        "files": files,
        "sampled_files": sample.files,
        "download_gb": sample.downloads * scale / 1e9,
        "cpu_hours": ((sample.seconds + whole.merge_seconds) * scale + whole.rank_seconds * scale**power) / 3600,
        "serial_hours": whole.rank_seconds * scale**power / 3600,
        "cache_gb": (per_file * scale + whole.stored_bytes * scale**power) / 1e9,
        "distinct_phrases": round(whole.rows * scale**power),
        "compared_rows": shared,
        "agreement": len(halves[0].top & halves[1].top) / shared if shared else 0.0,
    }


def priced(forecast: dict[str, Any], cores: int, price: float) -> dict[str, Any]:
    """Add the wall time and the bill. At most one core works on a file, and the ranking is one task."""
    spread = forecast["cpu_hours"] - forecast["serial_hours"]
    wall_hours = spread / min(cores, forecast["files"]) + forecast["serial_hours"]
    return forecast | {"cores": cores, "wall_hours": wall_hours, "price": price, "cost": forecast["cpu_hours"] * price}


def lines(forecast: dict[str, Any]) -> Iterator[str]:
    """Yield a forecast as the terminal shows it."""
    yield f"From {forecast['sampled_files']:,} of {forecast['files']:,} files, on this machine's CPU:"
    rows = {
        "Download": sizes.in_units(forecast["download_gb"]),
        "CPU time": f"{forecast['cpu_hours']:,.3f} CPU hours ({_duration(forecast['cpu_hours'])})",
        "Storage": f"{sizes.in_units(forecast['cache_gb'])} of cache",
        "Wall time": f"{_duration(forecast['wall_hours'])} on {forecast['cores']:,} cores, without waits for downloads",
        "Cost": f"{forecast['cost']:,.2f} at {forecast['price']:g} per core-hour, without storage and requests",
        "Phrases": f"about {forecast['distinct_phrases']:,}",
        "Agreement": f"{forecast['agreement']:.0%} of the top {forecast['compared_rows']:,}, between two halves",
    }
    yield from (f"  {name:10} {value}" for name, value in rows.items())
    if forecast["compared_rows"]:
        settled = forecast["agreement"] >= SETTLED
        yield "More pages would change the ranking little." if settled else "More pages would still change the ranking."


def _duration(hours: float) -> str:
    return f"{hours:,.1f} h" if hours >= 1 else f"{hours * 60:.1f} min" if hours * 60 >= 1 else f"{hours * 3600:.1f} s"
