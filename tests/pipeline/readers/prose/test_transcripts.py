import pytest

from pipeline.tally import Tally
from tests.pipeline.readers.documents.builders import docx, run, text_of

TURNS = [
    ("Kim Lee", "Can we fix the roof?"),
    ("Ana van Dam", "I think that Kim Lee has the tiles."),
    ("Kim Lee", "They came today."),
    ("Speaker 3", "Good news."),
]
SAID = "\n".join(said for _, said in TURNS)
LAYOUTS = {
    "Teams": "{who}   0:0{n}\n{said}\n",
    "Teams, on one line": "{who}\t0:0{n} {said}",
    "Teams, copied": "{who}\n0:0{n}\n{said}",
    "Teams, with ranges": "0:0:{n}.100 --> 0:0:{n}.900\n{who}\n{said}",
    "Otter": "{who}  1:02:0{n}  \n{said}\n",
    "Word": "00:00:0{n} {who}\n{said}",
    "Rev": "{who} (00:0{n}):\n{said}\n",
    "Zoom's captions": "[{who}] 10:00:0{n}\n{said}\n",
    "Zoom's chat": "10:00:0{n} From {who} to Everyone:\n\t{said}",
    "Zoom's older chat": "00:00:0{n}\t{who}:\t{said}",
    "WhatsApp on Android": "04/03/2024, 10:0{n} - {who}: {said}",
    "WhatsApp on iOS": "\u200e[3/4/24, 9:00:0{n}\u202fAM] {who}: {said}",
    "Slack": "{who}  [10:0{n} AM]\n{said}",
    "Discord": "{who} — Today at 10:0{n} AM\n{said}",
    "Telegram": "{who}, [04.03.2024 10:0{n}]\n{said}\n",
    "IRC": "[10:0{n}] <@{nick}> {said}",
    "IRC with no times": "<{nick}> {said}",
    "WeeChat": "2024-03-04 10:00:0{n}\t{nick}\t{said}",
    "an interview": "[00:00:0{n}] {who}: {said} [laughter]",
}


def written(layout: str, turns=TURNS) -> str:
    lines = (layout.format(who=who, nick=who[:3].lower(), said=said, n=n) for n, (who, said) in enumerate(turns))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_labels_and_times_are_left_out_and_a_name_that_is_said_stays(tmp_path, layout, line_end, encoding):
    content = written(LAYOUTS[layout]).replace("\n", line_end).encode(encoding)
    assert text_of(tmp_path, "a.txt", content, tally := Tally()) == SAID
    assert tally.drops["blocks"] == {"a speaker's label": 4}


@pytest.mark.parametrize(("name", "layout"), [("a.txt", "{who}: {said}"), ("a.md", "**{who}:** {said} (laughs)\n")])
def test_turns_need_no_times(tmp_path, name, layout):
    assert text_of(tmp_path, name, written(layout, TURNS * 2)) == f"{SAID}\n{SAID}"


def test_a_transcript_in_word_loses_its_labels(tmp_path):
    body = "".join(f"<p>{run(line)}</p>" for line in written(LAYOUTS["Teams"]).splitlines())
    assert text_of(tmp_path, "a.docx", docx(body)) == SAID


@pytest.mark.parametrize(
    ("layout", "notice"),
    [
        ("Teams", "Kim Lee started transcription"),
        ("Otter", "SPEAKERS\nKim Lee, Ana van Dam"),
        ("WhatsApp on Android", "04/03/2024, 10:00 - Kim Lee changed the group name"),
        ("WhatsApp on Android", "04/03/2024, 10:00 - Kim Lee: <Media omitted>"),
        ("IRC", "[10:00]  * kim sighs"),
        ("IRC", "[10:00] *** Joins: kim (kim@a.example)"),
    ],
)
def test_what_the_program_wrote_is_left_out(tmp_path, layout, notice):
    assert text_of(tmp_path, "a.txt", f"{notice}\n{written(LAYOUTS[layout])}{notice}\n") == SAID


def test_a_sentence_stays_whole_over_captions(tmp_path):
    turns = [("Kim Lee", "We need the roof"), ("Kim Lee", "tiles today."), *TURNS[1:]]
    assert text_of(tmp_path, "a.txt", written(LAYOUTS["Zoom's captions"], turns)).startswith("We need the roof tiles")


def test_a_wrapped_turn_is_joined(tmp_path):
    said = "I think we ought to order all the roof\ntiles today, and we ought to ask for the gutter\nbrackets."
    turns = [("Interviewer", said), ("Respondent", said)] * 2
    assert text_of(tmp_path, "a.txt", written("{who}: {said}", turns)).split("\n") == [said.replace("\n", " ")] * 4


@pytest.mark.parametrize(
    "text",
    [
        "Gable: The end of our roof.\nRidge: Where we stop.\nEave: What I see from below.\nValley: A fold.",
        "Gable: A wall.\nExample: I see a gable.\nRidge: A line.\nExample: We sat on the ridge.",
        "Ingredients: Oats, milk.\nMethod: Stir until you are tired.\nIngredients: Eggs.\nMethod: Boil them.",
        "Model: Roofer 2\nBattery Life: ten hours\nModel: Roofer 3\nBattery Life: nine hours",
        "09:00 Coffee Break\n09:30 Roof Design\n11:00 Coffee Break\n11:30 Gutter Care",
        "09:00 Keynote: Our roofs.\n10:00 Panel: What do we owe?\n11:00 Workshop: My first tile.",
        "0:01\nso we start\n0:02\nyeah\n0:03\nwith my roof\n0:04\nyeah\n0:05\nand its tiles",
    ],
)
def test_glossaries_recipes_records_and_timetables_stay_whole(tmp_path, text):
    assert text_of(tmp_path, "a.txt", text) == text


def test_full_names_that_take_turns_are_speakers_whatever_they_say(tmp_path):
    turns = [("Kim Lee", "The roof leaks."), ("Ana Dam", "Tiles are due.")] * 2
    assert text_of(tmp_path, "a.txt", written("{who}: {said}", turns)).split("\n") == [said for _, said in turns]


@pytest.mark.parametrize(
    ("layout", "turns"),
    [
        ("WhatsApp on Android", [("+44 7700 900", "roof leaks"), ("Mum", "spare tile"), ("+44 7700 900", "done")]),
        ("an interview", [("Kim Lee", "Can we start?"), ("Ana Dam", "I can."), ("Jo Roe", "So can I.")]),
    ],
)
def test_a_short_exchange_loses_its_labels(tmp_path, layout, turns):
    assert text_of(tmp_path, "a.txt", written(LAYOUTS[layout], turns)).split("\n") == [said for _, said in turns]
