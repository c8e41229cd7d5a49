"""The whole command beside its peers, in CPU seconds, with an empty cache and one worker.

python -m benchmarks.speed FILE.warc.wet.gz... [--peers wordcount textblob]
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import peers
from benchmarks.running import Cost, luigi, measure

REPEATS = 3
SLOW_PEERS = ("spacy", "nltk")


def afresh(folder: Path, *flags: object, workers: int = 1) -> Cost:
    """Return the middle one of a few runs that start from nothing."""
    costs = []
    for _ in range(REPEATS):
        for name in "cache", "results":
            shutil.rmtree(folder / name, ignore_errors=True)
        costs.append(luigi(folder, *flags, workers=workers))
    return sorted(costs)[REPEATS // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--peers", nargs="*", choices=list(peers.PEERS), default=list(peers.PEERS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, source = Path(scratch), ("--source", ",".join(options.files))
        (folder / "tiny.txt").write_text("The harbour crane lifted a steel beam.")
        luigi(folder, "--source", "tiny.txt")  # Numba compiles once for each machine.
        tiny, sample = afresh(folder, "--source", "tiny.txt"), afresh(folder, workers=2)
        idle, shared, ours = luigi(folder, workers=2), afresh(folder, *source, workers=2), afresh(folder, *source)
        stages = json.loads((folder / "results/run.json").read_bytes())["cpu_seconds"]
        print(f"phrasemill {ours.cpu:7.2f} CPU s, {ours.cpu - tiny.cpu:.2f} beyond start-up; {ours.megabytes:.0f} MB")
        print(f"  stages: {stages}")
        print(f"  wall time: {ours.wall:.2f} s with one worker, {shared.wall:.2f} s with two")
        print(f"  the sample: {sample.wall:.2f} s; nothing to do: {idle.wall:.2f} s", flush=True)
        for name in options.peers:
            command = [sys.executable, "-P", peers.__file__, name, *options.files]
            costs = sorted(measure(command, folder) for _ in range(1 if name in SLOW_PEERS else REPEATS))
            cpu = costs[len(costs) // 2].cpu
            print(f"{name:10} {cpu:7.2f} CPU s, {cpu / ours.cpu:.2f} times ours", flush=True)


if __name__ == "__main__":
    main()
