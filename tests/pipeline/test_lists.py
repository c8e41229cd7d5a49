import pytest

from pipeline.errors import UserError
from pipeline.lists import entries, read_list

MEANT = ("Café Nero", "Washington, D.C.", "C++")


def test_a_flag_has_commas_between_distinct_entries():
    assert entries("--to", ' Café  Nero, "Washington, D.C." ,C++,,C++') == MEANT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Café Nero\r\n\r\nWashington, D.C.\r\nC++",
        '"Café Nero"\n"Washington, D.C."\nC++\n',
        'Café Nero, "Washington, D.C.", C++\n',
        "Keywords\nCafé Nero\nWashington, D.C.\nC++\n",
        "```csv\nkeyword\nCafé Nero\nWashington, D.C.\nC++\n```\n",
        "sep=;\nMy report\nrank;Phrase\n1;Café Nero\n2;Washington, D.C.\n;\n3;C++\n",
        "My report\n\nterm\nCafé Nero\nWashington, D.C.\nC++\n",
        "keyword\tvolume\nCafé Nero\t1,200\nWashington, D.C.\t3,400,000\nC++\t1,000\n",
    ],
)
def test_a_file_is_read_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert entries("--keywords", str(tmp_path / "list")) == MEANT


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [
        ("--keywords", "price\nterm\nloan\n", ("price", "term", "loan")),
        ("--keywords", "price, term, loan\n", ("price", "term", "loan")),
        ("--exclude", 'rank,match\n1,"\'@home"\n', ("@home",)),
        ("--only-sites", "url,keyword,site\nu,k,a.org\n", ("a.org",)),
    ],
)
def test_headings_are_told_from_entries(tmp_path, flag, text, expected):
    (tmp_path / "list").write_text(text)
    assert entries(flag, str(tmp_path / "list")) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"maker,country\nNike,USA\n", "Head the column to use `keyword`"),
        (b'Nike\n"Adidas\nPuma\n', "Double quotes"),
        (b"volume\n1200\n30\n", "only numbers under 'volume'"),
        (b"keyword,count\n", "lists nothing"),
        (b"\x1b[32mNike\x1b[0m\n", "control character|not text"),
        (b"PK\x03\x04" + bytes(range(256)), "is not text"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "list").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        entries("--keywords", str(tmp_path / "list"))


def test_a_missing_file_is_not_taken_for_an_entry():
    with pytest.raises(UserError, match="there is no file brands"):
        entries("--keywords", "brands.txt")
    assert entries("--keywords", "robots.txt,") == ("robots.txt",)


@pytest.mark.parametrize(
    "content", ["Brand\r\nNike\r\nSony\r\n", "Companies\nNike\nSony", "Company;Brand name\nN;Nike\nS;Sony"]
)
def test_the_heading_of_a_column_of_brands_is_no_keyword(tmp_path, content):
    (tmp_path / "brands.csv").write_text(content)
    assert entries("--keywords", str(tmp_path / "brands.csv")) == ("Nike", "Sony")


@pytest.mark.parametrize(
    ("name", "content", "expected", "note"),
    [
        ("a.txt", "Hinge\nBadoo\n\nName\nHappn\n", ("Hinge", "Badoo", "Name", "Happn"), ""),
        ("a.txt", "Match\nHinge\n", ("Match", "Hinge"), ""),
        ("a.csv", "Hinge,40\nMatch,12\nHappn,3\n", ("Hinge", "Match", "Happn"), "columns of numbers"),
        ("a.csv", "Name\nHinge\n", ("Hinge",), "took 'Name' as a heading"),
        ("a.txt", "price\n\nterm\nloan\n", ("loan",), "took 'price' as a title; took 'term' as a heading"),
        ("a.csv", "No.;Maker;Sales\n1;Nike;1.200\n2;Sony;95\n", ("Nike", "Sony"), "took 'No., Maker, Sales' as head"),
        ("a.csv", "keyword,clicks\nBP,3\nTotal,1\nEni,4\nGrand total,8\n", ("BP", "Total", "Eni"), "'Grand total, 8'"),
        ("a.csv", "keyword,clicks\nTotal,7\nBP,3\nEni,4\n", ("BP", "Eni"), "took 'Total, 7' as a total"),
        ("a.csv", "term,brand\n12,Nike\n24,Sony\n", ("Nike", "Sony"), ""),
        ("a.txt", "1. Nike\n2. 3M\n", ("Nike", "3M"), ""),
        ("a.txt", "747\n380\n", ("747", "380"), ""),
    ],
)
def test_no_line_is_left_out_without_a_word(tmp_path, name, content, expected, note):
    (tmp_path / name).write_text(content)
    listed = read_list("--keywords", str(tmp_path / name))
    assert listed.entries == expected
    assert note in listed.notes[0] if note else not listed.notes
