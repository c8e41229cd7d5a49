import pytest

from pipeline.pages import PAGES, Page, batches
from pipeline.tally import Tally
from pipeline.tasks.text.english import keep_english

ENGLISH = "The ferry leaves the harbour at dawn, and most of the passengers sleep."
GERMAN = "Die Fähre verlässt den Hafen im Morgengrauen, und die meisten Fahrgäste schlafen."


def run(texts, detector="fast", crawled=True):
    tally = Tally()
    pages = (
        Page(f"https://site.example/{number}", text.encode(), crawled=crawled) for number, text in enumerate(texts)
    )
    return list(keep_english(batches(pages), detector, tally)), tally


@pytest.mark.parametrize("detector", ["fast", "langdetect"])
def test_english_pages_keep_their_numbers_and_the_rest_are_counted_by_reason(detector):
    [kept], tally = run([ENGLISH, GERMAN, "12345 !!", ENGLISH, ENGLISH, GERMAN], detector)
    assert kept.schema == PAGES
    assert kept["page"].to_pylist() == [0, 3, 4]
    assert kept["url"].to_pylist() == [f"https://site.example/{n}" for n in (0, 3, 4)]
    assert tally.totals == {"pages_english": 3}
    assert tally.drops == {"pages": {"not English": 2, "language undetermined": 1}}


def test_a_row_that_shows_no_language_is_kept():
    [kept], tally = run(["Node.js", GERMAN, "10/10"], crawled=None)
    assert kept["text"].to_pylist() == ["Node.js", "10/10"]
    assert tally.drops == {"pages": {"not English": 1}}


def test_with_no_detector_every_page_is_english():
    [kept], tally = run([GERMAN, "12345"], "none")
    assert (len(kept), tally.totals["pages_english"]) == (2, 2)


def test_a_segment_without_english_gives_no_batches_and_a_total_of_zero():
    kept, tally = run([GERMAN])
    assert kept == []
    assert dict(tally.totals) == {"pages_english": 0}


@pytest.mark.parametrize("layout", ["EG" * 12, "E" * 20 + "G" * 40, "GGEE"])
@pytest.mark.parametrize("foreign", [GERMAN, "Паром выходит из гавани на рассвете, и почти все пассажиры спят."])
def test_a_document_in_two_languages_gives_its_english(layout, foreign):
    sections = {"E": f"Ferry times\n{ENGLISH}", "G": f"Info\n{foreign}"}
    whole = f"{ENGLISH}\n\n" * 5 + GERMAN
    [kept], tally = run(["\n".join(map(sections.get, layout)), whole, f"{GERMAN}\n" * 9], crawled=False)
    assert kept.schema == PAGES
    assert kept["text"].to_pylist() == ["\n".join([sections["E"]] * layout.count("E")), whole]
    assert tally.drops == {"paragraphs": {"not English": 2 * layout.count("G")}, "pages": {"not English": 1}}
