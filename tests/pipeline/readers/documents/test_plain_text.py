import textwrap

import pytest

from pipeline.readers.prose.wrapping import unwrap
from tests.pipeline.readers.builders import read, saved

PARAGRAPH = (
    "The old harbour crane lifted a steel beam onto the deck of a well-known cargo ship from New York, while the "
    "dock workers waited for the morning tide. Nobody on the quay had seen the Wind River project before, and the "
    "baker’s crème brûlée was the only thing that the shift manager talked about for the rest of the working day."
)


@pytest.mark.parametrize("width", range(40, 121, 4))
def test_wrapped_paragraphs_are_joined_and_titles_stay_apart(width):
    wrapped = textwrap.fill(PARAGRAPH, width)
    assert unwrap(f"Harbour news\n{wrapped}\n\n{wrapped}\n") == f"Harbour news\n{PARAGRAPH}\n\n{PARAGRAPH}\n"


def test_the_items_of_a_list_are_joined_within_but_not_to_each_other():
    item = textwrap.fill(PARAGRAPH, 66, initial_indent="- ", subsequent_indent="  ")
    assert unwrap(f"{item}\n{item}") == f"- {PARAGRAPH}\n- {PARAGRAPH}"


@pytest.mark.parametrize(
    "text",
    [
        "After the storm\nroads were closed.",
        "Home\nShop\nGarden furniture\nKitchen knives\nContact us",
        "The harbour crane lifted a steel beam.\nThe dock workers waited for the tide.\nNobody had seen the ship.",
        "Ten ways to keep your garden furniture\nWinter storage for every kind of bicycle\nThe best knives of the year",
        f"{PARAGRAPH}\nand a line that starts in lower case\n{PARAGRAPH}",
        "",
    ],
    ids=["short", "menu", "sentences", "headlines", "paragraphs", "empty"],
)
def test_lines_that_were_not_wrapped_stay_apart(text):
    assert unwrap(text) == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_text_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    content = line_end.join(textwrap.wrap(PARAGRAPH, 72)).encode(encoding)
    assert read(saved(tmp_path, "notes.txt", content)) == [(None, PARAGRAPH)]


def test_words_that_were_broken_at_the_margin_are_mended(tmp_path):
    lines = [
        "The harbour board has asked for a new crane, and its manage-",
        "ment thinks that the old one should go to the town for short-",
        "term use on the quay while the bridge is closed to traffic.",
    ]
    [(_, text)] = read(saved(tmp_path, "a.txt", "\n".join(lines)))
    assert text == "".join(lines).replace("manage-", "manage")


def test_cells_that_spaces_align_stay_apart_and_a_justified_line_stays_whole(tmp_path):
    content = "heat pump     mains power\nthe  feed   pump  works"
    assert read(saved(tmp_path, "a.txt", content)) == [(None, "heat pump\tmains power\nthe  feed   pump  works")]
