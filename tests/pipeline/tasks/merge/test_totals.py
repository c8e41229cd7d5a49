"""Counting and merging, against plain Python on made-up occurrences."""

import random
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pytest

from nlp.arrays.texts import Texts
from nlp.names.use_bits import NAME, SURE, TENTATIVE, TYPE_SHIFT
from pipeline import pages
from pipeline.jobs.groups.counting import count_by_cell
from pipeline.plan import sizes, stages
from pipeline.slices.filters import PageSlice
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks import schemas
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.count import counting, counts, kept_pages
from pipeline.tasks.merge import partitions, totals
from pipeline.tasks.text import page_tables
from pipeline.uses import KeyFinder

READINGS = [0, NAME, TENTATIVE, NAME | 1 << TYPE_SHIFT, NAME | 4 << TYPE_SHIFT]


def stored(folder, number, segment):
    """A segment is a list of pages, each an address and a list of (key, spelling, reading, sentence)."""
    mined = stages.SegmentTables(f"{folder}/text/{number}.parquet", "", f"{folder}/found/{number}.parquet")
    batches = list(pages.batches(pages.Page(url, b"%d" % page) for page, (url, _) in enumerate(segment)))
    tables.write(mined.pages, page_tables.PAGE_TABLE, map(page_tables.described, batches))
    found = []
    for page, (_, uses) in enumerate(segment):
        if uses:
            keys, spellings, readings, sentences = zip(*uses, strict=True)
            at, hashes = 10 * np.arange(len(uses)), np.array(sentences) << 44
            numbers = np.full(len(uses), page), at + 2, at + 5, at, at + 9, hashes, np.array(readings)
            found.append(occurrences.as_occurrences(*numbers, Texts.of(keys), Texts.of(spellings)))
    tables.write(mined.occurrences, occurrences.STORED, occurrences.store(found, mined.occurrences))
    return mined


def kept_blocks(own, tally):
    return kept_pages.kept_blocks(own, kept_pages.decide(own, PageSlice(), tally))


def merged(folder, segments, parts=1, first_segment=0, has_text=True):
    paths = []
    for number, segment in enumerate(segments):
        tally = Tally()
        blocks = kept_blocks(stored(folder, number, segment), tally)
        paths.append(str(folder / f"counts-{number}.parquet"))
        tables.write(paths[-1], counts.STORED, counts.store(counting.count(blocks, tally), paths[-1]), tally)
    rows, offset = [], 0
    for part, size in enumerate(partitions.combine(paths, first_segment, parts, str(folder / "pieces"), has_text)):
        first, end = partitions.edges(0, schemas.BUCKETS, parts)[part : part + 2]
        piece = partitions.read_piece(partitions.Piece(str(folder / "pieces"), offset, size))
        read, offset = piece if part % 2 else counts.read(paths, first_segment, first, end), offset + size
        totals.merge(read, first, end, tables.read_tallies(paths), 500, parts, str(folder / "merged.parquet"))
        rows += tables.read_whole(str(folder / "merged.parquet")).to_pylist()
    assert len({row["phrase"] for row in rows}) == len(rows)
    return {row["phrase"]: row for row in rows}


def squeeze(monkeypatch):
    """Make every batch tiny, and have the merge spill."""
    monkeypatch.setattr(pages, "BATCH_PAGES", 7)
    monkeypatch.setattr("pipeline.tasks.chunk.occurrences.BLOCK_OCCURRENCES", 1200)
    monkeypatch.setattr("pipeline.tasks.count.counting.GROUP_ROWS", 60)
    monkeypatch.setattr("pipeline.tasks.merge.partitions.BYTES_AT_ONCE", 9000)
    monkeypatch.setattr("pipeline.tasks.merge.totals.HELD_BYTES_PER_MEGABYTE", 24)
    monkeypatch.setattr("pipeline.tasks.merge.totals.SOURCES_AT_ONCE", 500)


def made_up(seed, site_count):
    """Return three segments, and the spelling, page, site and reading of each use of each key."""
    generator = random.Random(seed)
    segments, uses = [[] for _ in range(3)], defaultdict(list)
    for page in range(250):
        site = generator.choice([None, *range(site_count)])
        keys = [f"word {int(generator.paretovariate(0.5))}" for _ in range(generator.randint(0, 15))]
        found = [
            (key, generator.choice([key, key.upper()]), generator.choice(READINGS), generator.randint(0, 99))
            for key in keys
        ]
        generator.choice(segments).append((None if site is None else f"https://w{page}.s{site}.t{site % 7}x/", found))
        for key, spelling, reading, _ in found:
            uses[key].append((spelling, page, f"page {page}" if site is None else f"s{site}.t{site % 7}x", reading))
    return segments, uses


