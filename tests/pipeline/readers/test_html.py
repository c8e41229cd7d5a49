import pytest

from pipeline.readers.html import FEED_BYTES, to_text
from pipeline.tally import Tally
from tests.pipeline.readers.builders import read, saved


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Shop</title><h1>Cranes</h1>and<br>beams<ul><li>one<li>two</ul>", "Shop\nCranes\nand\nbeams\none\ntwo"),
        ("<p>The  harbour\n\tcrane&nbsp;<b>lift</b>ed", "The harbour crane lifted"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<a>Home</a><a>Shop</a><img alt=logo>now", "HomeShop now"),
        ("<script>if (a<b) x('</p>')</script><style>p{}</style><!-- no -->yes<iframe><p>no</iframe>", "yes"),
        ("<pre>one\r\ntwo</pre>three\nfour", "one\ntwo\nthree four"),
        ("fish &amp; chips &#8217; &eacute;\0&#0;", "fish & chips ’ é\ufffd"),
        ("<p>one</p></body></html><p>two", "one\ntwo"),
        ("", ""),
        ("  ", ""),
        ("<!-- only -->", ""),
    ],
)
def test_lines_follow_common_crawls_rules(html, text):
    assert to_text(html.encode()).decode() == text


def test_a_character_or_a_tag_may_straddle_two_feeds():
    for shift in range(24):
        html = b" " * (FEED_BYTES - shift) + "é<script>no</script>&amp;".encode()
        assert to_text(b"<p>" + html).decode() == "é&"


def test_endless_nesting_drops_the_page_and_says_so(tmp_path):
    tally = Tally()
    assert read(saved(tmp_path, "a.html", "<b>" * 300_000 + "</i>" * 300_000), tally) == []
    assert tally.drops["pages"] == {"HTML nested too deeply": 1}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["page.HTM", "page", "page.txt"])
def test_a_saved_page_is_known_by_its_content_in_any_encoding(tmp_path, name, encoding):
    html = "<!-- saved from url=(0014)about:internet -->\r\n<!DOCTYPE html><p>The baker’s crème brûlée"
    assert read(saved(tmp_path, name, html.encode(encoding))) == [(None, "The baker’s crème brûlée")]
