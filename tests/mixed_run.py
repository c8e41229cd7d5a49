"""One run over every kind of remote source, with its cache on S3: once in peace, and once with faults and kills."""

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.pipeline.readers.builders import json_lines, members, response, wet
from tests.proxy import Proxy
from tests.servers import CRAWL, WebServer, put

COMMAND = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", "PhraseRanking", "--local-scheduler"]


class Outcome(NamedTuple):
    clean: dict[str, bytes]
    faulty: dict[str, bytes]
    faults: Counter[str | None]
    kills: int


def lay_out(pages: Sequence[tuple[str, str]], files: int, site_pages: int, server: WebServer, bucket: str) -> None:
    """Share pages among a site in the URL index, loose documents and rows on S3, and a crawl's WET files."""
    key, content, captures = f"crawl-data/{CRAWL}/segments/1.0/warc/0.warc.gz", b"", []
    for number, (_, text) in enumerate(pages[:site_pages]):
        url = f"https://a.example/{number}"
        member = members([response(url, text.replace("\n", "<p>").encode())])
        captures.append({"url": url, "filename": key, "offset": str(len(content)), "length": str(len(member))})
        content += member
    server.files[f"/{key}"], server.index["a.example"] = content, [captures]
    for number, (_, text) in enumerate(pages[site_pages : 2 * site_pages]):
        put(f"{bucket}/in/notes/{number}.txt", text.encode())
    shares = [pages[2 * site_pages + number :: 2 * files] for number in range(2 * files)]
    for number, share in enumerate(shares[:files]):
        put(f"{bucket}/in/rows-{number}.jsonl", json_lines(share))
    server.add_crawl(list(map(wet, shares[files:])))


def run(folder: Path, web: Proxy, s3: Proxy, bucket: str, odds: Mapping[str, float], kills: int) -> Outcome:
    """Each request meets a fault by its `odds`. A worker's process is killed, then the whole command, and so on."""
    flags = ["--source", f"{web.url}/crawl-data/{CRAWL}/wet.paths.gz,{bucket}/in", "--site", "a.example"]
    flags += ["--crawl", CRAWL, "--data-url", web.url, "--index-url", web.url, "--workers", "2"]
    subprocess.run([*COMMAND, *flags, "--out", "clean"], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    generator = random.Random(0)
    web.passed.clear()
    s3.passed.clear()
    web.fault = s3.fault = lambda *_: generator.choices([*odds, None], [*odds.values(), 1 - sum(odds.values())])[0]
    command = [*COMMAND, *flags, "--lean", "--cache", f"{bucket}/cache", "--out", "faulty"]
    killed = sum(_killed(command, folder, s3, whole=bool(turn % 2)) for turn in range(kills))
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    faults = Counter(each.fault for each in (*web.passed, *s3.passed))
    return Outcome(_tables(folder / "clean"), _tables(folder / "faulty"), faults, killed)


def _killed(command: list[object], folder: Path, s3: Proxy, whole: bool) -> bool:
    """Kill once a few more files have been stored, and say whether that cut the command short."""
    enough = len(s3.paths("PUT")) + 6
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, cwd=folder, start_new_session=True, **quiet) as process:
        while process.poll() is None:
            time.sleep(0.01)
            with suppress(psutil.NoSuchProcess):
                workers = [each for each in process.children() if each.status() != psutil.STATUS_ZOMBIE]
                if workers and len(s3.paths("PUT")) >= enough:
                    os.killpg(process.pid, signal.SIGKILL) if whole else workers[0].kill()
                    return process.wait() != 0
    assert process.returncode == 0, "The faults alone stopped the run."
    return False


def _tables(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".csv", ".parquet")}
