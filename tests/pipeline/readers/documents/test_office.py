import pytest

from pipeline.errors import DamagedFile
from pipeline.readers.documents import xml_parts
from pipeline.tally import Tally
from tests.pipeline.readers.builders import read, saved
from tests.pipeline.readers.documents.builders import docx, epub, odt, placed, run, text_of, zipped

RAISED = '<vertAlign val="superscript"/>'


@pytest.mark.parametrize("name", ["a.docx", "a.zip", "a"])
def test_a_word_file_reads_as_it_looks_with_its_changes_accepted(tmp_path, name):
    box = f"<txbxContent><p>{run('In a box')}</p></txbxContent>"
    body = f"""
        <p><pPr><tabs><tab/></tabs></pPr>{run("The har")}{run("bour ")}
          <r><Choice><posOffset>914400</posOffset>{box}</Choice><Fallback>{box}</Fallback></r>
          <del><r><delText>old </delText></r></del><ins>{run("crane")}</ins>{run("1", RAISED)}{run("2", RAISED)}
          {run(" secret", "<vanish/>")}<r><instrText>PAGEREF x</instrText></r>{run(" covers 9 m")}{run("2", RAISED)}</p>
        <tbl><tr><tc><p>{run("heat pump")}</p></tc>
          <tc><p><r><t>off</t><noBreakHyphen/><t>peak</t></r></p></tc></tr></tbl>
    """
    content = docx(body, footnotes=f"<p>{run('A note.')}</p>", header1=f"<p>{run('Draft')}</p>")
    assert text_of(tmp_path, name, content) == "The harbour crane covers 9 m²\nheat pump\noff-peak\nIn a box\nA note."


def test_an_open_document_reads_as_it_looks_with_its_changes_accepted(tmp_path):
    body = """<tracked-changes><p>Deleted</p></tracked-changes><h>Cranes</h>
        <p>The harbour<note><note-citation>1</note-citation><note-body><p>A note.</p></note-body></note><s/>crane<span
        style-name="up">7</span><annotation><p>Check</p></annotation> lifts
        beams<tab/>daily</p>"""
    styles = '<style name="up"><text-properties text-position="super 58%"/></style>'
    assert text_of(tmp_path, "a.odt", odt(body, styles)) == "Cranes\nThe harbour crane lifts beams\tdaily\nA note."


def links(*found):
    return "<r>" + "".join(f'<l Id="{i}" Type="x/{kind}" Target="{to}"/>' for i, kind, to in found) + "</r>"


def test_slides_come_in_the_order_that_they_are_shown_without_footers_and_with_notes_on_request(tmp_path):
    footer = f'<sp><ph type="ftr"/><p>{run("Confidential")}</p></sp>'
    content = zipped(
        {
            "ppt/presentation.xml": '<p xmlns:r="r"><sldIdLst><sldId id="1" r:id="b"/><sldId r:id="a"/></sldIdLst></p>',
            "ppt/_rels/presentation.xml.rels": links(
                ("a", "slide", "slides/1.xml"), ("b", "slide", "/ppt/slides/2.xml")
            ),
            "ppt/slides/1.xml": f'<s><sp><p>{run("Beams")}<r><rPr baseline="30000"/><t>4</t></r></p></sp>{footer}</s>',
            "ppt/slides/2.xml": f"<s><sp><p>{run('Cranes')}<br/>{run('Ships')}</p></sp>{footer}</s>",
            "ppt/slides/_rels/2.xml.rels": links(("n", "notesSlide", "../notes/1.xml")),
            "ppt/notes/1.xml": f"<n><p>{run('Speak slowly.')}<fld><t>2</t></fld></p></n>",
        }
    )
    shown = [(", slide 1", "Cranes\nShips"), (", slide 2", "Beams")]
    assert placed(tmp_path, "a.pptx", content, tally := Tally()) == shown
    assert tally.drops["blocks"] == {"speaker's notes": 1}
    notes = (", slide 1, speaker's notes", "Speak slowly.")
    assert placed(tmp_path, "a.pptx", content, include_hidden=True) == [shown[0], notes, shown[1]]


