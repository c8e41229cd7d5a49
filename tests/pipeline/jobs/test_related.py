from nlp.lists.likeness import likeness
from pipeline.jobs.related.export import place_in
from pipeline.readers.prose.html_lists import lists_of

OPENINGS = ("Last year we wrote about", "Our guide for this summer covers", "Many of our readers ask us about")


def related(run, examples, *flags, **options):
    return run("--to", examples, *flags, task="RelatedPhrases", **options)


def page(site, opening, items):
    return f"https://{site}.example/", f"{opening} {items}. We hope that you will enjoy what you find on these pages."


def test_the_sample_gives_more_of_a_kind_and_keeps_its_lists_for_the_next_question(luigi, mine, tmp_path):
    run = related(mine, "France, Germany")
    countries = {"Italy", "Spain", "Portugal", "Belgium", "Austria", "Switzerland", "Denmark", "Poland", "Japan"}
    assert {row["phrase"] for row in run.rows("related.csv")[:5]} <= countries
    assert all(row["phrase"] in row["example"] and row["example_url"] for row in run.rows("related.csv"))

    def cached():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.parquet")}

    before = cached()
    assert (
        related(luigi, "germany, FRANCE", "--cache", "other", "--lean", out="again", workers=2).tables() == run.tables()
    )
    assert related(mine, "Python, Java").rows("related.csv")[0]["phrase"] in ("JavaScript", "C++")
    assert {path.parent.name for path, _ in cached().items() - before.items()} == {"ranked"}
    said = related(luigi, "Frence, Spain, Xanadu", fails=True).stderr
    assert "No list on these pages holds Frence (did you mean france?); Xanadu." in said


def test_menus_copies_and_items_of_every_list_do_not_win(mine, corpus):
    pages = [page(f"own{number}", opening, "France, Italy and Email") for number, opening in enumerate(OPENINGS)]
    pages += [page("menu", f"{opening} the topics of", "France, Login and Germany") for opening in OPENINGS * 10]
    pages += [page(f"copy{number}", OPENINGS[0], "France, Casino and Germany") for number in range(30)]
    others = ("Paris", "London", "Boston", "Chicago", "Tokyo", "Berlin")
    pages += [page(city, opening, f"{city} and Email") for city in others for opening in OPENINGS]
    rows = {row["phrase"]: row for row in related(mine, "France", "--source", corpus(pages)).rows("related.csv")}
    assert next(iter(rows)) == "Italy"
    found = {name: (rows[name]["sites"], rows[name]["all_sites"]) for name in ("Italy", "Email", "Login", "Casino")}
    assert found == {"Italy": ("3", "3"), "Email": ("3", "9"), "Login": ("1", "1"), "Casino": ("1", "1")}


def scores(mine, corpus, examples, lists):
    pages = [page(f"site{number}", OPENINGS[number % 3], items) for number, items in enumerate(lists)]
    rows = related(mine, examples, "--source", corpus(pages)).rows("related.csv")
    return {row["phrase"]: float(row["score"]) for row in rows}


def test_an_address_and_an_item_in_another_case_count_for_less(mine, corpus):
    found = scores(mine, corpus, "Texas", ["Texas and Ohio", "Austin, Texas, America", "Texas and taxes"])
    # Ohio has a vote of (1/3)², from one site: 100 * (1/9)² / (1 + 5) * 1/4 * (1/4 + 2/9).
    assert found["Ohio"] == 0.0243
    assert found["Ohio"] > 10 * found["Austin"] > 10 * found.get("taxes", 0)


def test_the_other_examples_choose_between_two_senses(mine, corpus):
    lists = ["Apple and Google", "Google and Apple", "apples and pears", "bananas and mangoes"]
    found = scores(mine, corpus, "apples, bananas", lists)
    assert found["pears"] > found.get("Google", 0)


def test_in_a_run_of_lines_the_items_near_the_examples_come_first(mine, corpus):
    lines = ["Spain", "France", "Germany", *(f"Topic {number}" for number in range(10)), "Login"]
    found = scores(mine, corpus, "France, Germany", ["\n".join(["these places, one after another:", *lines, ""])])
    assert found["Spain"] > 10 * found["Login"]


def test_the_items_of_html_lists_are_used(mine, tmp_path):
    prose = "<p>These are the languages that we use at work, and we like all of them.</p>"
    (tmp_path / "page.html").write_text(f"{prose}<ul><li>Go<li><a>Rust</a><li>Zig</ul><ul><li>Home<li>About</ul>")
    rows = related(mine, "go", "--source", "page.html").rows("related.csv")
    assert sorted(row["phrase"] for row in rows) == ["Rust", "Zig"]


def test_html_lists_leave_out_navigation_scripts_and_sentences():
    html = f"""<nav><ul><li>Home</ul></nav>
        <ol><li> Crème\n <b>brûlée</b><script>x()</script><li>{"word " * 20}<li>Tea<ul><li>Green<li>Black</ul></ol>"""
    assert list(lists_of(html.encode())) == [["Crème brûlée"], ["Green", "Black"]]
    assert list(lists_of(b"<!-- nothing -->")) == []


def test_cleaning_removes_the_index_of_lists_too(luigi, mine, tmp_path):
    mine("--to", "France, Germany", task="RelatedPhrases")
    luigi("--keep", "results", task="CleanCache")
    assert len(list((tmp_path / "cache/list-index").iterdir())) == 2
    luigi("--keep", "none", task="CleanCache")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_an_example_is_the_part_of_a_long_list_around_the_rows_own_phrase(mine, corpus):
    lines = ["West Texas", *(f"Branch {number}" for number in range(60)), "Texas", "France", "Germany"]
    pages = [page("atlas", "These are the places that we ship to from our shop", "\n".join(["today:", *lines, ""]))]
    run = related(mine, "France, Germany", "--source", corpus(pages))
    rows = {row["phrase"]: row["example"] for row in run.rows("related.csv")}
    assert rows["Texas"].startswith("…") and "Branch 59 Texas" in rows["Texas"]
    assert all(phrase in example and len(example) < 300 for phrase, example in rows.items())


def test_an_item_is_found_in_any_case_and_apart_from_longer_ones():
    assert place_in("Île, West Texas, Texans, TEXAS".encode(), {"Texas"}, ["west texas"]) == (26, 31)
    assert place_in(b"C++, C# and C", {"C"}, ["c++", "c#"]) == (12, 13)
    assert place_in(b"ice-cream or cake", {"ice cream"}, []) == (0, 9)


def test_words_of_the_examples_kind_weigh_more_than_others():
    def weights(examples, *items):
        keyed = ({phrase.lower(): phrase for phrase in phrases} for phrases in (items, examples))
        return list(likeness(*keyed))

    flute, lesson, again = weights(["violin", "piano"], "flute", "homework", "piano")
    assert flute > 10 * lesson and flute > 2 * again
    city, person = weights(["Lisbon", "Madrid"], "Vienna", "Maria Lopez")
    assert city > 4 * person
