"""The script that builds DATA, on made-up files in the layout of each source, served on loopback."""

import gzip
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from models.recipe import __main__ as recipe
from models.recipe.downloads import Repository
from models.recipe.fingerprints import OURS
from models.recipe.sources import BOOKS, SOURCES
from models.recipe.tokens import with_spans
from models.training.corpora import lines_of, records, wet_pages

pytest_plugins = ["tests.servers"]
SAMPLE = Path(__file__).parent.parent / "data/sample/sample-00000.warc.wet.gz"


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


TAGGED = [("A", "DT"), ("well", "RB"), ("-", "HYPH"), ("made", "VBN"), ("crane", "NN"), ("fell", "VBD")]
CONLLU = "# text = A well-made crane fell\n" + "".join(
    f"{number}\t{word}\t_\t_\t{tag}\n" for number, (word, tag) in enumerate(TAGGED, 1)
)
IOB = "Ada\tB-PER\nKing\tI-PER\n's\tO\n(\tO\nLeeds\tB-LOC\n)\tO\n\n"
UNER = (
    "# newdoc id = d\n# text = Hi\n1\tHi\tO\n\n# text = Welsh Leeds\n1\tWelsh\tB-OTH\t-\tx\n2\tLeeds\tB-LOC\t-\tx\n\n"
)
SECTION = """<document xmlns="http://cnx.rice.edu/cnxml"><title>Cranes</title><metadata>m2</metadata><content>
<para>A <term>jib</term> is
an arm.</para><exercise><para>Why?</para></exercise></content><glossary><definition><term>safe load (SL)</term>
<meaning>what it <emphasis>may</emphasis> lift</meaning></definition></glossary></document>"""
INSPEC = zipped({"7.abstr": "Tower\r\n\tcranes\r\nThey lift\r\n", "7.uncontr": "tower\r\n\tcranes; jibs\r\n"})
KEYS = zipped({"set/docsutf8/a.txt": "Cranes lift.\n", "set/keys/a.key": "cranes\n"})
ARTICLE = {"source": "Daily", "bias_text": "left", "content_original": "News.", "url": "u", "topic": "t", "title": "T"}
ROWS = gzip.compress(b'{"text": "A row."}\n')
COAST = "data/human/annotations/sequential_annotations/iob2_annotations_sents"
UPSTREAM = {
    **{f"en_{part}.conllu": f"{CONLLU}\n" for part in ("ewt-ud-train", "ewt-ud-dev", "ewt-ud-test", "gum-ud-dev")},
    "packages/corpora/masc_tagged.zip": zipped({"masc_tagged/written/a.txt": "Hi_UH", "masc_tagged/README.txt": ""}),
    **{f"en_ewt-ud-{part}.iob2": UNER for part in ("train", "dev")},
    **{f"{name}.conll": IOB for name in (*"abegh", "wnut17train")},
    **{f"ner_data/{topic}/dev.txt": IOB for topic in ("ai", "conll2003")},
    "data/wikigold/CONLL-format/data/wikigold.conll.txt": "Leeds I-LOC\n. O\n\nHull I-LOC\n\n-DOCSTART- O\n\n",
    **{f"en/{topic}/annotated/texts/01.txt": "Cranes lift.\n" for topic in ("corp", "wind", "block")},
    **{
        f"en/{name[:-3]}/annotated/annotations/unique_annotation_lists/{name}_terms{ending}": content
        for name, ending, content in [
            ("corp_en", "_nes.tsv", "crane\tCommon_Term\n"),
            ("wind_en", "_nes.tsv", "crane\tCommon_Term\n"),
            ("block_en", ".csv", "Words;Status\nCrane;Term\n"),
        ]
    },
    **{
        f"collections/{collection}.collection.xml": '<book><module document="m1"/><module document="m2"/></book>'
        for *_, collection in BOOKS.values()
    },
    "modules/m2/index.cnxml": SECTION,
    "src/test/resource/eval/GENIA/corpus.zip": zipped({"corpus/0.txt": "Cranes lift."}),
    "src/test/resource/eval/GENIA/concept.txt": "Crane\n",
    "articles/ids/craft-ids-train.txt": "1\n",
    "articles/txt/1.txt": "A crane lifts.",
    "concept-annotation/CL/CL/knowtator/1.txt.knowtator.xml": """<annotations>
        <annotation><span start="2" end="7"/></annotation>
        <annotation><span start="0" end="1"/><span start="8" end="13"/></annotation></annotations>""",
    f"{COAST}/9_1_10.tsv": "Ends\tO\n",
    f"{COAST}/9_1_2.tsv": "Sea\tB-PLACE\n-\tI-PLACE\ncliffs\tI-PLACE\n.\tO\n",
    "Hulth2003.tar.gz": tarred({"Hulth2003/Training.zip": INSPEC, "Hulth2003/Validation.zip": INSPEC}),
    **{f"datasets/{name}.zip": KEYS for name in ("SemEval2017", "500N-KPCrowd-v1.1")},
    "MED1250_labeled": "1\nTitle. \nA safe load (SL). \n  SL|safe load\n  //syn A|B\n\n2\nOther. \nHalf. \n\n",
    **{f"data/EN/wiki_{name}.txt": "Tower Crane\njib\n" for name in ("all", "quality")},
    "dev/ground-truth/0001.json": json.dumps({"url": "https://a.example/", "ground_truth": {"main_content": "Hi."}}),
    "dev/html/0001.html.gz": gzip.compress(b"<nav>Home</nav><p>Hi.</p>"),
    "tests/data/formats/gz/CC-00140.jsonl.gz": ROWS,
    **{
        f"data/jsons/{year}.json": json.dumps(ARTICLE | {"ID": year, "date": f"{year}-01-02"})
        for year in ("2012", "2013", "2014", "2015")
    },
    "data/lounge.csv": "airline_name,date,content,overall_rating,recommended\nair,2014-03-09,Fine.,,1\n",
    "language-testdata/sentences/en.txt": "\n".join("abcdefghi"),
}
DOWNLOADS = {
    "crawl": SAMPLE.read_bytes(),
    "c4": ROWS,
    "oanc": zipped({"O/data/written_2/technical/plos/a.txt": " One\n  line.\n \nTwo.", "O/data/spoken/b.txt": "No."}),
}


