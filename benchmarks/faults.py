"""Check that a long run through dropped, stalled and throttled requests, and kills, gives the bytes of a clean one.

python -m benchmarks.faults DATA/bench/*.gz

The servers are those of the tests, on loopback. The product keeps its real pauses and timeouts.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pytest

from tests import mixed_run, servers
from tests.pipeline.readers.builders import read
from tests.proxy import Proxy, serving

ODDS = {"drop": 0.05, "hang up": 0.05, "throttle": 0.1, "stall": 0.005}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+")
    parser.add_argument("--files", type=int, default=30, help="of the crawl, and as many again of rows")
    parser.add_argument("--site-pages", type=int, default=60)
    parser.add_argument("--kills", type=int, default=4)
    given = parser.parse_args()
    pages, started = read(",".join(given.pages)), time.monotonic()
    with (
        servers.moto() as s3_url,
        serving(servers.WebServer()) as server,
        serving(Proxy(server.url)) as web,
        serving(Proxy(s3_url)) as s3,
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory() as folder,
    ):
        servers.point_aws_at(s3.url, patch)
        bucket = servers.new_bucket()
        mixed_run.lay_out(pages, given.files, given.site_pages, server, bucket)
        outcome = mixed_run.run(Path(folder), web, s3, bucket, ODDS, given.kills)
    print(f"{len(pages):,} pages, {outcome.faults.total():,} requests, {time.monotonic() - started:.0f} s")
    print(", ".join(f"{fault}: {outcome.faults[fault]:,}" for fault in ODDS), f"kills: {outcome.kills}", sep=", ")
    for name, content in sorted(outcome.clean.items()):
        print(f"{name}: {len(content):,} bytes, {'the same' if outcome.faulty.get(name) == content else 'DIFFERENT'}")
    raise SystemExit(outcome.faulty != outcome.clean)


if __name__ == "__main__":
    main()
