"""However a document is mangled, inside its zip file or outside, it is read or refused, and never a traceback."""

import io
import random
import zipfile
from contextlib import suppress

import pytest

from pipeline.readers.context import Damage, ReadContext
from pipeline.readers.formats import read_file
from pipeline.tally import Tally
from tests.pipeline.readers.documents.builders import at, docx, epub, odt, pdf, run, tarred, zipped
from tests.pipeline.readers.documents.test_mail import HEADER
from tests.pipeline.readers.documents.test_markup import GUIDE, LATEX, SPHINX
from tests.pipeline.readers.documents.test_office import PROMPT, SHEET, SYMBOL, field
from tests.pipeline.readers.documents.test_subtitles import SRT, VTT
from tests.pipeline.readers.tables.test_citations import MEDLINE, RIS
from tests.pipeline.readers.tables.test_workbook import workbook

MIME = "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset=utf-8\n\n<p>Hi\n--b--\n"
TEXTS = {"md": GUIDE, "tex": LATEX, "rst": SPHINX, "srt": SRT, "vtt": VTT, "ris": RIS, "nbib": MEDLINE}
SAMPLES = {
    "a.docx": docx(f"<p>{run('Cranes')}{run('2', '<vanish/>')}<txbxContent><p/></txbxContent></p>"),
    "a.odt": odt("<p>Cranes<note><note-body><p>Old</p></note-body></note></p>"),
    "a.epub": epub({"a.xhtml": "Cranes"}),
    "a.xlsx": workbook(One=[["text", "n"], ["Cranes", 0.5], [True, 2]]),
    "b.docx": docx(f"<p>{PROMPT}{field(field('', 'F'), 'M')}{run('b', SYMBOL)}<sym char='F061'/><oMath/></p>"),
    "b.epub": epub({"a.xhtml": '<a href="#n">é</a><![CDATA[a]]><math>x</math><svg><desc>'}, {"a.css": SHEET}),
    "a.zip": zipped({"a.txt": "Cranes", "é.csv": "text\nBeams\n"}),
    "a.tar": tarred({"é" * 60 + ".txt": b"Cranes"})[:3072],
    "a.pdf": pdf([(at(72, 72, "Harbour cra-") + at(72, 84, "nes lift 2 beams.", 9)).encode()] * 2, filters=""),
    "a.mbox": f"From a Tue Mar  5 10:00:00 2024\n{HEADER}{MIME}".encode(),
    "a.ipynb": b'{"cells": [{"cell_type": "markdown", "source": ["Cranes"]}]}',
} | {f"a.{end}": text.encode() for end, text in TEXTS.items()}
ROUNDS = 60


def mangled(content: bytes, generator: random.Random) -> bytes:
    place, other, size = *(generator.randrange(len(content)) for _ in range(2)), generator.choice([1, 2, 9])
    put = generator.choice([b"", generator.randbytes(size), content[other : other + size]])
    return content[:place] + put + content[place + size :]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_mangled_document_is_read_or_refused(name):
    generator, read = random.Random(name), 0
    for _ in range(ROUNDS):
        content = mangled(SAMPLES[name], generator)
        if content.startswith(b"PK") and generator.random() < 0.5:
            archive = zipfile.ZipFile(io.BytesIO(SAMPLES[name]))
            parts = {part: archive.read(part) for part in archive.namelist()}
            part = generator.choice(list(parts))
            content = zipped(parts | {part: mangled(parts[part], generator)})
        with suppress(Damage):
            read += bool(list(read_file(io.BytesIO(content), name, ReadContext(Tally()))))
    assert read
