"""Wall time of `Concordance` on a cached run of the news, from a rare phrase to the commonest.

python -m benchmarks.concordance DATA
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.running import luigi

PHRASES = ("sequester", "health care", "White House", "Obama", "people")


def main() -> None:
    source = "--source", Path(sys.argv[1], "news").resolve()
    with tempfile.TemporaryDirectory() as name:
        luigi(folder := Path(name), *source, workers=2)
        luigi(folder, *source, "--phrase", "water", task="Concordance")  # Numba compiles once for each machine.
        for phrase in PHRASES:
            cost = luigi(folder, *source, "--phrase", phrase, task="Concordance", workers=2)
            run = json.loads((folder / "results/concordance/run.json").read_bytes())
            print(f"{phrase}: {cost.wall:.2f} s for {run['distinct']:,} lines, of a total of {run['total']:,}")


if __name__ == "__main__":
    main()