def test_hidden_slides_shapes_and_groups_are_counted_and_read_only_on_request(tmp_path):
    def shape(text, hidden=0):
        return f'<sp><nv><cNvPr hidden="{hidden}"/></nv><p>{run(text)}</p></sp>'

    group = f'<grpSp><nv><cNvPr hidden="true"/></nv>{shape("Pay")}{shape("Cuts", 1)}</grpSp>'
    content = zipped(
        {
            "ppt/presentation.xml": '<p><sldIdLst><sldId id="a"/><sldId id="b"/></sldIdLst></p>',
            "ppt/_rels/presentation.xml.rels": links(("a", "slide", "1.xml"), ("b", "slide", "2.xml")),
            "ppt/1.xml": f'<s show="0">{shape("Layoffs")}</s>',
            "ppt/2.xml": f'<s>{shape("Names", 1)}{group}{shape("Cranes")}<relIds dm="d"/></s>',
            "ppt/_rels/2.xml.rels": links(("d", "diagramData", "d.xml")),
            "ppt/d.xml": f"<d><p>{run('Ships')}</p></d>",
        }
    )
    assert placed(tmp_path, "a.pptx", content, tally := Tally()) == [(", slide 2", "Cranes\nShips")]
    assert (tally.drops["pages"], tally.drops["blocks"]) == ({"a hidden slide": 1}, {"hidden text": 2})
    everything = [(", slide 1", "Layoffs"), (", slide 2", "Names\nPay\nCuts\nCranes\nShips")]
    assert placed(tmp_path, "a.pptx", content, include_hidden=True) == everything


WORD_STYLES = '<style styleId="A"><rPr><vanish/></rPr></style><style styleId="B"><basedOn val="A"/></style>'
BY_STYLE, UNHIDDEN = '<rStyle val="B"/>', '<vanish val="0"/>'
HIDDEN_PARAGRAPH = '<pPr><pStyle val="A"/></pPr>'
OPEN_STYLES = """<style name="A"><text-properties display="none"/></style><style name="B" parent-style-name="A"/>
    <style name="C"><drawing-page-properties visibility="hidden"/></style>"""
SHEET = "/* a */ p.key, .x { display: none } .old { display:none } @media print { .old { display: block } }"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", docx(f"<p><pPr><rPr><vanish/></rPr></pPr>{run('Open')}{run(' secret', '<vanish/>')}</p>")),
        ("a.docx", docx(f"<p>{run('Open')}{run(' secret', BY_STYLE)}</p>", styles=WORD_STYLES)),
        (
            "a.docx",
            docx(f"<p>{HIDDEN_PARAGRAPH}{run('Open', UNHIDDEN)}{run(' secret')}</p>", styles=WORD_STYLES),
        ),
        ("a.odt", odt('<p>Open<span style-name="B"> secret</span></p>', OPEN_STYLES)),
        ("a.odt", odt('<p>Open</p><section display="none"><p>secret</p></section>')),
        ("a.odp", odt('<page><p>Open</p></page><page style-name="C"><p>secret</p></page>', OPEN_STYLES)),
        ("a.odp", odt("<page><p>Open</p><notes><text-box><p>secret</p></text-box></notes></page>")),
        ("a.epub", epub({"a.xhtml": '<p class="old">Open</p><p class="a key">secret</p>'}, {"book/a.css": SHEET})),
        ("a.md", "Open <span hidden>secret</span>"),
        ("a.csv", "text\n<p>Open</p><p hidden>secret</p>\n"),
    ],
    ids=lambda value: value[:6] if isinstance(value, str) else "",
)
def test_hidden_text_is_counted_and_read_only_on_request(tmp_path, name, content):
    assert text_of(tmp_path, name, content, tally := Tally()) == "Open"
    assert (tally.drops["blocks"], tally.examples) == ({"hidden text": 1}, {})
    assert text_of(tmp_path, name, content, include_hidden=True).split() == ["Open", "secret"]


def test_a_book_gives_its_chapters_in_reading_order(tmp_path):
    book = epub({"nav.xhtml": "<li>Contents", "z one.xhtml": "<h1>Cranes</h1>Café", "a.xhtml": "<p>Beams</p>"})
    assert placed(tmp_path, "a.epub", book) == [(", section 1", "Cranes\nCafé"), (", section 2", "Beams")]


def encryption(part):
    return {"META-INF/encryption.xml": f'<e><CipherReference URI="{part}"/></e>'}


