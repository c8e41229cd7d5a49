import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from pipeline.readers.prose.html import to_text, visible
from pipeline.tally import Tally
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


@pytest.mark.parametrize(
    "html",
    [
        "<p>a<p hidden>x<p>b",
        "<p>a<p HIDDEN=hidden>x<div>b</div>",
        "<div>a<p hidden>x</div>b",
        "a <div style='color: red; DISPLAY : none !important'>x<div>x</div></span></p>x<ul><li>x</div>b",
        'a <span style="visibility:hidden">x<br>x<img src=x></span> b',
        "<ul><li>a<li hidden>x<ul><li>x</ul>x<li>b</ul>",
        "<dl><dt>a<dd hidden>x<dt>b",
        "<table><tr><td>a<td hidden>x<table><tr><td>x</table></div>x<tr hidden><td>x<td>x<tr><th>b</table>",
        "<select><option>a<option hidden>x<option>b",
        "a <template><tr><td>x</div><template>x</template>x</template> b",
        "a <div hidden><script>'</div>'</script><!-- </div> -->x</div> b",
        "<h2 hidden>x</h3>a <b hidden><p>x</b> b",
        "<input hidden>a <img style='display:none'><svg><path hidden/></svg>b",
        "<body style='display:none'><p class=hidden aria-hidden=true title='is hidden'>a<p hidden=until-found>b",
        "<p style='overflow:hidden;backface-visibility:hidden'>a<p style='display:none;display:block' hidden-xs>b",
        "a b<div hidden>x",
    ],
)
def test_a_hidden_element_ends_where_a_browser_ends_it(html):
    assert to_text(visible(html.encode(), Tally())).split() == [b"a", b"b"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " hidden", " style=", "display:none", "<td>", " "])).map("".join))
def test_hiding_only_cuts_and_a_page_that_hides_nothing_stays_whole(soup):
    shown = visible(html := soup.encode(), Tally())
    rest = iter(html)
    assert all(byte in rest for byte in shown)
    assert shown == html or "hidden" in soup or "display:none" in soup


MATH = "<math><semantics><mi>x</mi><annotation>\\chi</annotation></semantics></math>"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("a <svg><title>x</title><desc>x</desc><metadata><b>x</b></metadata></svg>b <desc>c", "a b c"),
        ("<svg><text>a</text><text>b</text></svg><title>c</title>", "a\nb\nc"),
        ("<ruby>a<rp>(</rp><rt>x</rt><rp>)</rp>b<rt>x</ruby>c", "abc"),
        ("<dialog><p>x</dialog><dialog open>a</dialog><details><summary>b</summary>c", "a\nb c"),
        ("a<video><p>x</p></video>b<noscript>x</noscript>c", "a\nb\nc"),
        (f"<noscript>{'a' * 2000}</noscript>", "a" * 2000),
        (f"a {MATH} b <m:math>x</m:math> c <math> d", "a … b … c d"),
        (f'a <span>{MATH}</span><span class="katex-html"><span>x</span></span> b', "a … b"),
        (f'a <span style="display: none;">{MATH}</span><img alt="x"> b', "a … b"),
        ("<style>.x, p#y { display: none }</style>a<p class='b x'>x<p id=y>x", "a"),
        ("<style>@media print { .m {color: red} .x, .y { display: none } }</style><p class=y>a", "a"),
        ("<style>.tab { display: none }</style><script></script><p class=tab>a", "a"),
        ("<style>.s {font-family: 'Symbol'}</style><span class=s>&#xf061;</span> <font face=Symbol>b</font>", "α β"),
    ],
    ids=range(13),
)
def test_only_what_a_browser_shows_in_the_line_is_read(html, text):
    assert to_text(visible(html.encode(), Tally())).decode() == text


@pytest.mark.parametrize(
    "html",
    [
        'Steel be<span epub:type="pagebreak" id="a">xiv</span>ams',
        'Steel <span role="doc-pagebreak"/><b>beams</b>',
        'Steel <span class="pagenum"><a id="a"></a>[Pg 12]</span>beams',
        '<p class="pagebreak">Steel beams</p>',
        'Steel<a epub:type="noteref" href="#a">2</a> beams',
        'Steel<a href="b.html#a">2</a> beams',
        'Steel<span class="up">12</span> beams<span style="vertical-align: super">a</span>',
        '<span class="cap">S</span>teel beams',
        '<div><img src="s.png" alt="S"/></div>\n<p>teel beams',
        '<div class="dropcap">S</div><p class="a">teel beams',
    ],
)
def test_a_book_s_page_marks_note_marks_and_drop_caps_leave_its_words_whole(html):
    head = "<style>.up { vertical-align: super } .cap { float: left; top: -0.1em }</style>"
    assert to_text(visible((head + html).encode(), Tally())) == b"Steel beams"
