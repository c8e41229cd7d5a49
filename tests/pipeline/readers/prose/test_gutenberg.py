import pytest

from tests.pipeline.readers.documents.builders import text_of

BOOK = """The Project Gutenberg eBook of Roofs

*** START OF {0} PROJECT GUTENBERG EBOOK ROOFS
AND GUTTERS ***

Produced by some volunteers

The roof fell in.

End of the Project Gutenberg EBook of Roofs

*** END OF {0} PROJECT GUTENBERG EBOOK ROOFS ***

Terms of use.
"""


@pytest.mark.parametrize("article", ["THE", "THIS"])
@pytest.mark.parametrize("books", [1, 2])
def test_only_the_books_are_read(tmp_path, article, books):
    content = BOOK.format(article).replace("\n", "\r\n") * books
    assert text_of(tmp_path, "a.txt", content) == "\n\n".join(["The roof fell in."] * books)


def test_a_book_in_html_loses_its_licence(tmp_path):
    paragraphs = BOOK.format("THE").replace("Produced by some volunteers", "").split("\n\n")
    assert text_of(tmp_path, "a.html", "<html><p>" + "<p>".join(paragraphs)) == "The roof fell in."
