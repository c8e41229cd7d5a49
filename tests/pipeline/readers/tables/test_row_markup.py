"""HTML in a field of text is read as HTML, and prose that only looks like it is left alone."""

import textwrap

import pytest

from tests.pipeline.readers.builders import as_json_lines, read, saved


def text_of(tmp_path, row, **flags):
    [(_, text)] = read(saved(tmp_path, "a.jsonl", as_json_lines([row])), **flags)
    return text


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("Good plot.<br /><br />Dull music.", "Good plot.\nDull music."),
        ("It broke. <br> We left.", "It broke.\nWe left."),
        ("<p>The <em>lid\nhinge</em> is loose.</p>\n<p>Fish &amp; chips</p>", "The lid hinge is loose.\nFish & chips"),
        ("A <b>loud</b> fan\nDim screen if x <y", "A loud fan\nDim screen if x <y"),
        ('See <a href="/x?a=1&b=2">the manual</a> on List<String>.', "See the manual on List<String>."),
        ("AT&amp;T, it&#39;s a tote&nbsp;bag &amp;quot;deal&amp;quot;", 'AT&T, it\'s a tote bag "deal"'),
        ("&lt;div&gt;&lt;p&gt;Escaped twice.&lt;/p&gt;&lt;/div&gt;", "Escaped twice."),
        ("<html><head><style>p {}</style></head><body>Whole page</body></html>", "Whole page"),
        ("The <script> tag<br>blocks the page.", "The <script> tag\nblocks the page."),
    ],
)
def test_tags_and_entities_are_read(tmp_path, field, text):
    assert text_of(tmp_path, {"text": field}) == text


@pytest.mark.parametrize(
    "prose",
    [
        "If x < 3 and y > 2,\n\nstop.",
        "When a<b and c>d the valve opens.",
        "Use <b> for bold, and the <p> tag for a paragraph.",
        "Write `<i>so</i>` in the template.",
        "Mail <jo@a.org> about <product name> I <3 it >:(",
        "R&D; Q&A at ?a=1&copy=2",
    ],
)
def test_prose_with_signs_in_it_is_unchanged(tmp_path, prose):
    assert text_of(tmp_path, {"text": prose}) == prose


def test_a_plain_title_stays_plain_above_a_body_of_html(tmp_path):
    row = {"title": "Why is <T> & U wrong?", "body": "<p>It fails.</p>"}
    assert text_of(tmp_path, row, text_field="title,body") == "Why is <T> & U wrong?\nIt fails."


def test_wrapped_lines_are_joined_and_colour_codes_go(tmp_path):
    prose = (
        "The plumber came this morning and told us that we will need a new water heater before the winter comes. " * 2
    )
    assert text_of(tmp_path, {"text": "\r\n".join(textwrap.wrap(prose, 72))}) == prose.strip()
    assert (
        text_of(tmp_path, {"text": "\x1b[1;31mDisk error\x1b[0m\nfull disk\nno space"})
        == "Disk error\nfull disk\nno space"
    )
