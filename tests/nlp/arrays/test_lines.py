from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.lines import copies, join, split
from nlp.arrays.texts import Texts

BLANKS = "".join(map(chr, range(33)))
PAGES = st.lists(st.text(st.sampled_from("ab \n\n\t\r\0é😀\u2028"), max_size=40), max_size=6)


def plain_lines(page):
    return [stripped for line in page.split("\n") if (stripped := line.strip(BLANKS))]


def test_blank_lines_and_the_space_around_lines_are_left_out():
    lines = split(Texts.of(["  one \r\n\n \t\ntwo", "", "\n", "three\n"]))
    assert [lines.string(number) for number in range(lines.size)] == ["one", "two", "three"]
    assert lines.firsts.tolist() == [0, 2, 2, 2, 3]


def test_a_view_into_the_middle_of_a_buffer_gives_only_its_own_lines():
    texts = Texts.of(["a\nb", "c\nd", "e\nf"])
    lines = split(Texts(texts.data, texts.offsets[1:3]))
    assert [lines.string(number) for number in range(lines.size)] == ["c", "d"]


def test_every_byte_of_a_line_counts_in_its_hash():
    variants = ["x" * place + "y" + "x" * (size - place - 1) for size in range(1, 40) for place in range(size)]
    assert len(set(split(Texts.of(variants)).hashes.tolist())) == len(variants)


@settings(derandomize=True, deadline=None)
@given(PAGES, st.integers(1, 3))
def test_joining_gives_the_kept_lines_of_each_page(pages, step):
    lines = split(Texts.of(pages))
    kept = (lines.ends - lines.starts) % step == 0
    wanted = ["\n".join(line for line in plain_lines(page) if len(line.encode()) % step == 0) for page in pages]
    assert join(lines, kept).strings() == wanted


@settings(derandomize=True, deadline=None)
@given(PAGES)
def test_copies_are_counted_within_each_page(pages):
    earlier, total = copies(split(Texts.of(pages)))
    pages = [plain_lines(page) for page in pages]
    assert earlier.tolist() == [page[:place].count(line) for page in pages for place, line in enumerate(page)]
    assert total.tolist() == [page.count(line) for page in pages for line in page]