def test_a_scrambled_font_is_no_lock(tmp_path):
    assert text_of(tmp_path, "a.epub", epub({"a.xhtml": "Open"}, encryption("book/font.otf"))) == "Open"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.epub", epub({"a.xhtml": "x"}, encryption("book/a.xhtml")), "password or DRM"),
        ("a.odt", odt("", manifest="<m><encryption-data/></m>"), "password"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        ("a.docx", docx(run("Cut"))[:-40], "cut or corrupt"),
        ("a.docx", docx("<p>"), "faulty XML in its part 'word/document.xml'"),
        ("a.docx", docx("<p>" * 5000 + "</p>" * 5000), "faulty XML"),
        ("a.docx", b"", "is empty"),
        ("a.epub", epub({}, {"META-INF/container.xml": '<c><rootfile full-path="/etc/x"/></c>'}), "lacks its part"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_locked_or_damaged_document_is_refused_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(DamagedFile, match=f"{name} .*{cause}"):
        read(saved(tmp_path, name, content))


def test_an_entity_fetches_nothing_and_does_not_multiply(tmp_path):
    secret = saved(tmp_path, "secret.txt", "SECRET")
    prolog = f'<!DOCTYPE d [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]>'
    assert text_of(tmp_path, "a.docx", docx(f"<p>{run('Plain')}{run('&file;&b;')}</p>", prolog)) == "Plain"


def test_a_part_of_endless_tags_is_refused(tmp_path):
    with pytest.raises(DamagedFile, match="over 3,000,000 tags"):
        read(saved(tmp_path, "a.docx", docx("<p/>" * xml_parts.MOST_TAGS)))


def test_a_mark_that_an_epub_s_style_raises_does_not_stick_to_its_word(tmp_path):
    chapter = '<p>Heart disease<span class="x note">12</span> and COVID<span class="bold">19</span></p>'
    style = "p { margin-top: -0.5em } .bold { font-weight: bold } a.ref, .note { vertical-align: super }"
    book = saved(tmp_path, "a.epub", epub({"one.xhtml": chapter}, {"book/a.css": style}))
    assert [text.strip() for _, text in read(book)] == ["Heart disease and COVID19"]


def field(code: str, result: str) -> str:
    begin, separate, end = (f'<r><fldChar fldCharType="{kind}"/></r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<r><instrText>IF</instrText></r>{code}{separate}{run(result)}{end}"


def paragraph(text: str, layout: str = "") -> str:
    return f"<p><pPr>{layout}</pPr>{run(text)}</p>"


NOTE_STYLES = f'<style styleId="A"><rPr>{RAISED}</rPr></style><style styleId="B"><basedOn val="A"/></style>'
SYMBOL, WINGDINGS, LEVEL = '<rFonts ascii="Symbol"/>', '<rFonts ascii="Wingdings"/>', '<vertAlign val="baseline"/>'
PROMPT = f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Choose an item.')}</sdtContent></sdt>"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph("Steel ", "<rPr><del/></rPr>") + paragraph("beams") + paragraph("rust"), "Steel beams\nrust"),
        (paragraph("Steel ", "<rPr><moveFrom/></rPr>") + paragraph("beams"), "Steel beams"),
        (f"<tc>{paragraph('Steel', '<rPr><del/></rPr>')}</tc><tc>{paragraph('beams')}</tc>", "Steel\nbeams"),
        (paragraph("S", '<framePr dropCap="margin"/>') + paragraph("teel"), "Steel"),
        (paragraph("Steel", '<framePr dropCap="none"/>') + paragraph("beams"), "Steel\nbeams"),
        (f"<p>{run('load ')}<oMath>{run('w')}</oMath>{run(' beams')}</p><p><oMath/></p>", "load … beams"),
        (f"<p>{run('load ')}<r><object/></r>{run(' beams')}</p>", "load … beams"),
        (f"<p>{run('Crane')}{PROMPT}{run('model')}</p>", "Crane\tmodel"),
        (paragraph("Cranes 3", '<pStyle val="TOC1"/>') + paragraph("Cranes"), "Cranes"),
        (f"<p>{run('Dear ')}{field(field('', 'F'), 'Madam')}</p>", "Dear Madam"),
        (f"<p>{run('crane')}{run('12', BY_STYLE)}{run(' B')}{run('12', BY_STYLE + LEVEL)}</p>", "crane B12"),
        (f'<p>{run("IFN")}<r><sym font="Symbol" char="F067"/></r>{run(" W", SYMBOL)}</p>', "IFNγ Ω"),
        (f'<p>{run("on")}{run("J", WINGDINGS)}<r><sym font="Other" char="F0E0"/><sym char="D800"/></r></p>', "on••"),
    ],
    ids=range(13),
)
def test_word_s_layout_neither_glues_words_nor_parts_them(tmp_path, body, text):
    assert text_of(tmp_path, "a.docx", docx(body, styles=NOTE_STYLES)) == text


ARCHIVED = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html\n\n{}\n--b--"


@pytest.mark.parametrize(
    ("name", "inserted", "lines"),
    [
        ("a.html", "<p>Beams<p hidden>secret", ["Beams"]),
        ("a.txt", "Beams\r\n".encode("utf-16"), ["Beams"]),
        ("a.mht", ARCHIVED.format("<p>Beams"), ["Beams"]),
        ("a.docx", docx(paragraph("Beams")), ["Beams"]),
        ("a.rtf", r"{\rtf1 Beams}", []),
    ],
    ids=range(5),
)
def test_a_file_or_a_diagram_inside_a_word_file_is_read_once(tmp_path, name, inserted, lines):
    body = f'{paragraph("Cranes")}<altChunk id="c"/><altChunk id="c"/>{paragraph("Ships")}<relIds dm="d"/>'
    parts = {
        "word/document.xml": f"<d>{body}</d>",
        "word/_rels/document.xml.rels": links(("c", "aFChunk", f"/word/{name}"), ("d", "diagramData", "d.xml")),
        "word/d.xml": f"<d>{paragraph('Docks')}</d>",
        f"word/{name}": inserted,
    }
    assert text_of(tmp_path, "a.docx", zipped(parts), tally := Tally()).split() == ["Cranes", *lines, "Ships", "Docks"]
    assert tally.drops["blocks"]["a file inside a Word file"] == (not lines)


def test_a_slide_s_symbols_and_formulas(tmp_path):
    latin, sym = (f'<{font} typeface="Symbol"/>' for font in ("latin", "sym"))
    runs = run("b", latin + sym) + run(" and &#xF067; rays ", sym) + f"<oMath>{run('x')}</oMath>"
    parts = {
        "ppt/presentation.xml": '<p><sldIdLst><sldId id="a"/></sldIdLst></p>',
        "ppt/_rels/presentation.xml.rels": links(("a", "slide", "1.xml")),
        "ppt/1.xml": f"<s><p>{runs}</p></s>",
    }
    assert text_of(tmp_path, "a.pptx", zipped(parts)) == "β and γ rays …"


def test_an_open_document_s_shapes_formulas_and_symbols_leave_its_sentences_whole(tmp_path):
    styles = """<automatic-styles><text>/</text><style name="S"><text-properties font-name="Symbol"/></style>
        <style name="A"><text-properties text-position="33% 58%"/></style><style name="B" parent-style-name="A"/>
        </automatic-styles>"""
    body = """<table-of-content><p>Cranes 1</p></table-of-content><p>Steel<rect><p>Label</p></rect> beams<span
        style-name="B">4</span> <frame><object/></frame> <span style-name="S">g</span>-<ruby><ruby-base>rays</ruby-base
        ><ruby-text>gloss</ruby-text></ruby><placeholder>Name</placeholder></p>"""
    assert text_of(tmp_path, "a.odt", odt(body, styles)) == "Steel beams … γ-rays\nLabel"


def test_a_book_s_cdata_is_text_and_its_names_are_utf_8(tmp_path):
    book = epub({"é.xhtml": "<p><![CDATA[Cranes <b> &amp;]]> beams</p>"})
    unflagged = epub({"é.xhtml": ""}, {"book/__.xhtml": "Open"}).replace("book/é".encode(), b"book/zz")
    assert text_of(tmp_path, "a.epub", book) == "Cranes <b> &amp; beams"
    assert text_of(tmp_path, "b.epub", unflagged.replace(b"book/__", "book/é".encode())) == "Open"
