"""KeywordSearch and PatternCount beside plain warcio loops: whole commands, with an empty cache and one worker.

python -m benchmarks.keywords DATA
"""

import argparse
import csv
import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import plain_loops
from benchmarks.running import luigi, measure

FOUR = ["Amazon", "AWS", "Python", "Java"]
HUNDRED = FOUR + re.findall(
    r"\S+",
    """Google Microsoft Apple Facebook Instagram YouTube Netflix Spotify Tesla Toyota Honda Ford BMW Audi Samsung Sony
    Intel AMD Nvidia Oracle IBM Cisco Adobe Salesforce Shopify WordPress PayPal Visa Mastercard Uber Airbnb Nike Adidas
    IKEA Walmart Costco Starbucks Disney Lego Nintendo Xbox PlayStation Android iPhone Linux Windows Ubuntu Docker
    Kubernetes Azure GitHub GitLab Slack Zoom Dropbox Reddit TikTok LinkedIn Pinterest Twitter WhatsApp Telegram
    JavaScript TypeScript Rust Ruby PHP Kotlin Swift Scala Perl Haskell C++ C# SQL PostgreSQL MySQL MongoDB Redis React
    Angular Django Laravel Firefox Chrome Safari Bitcoin Ethereum OpenAI ChatGPT Boeing Airbus Pfizer Siemens Bosch
    Philips""",
)
PATTERN = r"([a-z0-9-]+)\.(?:com|org|net)\b"
LOOPS = ("regex_for_each", "regex_for_all", "substring_first")


def ours(files: list[Path], task: str, value: str) -> tuple[float, dict[str, list[int]]]:
    """Return the least CPU time of two runs, and the counts."""
    seconds = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "list").write_text(value, "utf-8")
            asked = ("--pattern", value, "--top", 10**6) if task == "PatternCount" else ("--keywords", "list")
            source = ",".join(map(str, files))
            seconds.append(luigi(Path(scratch), "--source", source, "--out", "out", *asked, task=task).cpu)
            table, label = ("matches", "match") if task == "PatternCount" else ("keywords", "keyword")
            with Path(scratch, f"out/{table}.csv").open(encoding="utf-8-sig", newline="") as file:
                rows = [row for row in csv.DictReader(file) if row["count"] != "0"]
    return min(seconds), {row[label].removeprefix("'"): [int(row["count"]), int(row["pages"])] for row in rows}


def compare(files: list[Path], name: str, task: str, value: str, loops: tuple[str, ...] = ()) -> None:
    seconds, counts = ours(files, task, value)
    print(f"{name:34} {seconds:6.1f} CPU s  {sum(count for count, _ in counts.values()):,} matches", flush=True)
    for loop in loops:
        with tempfile.TemporaryDirectory() as scratch:
            cpu = measure([sys.executable, plain_loops.__file__, loop, value, *map(str, files)], Path(scratch)).cpu
            same = json.loads(Path(scratch, "loop.json").read_text()) == counts
        print(f"  {loop:32} {cpu:6.1f} CPU s  {cpu / seconds:.1f} times ours, {'same' if same else 'OTHER'} counts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    files = sorted(parser.parse_args().data.glob("bench/*.gz"))
    names = Counter(name for page in plain_loops.pages(files) for name in re.findall(r"\b[A-Z][a-z]{3,}\b", page))
    drawn, commonest = random.Random(0).sample(sorted(names), 10_000), [name for name, _ in names.most_common(10_000)]
    compare(files, "4 keywords", "KeywordSearch", "\n".join(FOUR))
    compare(files, f"{len(HUNDRED)} keywords", "KeywordSearch", "\n".join(HUNDRED), LOOPS)
    compare(files, "10,000 words drawn from the pages", "KeywordSearch", "\n".join(drawn))
    compare(files, "their 10,000 commonest words", "KeywordSearch", "\n".join(commonest))
    compare(files, PATTERN, "PatternCount", PATTERN, ("captures",))


if __name__ == "__main__":
    main()
