import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.training.corpora import records
from nlp import weights
from nlp.arrays.texts import Texts
from nlp.language import detection
from nlp.language.detection import Verdict, is_english, judge, judge_with_langdetect
from nlp.language.prose_sample import prose_sample

ENGLISH = "The ferry leaves the harbour at dawn, and most of the passengers sleep until it reaches the island."
GERMAN = "Die Fähre verlässt den Hafen im Morgengrauen, und die meisten Fahrgäste schlafen bis zur Insel."
FOREIGN = [
    GERMAN,
    "Le bateau quitte le port à l'aube, et la plupart des passagers dorment jusqu'à l'île.",
    "El barco sale del puerto al amanecer y casi todos los pasajeros duermen hasta la isla.",
    "De veerboot verlaat de haven bij zonsopgang en de meeste passagiers slapen tot het eiland.",
    "Prom wypływa z portu o świcie, a większość pasażerów śpi aż do wyspy.",
    "Kapal feri berangkat dari pelabuhan saat fajar dan sebagian besar penumpang tidur.",
    "Паром выходит из гавани на рассвете, и большинство пассажиров спит до самого острова.",
    "フェリーは夜明けに港を出て、ほとんどの乗客は島に着くまで眠っています。",
]
both_detectors = pytest.mark.parametrize("detector", [judge, judge_with_langdetect])


@both_detectors
def test_langdetect_and_its_compiled_profiles_agree_on_plain_prose(detector):
    assert detector(Texts.of([ENGLISH, *FOREIGN])).tolist() == [Verdict.ENGLISH] + [Verdict.OTHER] * len(FOREIGN)


@pytest.mark.parametrize(
    "text",
    [
        "The harbour crane lifted a steel beam.",
        "Last year, Microsoft bought Wind River for $884 million.",
        "Great battery life.",
        "modern hotel in paris",
        "Fabulous lasagne",
        "Rude, rude, rude",
        "Superb Osteopaths!",
        "Logitech MX Ergo",
        "We shared the moules frites and a tarte tatin at Le Petit Bistrot",
        "The crème brûlée was served cold.",
        "Garden hose\nSteel ladder\nPaint roller\nLaser level",
        "Installation\nQuick start\nConfiguration\nTroubleshooting",
        "See https://example.org/der/die/das/und/oder/nicht for details.",
    ],
)
def test_short_texts_and_lists_are_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Fágann an bád farantóireachta an cuan ag breacadh an lae, agus codlaíonn an chuid is mó de na paisinéirí.",
        "Navis prima luce e portu exit, et plerique vectores dormiunt donec ad insulam perveniat.",
        "Le chat est sur la table.",
        "Die Katze war in der Stadt.",
        "Sehr gutes Hotel",
        "Muy buena comida",
        "Was ist das?",
    ],
)
def test_languages_without_a_profile_and_look_alike_words_are_not_english(text):
    assert not is_english(text)


@both_detectors
def test_capitals_are_read_like_small_letters(detector):
    texts = Texts.of(["DELIVERY USUALLY TAKES FIVE WORKING DAYS", "LA ENTREGA SUELE TARDAR CINCO DÍAS LABORABLES"])
    assert detector(texts).tolist() == [Verdict.ENGLISH, Verdict.OTHER]


@both_detectors
@pytest.mark.parametrize("text", ["", " \n", "12345 !!", "https://example.org/a/page", "sam@example.org", "😀🎉 ❤️"])
def test_a_text_without_words_is_undetermined(detector, text):
    assert detector(Texts.of([text])).tolist() == [Verdict.UNDETERMINED]


@both_detectors
def test_a_doubtful_text_gets_the_same_verdict_every_time(detector):
    assert len(set(detector(Texts.of(["modern hotel in paris"] * 40)).tolist())) == 1


@pytest.mark.parametrize("repeats", [1, 30])
def test_a_page_goes_by_most_of_its_prose(repeats):
    assert is_english("\n".join([*FOREIGN[:2], *[ENGLISH] * 7] * repeats))
    assert not is_english("\n".join([ENGLISH, *[GERMAN] * 4] * repeats))


def test_prose_outweighs_a_longer_menu():
    assert not is_english("Home\nAbout Us\nShop\nContact\nLog In\n" * 100 + f"{GERMAN}\n" * 15)
    assert is_english("Startseite\nÜber uns\nKontakt\nAnmelden\n" * 100 + f"{ENGLISH}\n" * 15)


def test_one_huge_line_is_judged_from_a_small_sample():
    texts = Texts.of([f"{ENGLISH} " * 50_000, "語" * 1_700_000, "!" * 5_000_000])
    assert judge(texts).tolist() == [Verdict.ENGLISH, Verdict.OTHER, Verdict.UNDETERMINED]
    assert all(len(sample.encode()) < 1500 for sample in prose_sample(texts).strings())


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.text(max_size=30) | st.sampled_from([ENGLISH, *FOREIGN]), st.integers(1, 200)), max_size=5)
)
def test_any_text_gives_a_valid_sample_and_the_same_verdict_alone_as_in_a_batch(parts):
    texts = [text * repeats for text, repeats in parts]
    assert prose_sample(Texts.of(texts)).strings() == [prose_sample(Texts.of([text])).strings()[0] for text in texts]
    assert judge(Texts.of(texts)).tolist() == [judge(Texts.of([text]))[0] for text in texts]


def test_the_lead_of_english_is_that_of_a_plain_sum_of_costs():
    generator, model = random.Random(0), weights.load("language")
    words = " ".join([ENGLISH, *FOREIGN]).split()
    evidence = detection.weigh(Texts.of(" ".join(generator.choices(words, k=size)) for size in range(0, 300, 7)))
    leads = detection._leads(evidence.spelled, evidence.ends, np.ones(len(evidence.words), np.bool_))
    for lead, letters in zip(leads, np.split(evidence.spelled, evidence.ends[1:-1]), strict=True):
        padded = np.r_[0, 0, letters]
        costs = model["costs"][model["rows"][model["contexts"][padded[:-2], padded[1:-1]], letters]].sum(0, int)
        assert lead == (costs[1:].min() - costs[0]) / 8


def test_a_short_text_is_its_own_sample_less_its_addresses():
    generator, words, addresses = random.Random(0), ["a", "mill.", "and/or", "U.S."], ["a@b", "mill.org", "a/b/c"]
    for size in range(120):
        chosen = generator.choices(words * 3 + addresses, k=size)
        text = "".join(word + generator.choice([" ", "\n", " \t"]) for word in chosen).rstrip()
        expected = "".join(f"{word} " for word in text.split() if word not in addresses)
        assert prose_sample(Texts.of([text])).strings() == [expected]


def test_the_fast_detector_does_not_import_langdetect():
    code = "import sys, nlp.language.detection; assert 'langdetect' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_english_is_told_from_74_other_languages(outside):
    kept = [row["language"] for row in records(*outside("language/paragraphs.jsonl.gz")) if is_english(row["text"])]
    assert kept.count("en") >= 124
    assert len(kept) - kept.count("en") <= 5