@pytest.fixture
def build(server, tmp_path, monkeypatch):
    """One repository stands for them all. It has a tag for each pinned commit."""
    upstream = tmp_path / "upstream"
    for name, content in UPSTREAM.items():
        (upstream / name).parent.mkdir(parents=True, exist_ok=True)
        (upstream / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    repositories = [source for _, source in SOURCES.values() if isinstance(source, Repository)]
    commit = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-qm", "Add"]
    tags = (["tag", pin] for pin in {source.commit for source in repositories})
    for command in ["init", "-q"], ["add", "."], commit, *tags, ["repack", "-adq"]:
        subprocess.run(["git", *command], cwd=upstream, check=True)
    for path in filter(Path.is_file, (upstream / ".git").rglob("*")):
        inside, content = path.relative_to(upstream / ".git"), path.read_bytes()
        server.files |= {f"/github.com/{source.name}/{inside}": content for source in repositories}
    server.files |= {SOURCES[name][1].url.partition(":/")[2]: content for name, content in DOWNLOADS.items()}
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(*corpora):
        monkeypatch.setattr(sys, "argv", ["recipe", str(tmp_path / "data"), *corpora, "--mirror", server.url])
        recipe.main()
        return tmp_path / "data"

    return run


def test_every_file_is_built_from_its_source(build, capsys):
    data = build()
    assert {str(path.relative_to(data)) for path in data.glob("*/*")} == set(json.loads(OURS.read_text()))
    assert "acronyms/ab3p.jsonl.gz: 1 rows, which differ from our 625" in capsys.readouterr().out
    for name, expected in {
        "phrases/gum-dev.spans": [{"text": "A well-made crane fell", "spans": [[2, 17]]}],
        "phrases/masc-tagged": [{"file": "written/a.txt", "tagged": "Hi_UH"}],
        "names/uner-ewt-dev": [{"text": "Hi\nWelsh Leeds", "entities": [[9, 14, "LOC"]]}],
        "names/crossner": [{"text": "Ada King's (Leeds)", "entities": [[0, 8, "PER"], [12, 17, "LOC"]]}],
        "names/wikigold": [{"text": "Leeds.\nHull", "entities": [[0, 5, "LOC"], [7, 11, "LOC"]]}],
        "terms/coastterm": [{"id": "9_1", "text": "Sea-cliffs. Ends"}],
        "terms/openstax-python": [
            {"text": "Cranes\nA jib is an arm.", "pairs": [["safe load (SL)", "what it may lift"]]}
        ],
        "keyphrases/inspec-dev": [{"text": "Tower cranes\nThey lift", "keyphrases": ["tower cranes", "jibs"]}],
        "keyphrases/kpcrowd": [{"text": "Cranes lift.", "keyphrases": ["cranes"]}],
        "acronyms/ab3p": [{"text": "Title.\nA safe load (SL).", "pairs": [["SL", "safe load"]]}],
        "boilerplate/wcxb-dev": [{"main_content": "Hi."}],
        "text/oanc": [{"id": "technical/plos/a.txt", "text": "One line.\nTwo."}],
        "news/allsides-2014": [{"id": "2014", "site": "Daily", "text": "News."}],
        "reviews/skytrax-lounge": [{"text": "Fine.", "rating": None, "recommended": True}],
        "language/paragraphs": [{"text": "a b c d"}, {"text": "i"}],
    }.items():
        assert [{field: row[field] for field in expected[0]} for row in records(data / f"{name}.jsonl.gz")] == expected
    for name in "acter-corruption", "matcha-blockchain", "genia", "craft":
        assert lines_of(data / f"terms/{name}.terms.txt") == ["crane"]
    assert lines_of(data / "terms/openstax-anatomy.terms.txt") == ["jib", "safe load", "sl"]
    assert lines_of(data / "lists/wikipedia-all.txt.gz") == ["jib", "tower crane"]
    assert (data / "phrases/en_ewt-ud-dev.conllu.gz").read_bytes() == gzip.compress(f"{CONLLU}\n".encode(), mtime=0)
    page, *crawled = wet_pages(data.glob("bench/*"))
    assert page.text.split() == [b"Home", b"Hi."]
    assert crawled == list(wet_pages([SAMPLE]))


def test_a_source_that_has_moved_costs_only_its_own_files(build, server, tmp_path):
    del server.files["/github.com/ncbi-nlp/Ab3P/info/refs"]
    with pytest.raises(SystemExit, match=r"To try these again: .*data ab3p$"):
        build("ab3p", "reviews")
    assert [path.name for path in tmp_path.glob("data/*/*")] == ["skytrax-lounge.jsonl.gz"]


def test_the_treebanks_tags_give_the_spans_that_the_tagger_is_scored_on(outside, tmp_path):
    (tmp_path / "test.conllu").write_text("\n".join(lines_of(*outside("phrases/en_ewt-ud-test.conllu.gz"))))
    assert with_spans(tmp_path / "test.conllu") == list(records(*outside("phrases/ewt-test.spans.jsonl.gz")))
