"""Counting and merging, against plain Python on made-up occurrences."""

import random
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pytest

from nlp.arrays.texts import Texts
from nlp.names.use_bits import NAME, SURE
from pipeline import items, pages
from pipeline.steps import counting, merging, partitions
from pipeline.store import tables
from pipeline.tally import Tally


def merged(folder, segments, parts=1):
    """A segment is a list of pages, each an address and a list of (key, spelling, reading, sentence)."""
    paths = []
    for number, segment in enumerate(segments):
        batches = pages.batches(pages.Page(url, b"") for url, _ in segment)
        sites = pa.Table.from_batches(items.with_sites(batches, f"segment{number}"), items.SITES)
        found = []
        for page, (_, uses) in enumerate(segment):
            if uses:
                keys, spellings, readings, sentences = zip(*uses, strict=True)
                numbers = np.full(len(uses), page), *[np.zeros(len(uses))] * 4, np.array(sentences), np.array(readings)
                found.append(items.occurrences(*numbers, Texts.of(keys), Texts.of(spellings)))
        tally = Tally()
        paths.append(str(folder / f"counts-{number}.parquet"))
        tables.write(paths[-1], items.COUNTS, counting.count(found, sites, np.ones(len(sites), bool), tally), tally)
    rows = []
    for part in range(parts):
        first, end = partitions.edges(0, items.BUCKETS, parts)[part : part + 2]
        counts = partitions.read_counts(paths, 0, first, end)
        merging.merge(counts, first, end, tables.read_tallies(paths), 500, parts, str(folder / "merged.parquet"))
        rows += tables.read_whole(str(folder / "merged.parquet")).to_pylist()
    assert len({row["phrase"] for row in rows}) == len(rows)
    return {row["phrase"]: row for row in rows}


@pytest.mark.parametrize(("seed", "site_count", "parts"), [(0, 3, 1), (1, 60, 1), (2, 60, 3), (3, 8, 5)])
def test_count_pages_and_sites_are_exact_however_the_work_is_divided(tmp_path, monkeypatch, seed, site_count, parts):
    monkeypatch.setattr(counting, "COUNTED_AT_ONCE", 50)
    monkeypatch.setattr(counting, "SPREAD_AT_ONCE", 120)
    monkeypatch.setattr(counting, "GROUP_ROWS", 7)
    monkeypatch.setattr(merging, "ROWS_PER_MEGABYTE", 1)
    monkeypatch.setattr(partitions, "ROWS_AT_ONCE", 100)
    monkeypatch.setattr(partitions, "FEWEST_IN_STREAM", 5)
    generator = random.Random(seed)
    segments, uses = [[] for _ in range(3)], defaultdict(list)
    for page in range(250):
        site = generator.choice([None, *range(site_count)])
        keys = [f"word {int(generator.paretovariate(0.5))}" for _ in range(generator.randint(0, 15))]
        found = [
            (key, generator.choice([key, key.upper()]), generator.randint(0, 1), generator.randint(0, 9))
            for key in keys
        ]
        generator.choice(segments).append((None if site is None else f"https://w{page}.s{site}.example/", found))
        for key, spelling, _, _ in found:
            uses[key].append((spelling, page, f"page {page}" if site is None else site))

    rows = {row["key"]: row for row in merged(tmp_path, segments, parts).values()}
    assert rows.keys() == uses.keys()
    for key, found in uses.items():
        spellings, holders, sites = zip(*found, strict=True)
        assert (rows[key]["count"], rows[key]["pages"], rows[key]["sites"]) == (
            len(found),
            len(set(holders)),
            len(set(sites)),
        )
        assert rows[key]["phrase"] == max(
            spellings, key=lambda spelling: (spellings.count(spelling), spelling.isupper() == bool(rows[key]["name"]))
        )
        if len(set(spellings)) > 1:
            assert {variant["spelling"]: variant["count"] for variant in rows[key]["variants"]} == Counter(spellings)


def test_a_word_with_sure_uses_both_ways_keeps_two_rows(tmp_path):
    uses = [("apple", "Apple", NAME | SURE, 1), ("apple", "Apple", NAME, 2), ("apple", "apple", SURE, 3)]
    rows = merged(tmp_path, [[(None, uses)]])
    assert {phrase: (row["name"], row["count"], row["pages"]) for phrase, row in rows.items()} == {
        "Apple": (1, 2, 1),
        "apple": (0, 1, 1),
    }


def test_a_heading_or_a_stray_capital_joins_the_common_phrase(tmp_path):
    capitals = [("battery life", "Battery Life", reading, 9) for reading in (NAME, NAME | SURE)]
    uses = [("battery life", "battery life", SURE, sentence) for sentence in range(3)] + capitals
    (row,) = merged(tmp_path, [[(None, uses)]]).values()
    assert (row["phrase"], row["name"], row["count"], row["pages"]) == ("battery life", 0, 5, 1)


def test_copies_of_a_sentence_are_one_use(tmp_path):
    copied = [("cookie jar", "cookie jar", SURE, 1), ("cookie jar", "cookie jar", SURE, 2)]
    row = merged(tmp_path, [[(f"https://s{site}.example/", copied) for site in range(70)]])["cookie jar"]
    assert (row["sites"], row["uses"], row["repeats"], row["depth"]) == (70, 1, 1, 1)


def test_top_sites_and_domains_leave_out_what_has_no_name(tmp_path):
    use = ("steel beam", "steel beam", SURE, 1)
    counts = {None: 9, "http://192.0.2.7/": 4, "https://a.org/": 3, "https://www.b.co.uk/": 2, "https://c.org/": 1}
    row = merged(tmp_path, [[(url, [use] * count) for url, count in counts.items()]])["steel beam"]
    assert row["top_site"] == "192.0.2.7"
    assert [tuple(site.values()) for site in row["top_sites"]] == [
        (4, "192.0.2.7"),
        (3, "a.org"),
        (2, "b.co.uk"),
        (1, "c.org"),
    ]
    assert [tuple(tld.values()) for tld in row["top_tlds"]] == [(4, "org"), (2, "uk")]
