import io

import pytest

from pipeline.errors import DamagedFile
from pipeline.readers.context import ReadContext
from pipeline.readers.formats import read_file
from pipeline.tally import Tally
from tests.pipeline.readers.documents.builders import pages_of

RIS = """Provider: A library

1.
TY  - JOUR
T1  - Slate roofs
AU  - Lee, Kim
AU  - Dam, Ana
JO  - Roof J
JF  - Roof Journal
N2  - AIM: We weighed roof
tiles. RESULTS: They are heavy. © 2021 A publisher.
Y1  - 2021/03/04/
DO  - 10.1/a
ER  -

TY  - BOOK
TI  - Gutters
ER  -\x20
"""
MEDLINE = """
PMID- 11
DP  - 2021 Mar 4
TI  - Slate
      roofs
AB  - AIM: We weighed roof
      tiles. RESULTS: They are heavy.
FAU - Lee, Kim
AU  - Lee K
FAU - Dam, Ana
TA  - Roof J
JT  - Roof Journal

PMID- 12
TI  - Gutters
"""
FILES = {"a.ris": RIS, "ris.txt": RIS, "a.nbib": MEDLINE, "pubmed.txt": MEDLINE}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_record_is_a_row_of_its_title_and_abstract(name, line_end, encoding):
    stored = io.BytesIO(FILES[name].replace("\n", line_end).encode(encoding))
    [rows] = read_file(stored, name, ReadContext(Tally(), own_fields=["year", "journal", "authors"]))
    assert rows.contents.strings() == ["Slate roofs\n\nWe weighed roof tiles.\nThey are heavy.", "Gutters"]
    assert rows.own_fields == {
        "year": ["2021", ""],
        "journal": ["Roof Journal", ""],
        "authors": ["Lee, Kim; Dam, Ana", ""],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [(RIS[:-10], "record 2"), (RIS.replace("TY  - B", "B"), "no TY .* record 2"), ("Some notes.", "has no record")],
)
def test_a_cut_or_misnamed_export_is_refused(tmp_path, content, cause):
    with pytest.raises(DamagedFile, match=cause):
        pages_of(tmp_path, "a.ris", content)
