"""Rank each of some manuals in each of its formats, and count the top 100 phrases that the formats share.

apt-get download debian-policy developers-reference debian-reference-en debmake-doc
for package in *.deb; do dpkg -x $package DEB; done
python -m benchmarks.manuals DEB
"""

import argparse
from itertools import combinations
from pathlib import Path

import phrasemill

TOP = 100
MANUALS = {
    "debian-policy": {
        "PDF": "doc/debian-policy/policy.pdf.gz",
        "EPUB": "doc/debian-policy/policy.epub",
        "text": "doc/debian-policy/policy.txt.gz",
        "HTML": "doc/debian-policy/policy.html/*.html",
        "reST": "doc/debian-policy/policy.html/_sources",
    },
    "developers-reference": {
        "PDF": "developers-reference/developers-reference.pdf",
        "EPUB": "developers-reference/developers-reference.epub",
        "text": "developers-reference/developers-reference.txt.gz",
        "HTML": "developers-reference/*.html",
    },
    "debian-reference": {
        "PDF": "debian-reference/debian-reference.en.pdf",
        "text": "debian-reference/debian-reference.en.txt.gz",
        "HTML": "debian-reference/*.en.html",
    },
    "debmake-doc": {
        "PDF": "doc/debmake-doc/debmake-doc.en.pdf",
        "EPUB": "doc/debmake-doc/debmake-doc.en.epub",
        "text": "doc/debmake-doc/debmake-doc.en.txt.gz",
        "HTML": "doc/debmake-doc/html/*.en.html",
    },
}


def tops(source: Path) -> tuple[set[str], set[str]]:
    """The keys of the top phrases by score, and by count alone, which shows what is owed to the readers."""
    rows = phrasemill.rank(str(source)).all.select(["key", "kind", "count"]).to_pylist()
    rows = [row for row in rows if row["kind"] == "phrase"]
    commonest = sorted(rows, key=lambda row: (-row["count"], row["key"]))
    return {row["key"] for row in rows[:TOP]}, {row["key"] for row in commonest[:TOP]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("unpacked", type=Path, help="the folder that the packages were unpacked in")
    parser.add_argument("manuals", nargs="*", default=list(MANUALS))
    parser.add_argument("--differences", action="store_true", help="also list the rows that only one format has")
    arguments = parser.parse_args()
    print("| Manual | Formats | Shared, by score | Shared, by count |\n|---|---|---|---|")
    for manual in arguments.manuals:
        found = {name: tops(arguments.unpacked / "usr/share" / path) for name, path in MANUALS[manual].items()}
        for (one, ours), (other, theirs) in combinations(found.items(), 2):
            print(f"| {manual} | {one}, {other} | {len(ours[0] & theirs[0])} | {len(ours[1] & theirs[1])} |")
            if arguments.differences:
                print(sorted(ours[0] - theirs[0]), sorted(theirs[0] - ours[0]), sep="\n")


if __name__ == "__main__":
    main()
