import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from pipeline.readers.prose.html import to_text
from tests.pipeline.readers.builders import read, saved


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>Shop</title><h1>Cranes</h1>and<br>beams<ul><li>one<li>two</ul>", "Shop\nCranes\nand\nbeams\none\ntwo"),
        ("<p>The  harbour\n\tcrane&nbsp;<b>lift</b>ed", "The harbour crane lifted"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a\tb\nc"),
        ("<a>Home</a><a>Shop</a><img alt=logo>now", "HomeShop now"),
        ("<script>if (a<b) x('</p>')</script><style>p{}</style><!-- no -->yes<iframe><p>no</iframe>", "yes"),
        ("<pre>one\r\ntwo</pre>three\nfour", "one\ntwo\nthree four"),
        ("fish &amp; chips &#8217; &eacute;\0&#0;", "fish & chips ’ é\ufffd"),
        ("<p>one</p></body></html><p>two", "one\ntwo"),
        ("<p title='a > b' x=it's>1 < 2 <3", "1 < 2 <3"),
        ("<script><!-- write('<script></script>') --></script>yes<STYLE>a</Style >!<script/>so", "yes!so"),
        ("<?xml version='1.0'?><!DOCTYPE x><!--> a <!-- > --!> b <a href='cut", "a b"),
        ("", ""),
        ("  ", ""),
        ("<!-- only -->", ""),
    ],
)
def test_lines_follow_common_crawls_rules(html, text):
    assert to_text(html.encode()).decode() == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("lung cancer<sup>12</sup> and gout<sup><a>[3]</a></sup>, or it<sup>2</sup>", "lung cancer and gout, or it"),
        ("was low.<sup>4,5</sup>Bone mass<sup>a</sup> fell<sup>[citation needed]</sup>", "was low. Bone mass fell"),
        ("9 m<sup>2</sup>, 5km<sup>3</sup>, 10<sup>&minus;6</sup> and R<sup>2</sup>", "9 m², 5km³, 10⁻⁶ and R²"),
        ("10<sup>th</sup> Ca<sup>2+</sup> <sup>14</sup>C Acme<sup>TM</sup> pump", "10th Ca2+ 14C Acme pump"),
        ("Sale<sup>while stocks last</sup>", "Sale\twhile stocks last"),
        ("never<sup> closed", "never closed"),
    ],
)
def test_a_footnote_mark_never_sticks_and_a_power_or_an_ordinal_survives(html, text):
    assert to_text(html.encode()).decode() == text


PIECES = """< > </ <!-- --> - ! = ' " a é &amp; &lt <b <i> </b> <script> </script> <style> </style>"""


@settings(derandomize=True, max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=14).map("".join))
def test_tags_end_where_libxml2_ends_them(soup):
    root = etree.fromstring(f"<p>x{soup}x", etree.HTMLParser())
    etree.strip_elements(root, "script", "style", etree.Comment, with_tail=False)
    assert to_text(f"<p>x{soup}x".encode()).decode().split() == "".join(root.itertext()).split()


def test_nesting_has_no_limit():
    assert to_text(b"<div>" * 300_000 + b"Deep" + b"</i>" * 300_000) == b"Deep"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["page.HTM", "page", "page.txt"])
def test_a_saved_page_is_known_by_its_content_in_any_encoding(tmp_path, name, encoding):
    html = "<!-- saved from url=(0014)about:internet -->\r\n<!DOCTYPE html><p>The baker’s crème brûlée"
    assert read(saved(tmp_path, name, html.encode(encoding))) == [(None, "The baker’s crème brûlée")]
