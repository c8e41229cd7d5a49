import gzip
import random
import textwrap
import zlib

import pytest

from pipeline.errors import DamagedFile
from pipeline.readers.documents import confined
from pipeline.tally import Tally
from tests.pipeline.readers.builders import read, saved
from tests.pipeline.readers.documents.builders import at, column, pdf, placed, text_of

STORY = (
    "The old harbour crane lifted a steel beam onto the deck of the cargo ship while the dock workers waited for "
    "the morning tide and the shift manager counted the empty barrels that stood in a long row beside the customs shed "
    "until the evening ferry came in with a load of fresh fruit for the street market in the lower town"
)
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"
PASSWORD = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"


@pytest.mark.parametrize("order", ["by column", "by row", "at random"])
@pytest.mark.parametrize("width", [34, 38, 42])
def test_two_columns_are_read_one_after_the_other_in_whatever_order_they_were_drawn(tmp_path, order, width):
    lines = textwrap.wrap(STORY, width)
    left, right = column(40, 200, lines[:5]), column(310, 200, lines[5:])
    drawn = left + right
    if order == "by row":
        drawn.sort(key=lambda command: -float(command.split()[5]))
    elif order == "at random":
        random.Random(width).shuffle(drawn)
    title = at(120, 160, "A long day at the harbour wall", 18)
    assert text_of(tmp_path, "a.pdf", pdf([[*drawn, title]])) == f"A long day at the harbour wall\n{STORY}"


def test_text_on_its_side_is_read_as_if_upright(tmp_path):
    turned = ["0 1 -1 0 800 0 cm\n", *column(72, 300, textwrap.wrap(STORY, 60))]
    assert text_of(tmp_path, "a.pdf", pdf([turned])) == STORY


def test_a_sentence_belongs_to_the_page_that_it_starts_on_and_running_headers_go(tmp_path):
    first = [*textwrap.wrap(STORY, 60)[:3], "and then the whole gang went to look at the new water treat-"]
    bodies = [first, ["ment plant. The pumps were loud."], ["The pipes were cold."]]
    pages = [
        [at(72, 40, "Harbour Handbook"), at(400, 40, section), *column(72, 100, body), at(290, 760, f"Page {n} of 3")]
        for n, (section, body) in enumerate(zip(["Cranes", "Pumps", "Pipes"], bodies, strict=True), 1)
    ]
    tally = Tally()
    assert placed(tmp_path, "a.pdf.gz", gzip.compress(pdf(pages)), tally) == [
        (", page 1", " ".join(first).removesuffix("-") + "ment plant."),
        (", page 2", "The pumps were loud."),
        (", page 3", "The pipes were cold."),
    ]
    assert tally.drops["blocks"] == {"a running header or footer": 9}


def test_a_body_that_pages_share_is_no_header(tmp_path):
    pages = [[at(72, 72, f"The crane lifted {number} beams.")] for number in (2, 3, 4)]
    assert len(placed(tmp_path, "a.pdf", pdf(pages))) == 3


def test_cells_items_and_headings_stay_apart(tmp_path):
    page = [
        at(72, 100, "Ways to heat a house", 14),
        *column(72, 116, ["• a wood stove in the main room", "• solar panels"]),
    ]
    page += [*column(72, 200, ["heat pump", "gas boiler"]), *column(150, 200, ["mains power", "natural gas"])]
    assert text_of(tmp_path, "a.pdf", pdf([page])).split("\n") == [
        "Ways to heat a house",
        "• a wood stove in the main room",
        "• solar panels",
        *("heat pump", "gas boiler", "mains power", "natural gas"),
    ]


def test_a_footnote_mark_goes_and_a_power_stays(tmp_path):
    page = [at(72, 100, "Heart disease"), at(150, 96, "12", 6), at(163.2, 100, "per km"), at(199.2, 96, "2", 6)]
    assert text_of(tmp_path, "a.pdf", pdf([page])) == "Heart disease per km²"


def test_a_scanned_page_is_counted_as_one(tmp_path):
    tally = Tally()
    assert placed(tmp_path, "a.pdf", pdf([[PICTURE], [at(72, 72, "Typed.")]]), tally) == [(", page 2", "Typed.")]
    assert tally.drops["pages"] == {"a scan with no text": 1}


