"""Build DATA, the folder of public corpora that `models/README.md` describes. It needs git.

python -m models.recipe DATA [CORPUS...]
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

from models.recipe.fingerprints import verdict
from models.recipe.sources import SOURCES
from models.training.corpora import write_wet


def write(path: Path, rows: list) -> None:
    if path.name.endswith(".wet.gz"):
        return write_wet(path, rows)
    lines = (row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows)
    content = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def build(corpus: str, data: Path, mirror: str | None) -> None:
    convert, source = SOURCES[corpus]
    with tempfile.TemporaryDirectory() as folder:
        source.fetch(Path(folder), mirror)
        files = convert(Path(folder))
    if empty := [name for name, rows in files.items() if not rows]:
        raise ValueError(f"its source has nothing for {', '.join(empty)}")
    for name, rows in files.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        write(data / name, rows)
        print(f"{name}: {verdict(data, name)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("corpora", nargs="*", default=list(SOURCES), help=f"all, or some of: {', '.join(SOURCES)}")
    parser.add_argument("--mirror", help="fetch MIRROR/HOST/PATH in place of each https://HOST/PATH")
    options, failed = parser.parse_args(), []
    if unknown := [corpus for corpus in options.corpora if corpus not in SOURCES]:
        parser.error(f"no corpus is called {unknown[0]}. They are: {', '.join(SOURCES)}")
    for corpus in options.corpora:
        try:
            build(corpus, options.data, options.mirror)
        except Exception as error:  # One source that has moved must not cost the others.
            print(f"{corpus} was not built: {type(error).__name__}: {error}", file=sys.stderr)
            failed.append(corpus)
    if failed:
        sys.exit(f"To try these again: python -m models.recipe {options.data} {' '.join(failed)}")


if __name__ == "__main__":
    main()