@pytest.mark.parametrize(("seed", "site_count", "parts"), [(0, 3, 1), (1, 60, 1), (2, 60, 3), (3, 8, 5)])
def test_totals_are_exact_however_the_work_is_divided(tmp_path, monkeypatch, seed, site_count, parts):
    segments, uses = made_up(seed, site_count)
    in_one_go = merged(tmp_path, segments)
    squeeze(monkeypatch)
    assert merged(tmp_path, segments, parts) == in_one_go

    rows = {row["key"]: row for row in in_one_go.values()}
    uses = {key: found for key, found in uses.items() if [use[3] for use in found] != [TENTATIVE]}
    assert rows.keys() == uses.keys()
    for key, found in uses.items():
        spellings, holders, sites, readings = zip(*found, strict=True)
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
        assert [rows[key][name] for name in ("tentative", *schemas.TYPE_VOTES)] == [
            readings.count(READINGS[2]),
            readings.count(READINGS[3]),
            0,
            0,
            readings.count(READINGS[4]),
        ]
        top = sorted((count, site) for site, count in Counter(sites).items() if "." in site)[:-6:-1]
        assert rows[key]["top_site"] == (top[0][1] if top else None)
        if len(set(holders)) > 1:
            assert [tuple(site.values()) for site in rows[key]["top_sites"] or ()] == top


def test_pieces_without_text_lose_only_their_examples(tmp_path):
    segments, _ = made_up(6, 40)
    full, tight = (merged(tmp_path, segments, 4, has_text=has_text) for has_text in (True, False))
    for row in *full.values(), *tight.values():
        del row["example"], row["examples"]
    assert tight == full


def test_with_few_sites_each_page_is_a_source_though_the_merge_spills(tmp_path, monkeypatch):
    squeeze(monkeypatch)
    segment = [(f"https://s{page % 3}.example/", [("tide", "tide", SURE, page % 400)]) for page in range(600)]
    row = merged(tmp_path, [segment])["tide"]
    assert (row["count"], row["pages"], row["sites"], row["uses"]) == (600, 600, 3, 400)


def test_an_example_comes_from_a_late_segment_only_if_no_early_one_has_it(tmp_path):
    early, late = [("tide", "tide", SURE, 9)], [("tide", "tide", SURE, 1), ("moon", "moon", SURE, 1)]
    rows = merged(tmp_path, [[(None, early)], [(None, late)]], first_segment=sizes.EXAMPLE_SEGMENTS - 1)
    assert [divmod(place, 1 << schemas.ROW_BITS) for place in rows["tide"]["examples"]] == [(255, 0), (256, 0)]
    assert divmod(rows["moon"]["example"], 1 << schemas.ROW_BITS) == (256, 1)


def test_occurrences_are_found_by_key_and_by_page(tmp_path, monkeypatch):
    squeeze(monkeypatch)
    segment = made_up(4, 30)[0][0]
    path = stored(tmp_path, 0, segment).occurrences
    everything = [(page, 10 * at, *use) for page, (_, uses) in enumerate(segment) for at, use in enumerate(uses)]
    for key in "word 1", "word 7", "no such word":
        found = occurrences.places(path, occurrences.rows_of_keys(path, [key])).T.tolist()
        assert found == [[page, at, at + 2, at + 5, at + 9] for page, at, own, *_ in everything if own == key]
    for page, (_, uses) in enumerate(segment):
        found = occurrences.spelled(path, occurrences.rows_on_page(path, page)).to_pylist()
        assert [(row["key"], row["spelling"], row["flags"]) for row in found] == [use[:3] for use in uses]


def test_counts_by_group_equal_a_plain_loops(tmp_path, monkeypatch):
    squeeze(monkeypatch)
    segment = made_up(5, 30)[0][0]
    blocks = kept_blocks(stored(tmp_path, 0, segment), Tally())
    found, expected = Counter(), Counter()
    counts = [count_by_cell(keys, uses, uses.page % 9) for keys, uses in KeyFinder().uses(blocks, 0)]
    for row in pa.Table.from_batches(counts).to_pylist():
        found.update({(row["key"], row["cell"], name): row[name] for name in ("count", "key_pages")})
    for page, (_, uses) in enumerate(segment):
        expected.update((key, page % 9, "count") for key, *_ in uses)
        expected.update({(key, page % 9, "key_pages") for key, *_ in uses})
    assert found == expected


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