@pytest.mark.parametrize(
    ("content", "cause", "reason"),
    [
        (pdf([[PICTURE]]), "is a scan.*OCR", "a scan with no text"),
        (pdf([[at(72, 72, "Secret.")]], PASSWORD), "password", "locked with a password or DRM"),
    ],
    ids=["scan", "password"],
)
def test_a_pdf_whose_text_is_out_of_reach_is_named_as_such(tmp_path, content, cause, reason):
    with pytest.raises(DamagedFile, match=f"a.pdf .*{cause}"):
        read(saved(tmp_path, "a.pdf", content))
    saved(tmp_path, "b.txt", "Plain.")
    tally = Tally()
    assert read(tmp_path, tally) == [(None, "Plain.")]
    assert tally.drops["files"] == {reason: 1}


@pytest.mark.parametrize(
    ("content", "cause"), [(pdf([[at(72, 72, "One.")]] * 3)[:-150], "cut"), (b"%PDF-1.4\nnoise\n%%EOF", "corrupt")]
)
def test_a_damaged_pdf_is_refused(tmp_path, content, cause):
    with pytest.raises(DamagedFile, match=cause):
        read(saved(tmp_path, "a.pdf", content))


def test_a_pdf_that_needs_endless_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(confined, "MEMORY", 20 << 20)
    twice = zlib.compress(zlib.compress(b" " * (300 << 20), 1))  # More than the process can have lying free.
    with pytest.raises(DamagedFile, match="needs over"):
        read(saved(tmp_path, "a.pdf", pdf([twice], filters="/FlateDecode/FlateDecode")))


def test_a_pdf_that_needs_endless_time_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(confined, "SECONDS", 0.1)
    twice = zlib.compress(zlib.compress(at(72, 72, "word").encode() * 1_000_000, 1))
    with pytest.raises(DamagedFile, match=r"takes over 0\.1 s"):
        read(saved(tmp_path, "a.pdf", pdf([twice], filters="/FlateDecode/FlateDecode")))


@pytest.mark.parametrize("turn", ["0 1 -1 0 40 200", "0 -1 1 0 580 600", "-1 0 0 -1 400 300"])
def test_a_line_that_runs_another_way_is_read_whole_and_a_watermark_is_not(tmp_path, turn):
    body = column(72, 100, textwrap.wrap(STORY, 60))
    label, watermark = (
        f"BT /F 10 Tf {turn} Tm (Cargo per year) Tj ET\n",
        "BT /F 40 Tf 1 1 -1 1 99 99 Tm (DRAFT) Tj ET\n",
    )
    assert text_of(tmp_path, "a.pdf", pdf([[*body, label, watermark]])) == f"{STORY}\nCargo per year"
    pages = [[at(72, 300, text), label] for text in ("Cranes lift heavy steel beams.", "Ships carry them far away.")]
    assert "Cargo" not in str(placed(tmp_path, "b.pdf", pdf(pages)))


def test_an_accent_that_is_drawn_over_a_letter_joins_it(tmp_path):
    drawn = "BT /F 10 Tf 72 500 Td [(A caf´) 600 (e in Zu) 600 (¨rich, x^a, it´s ) ] TJ "
    drawn += "2 Ts (´) Tj 0 Ts [600 (Emile)] TJ ET"
    assert text_of(tmp_path, "a.pdf", pdf([[drawn]])) == "A café in Zürich, x^a, it´s Émile"


@pytest.mark.parametrize(
    ("before", "after"), [(b"X-Note: a\r\n" * 200, b""), (b"", bytes(9000)), (b"\n", b"<p>" * 3000)]
)
def test_what_stands_around_a_pdf_is_passed_over(tmp_path, before, after):
    content = before + pdf([[at(72, 72, "A leaflet.")]])
    assert text_of(tmp_path, "a.pdf", content + after) == "A leaflet."
    with pytest.raises(DamagedFile, match="is cut"):
        read(saved(tmp_path, "b.pdf", content + b"9 0 obj\n<<" + after))
