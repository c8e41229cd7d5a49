import pytest

from tests.pipeline.readers.documents.builders import text_of

SRT = """1
00:00:01,000 --> 00:00:02,500
{\\an8}We rebuilt the <i>stone
bridge</i> over the mill

2
00:00:02,600 --> 00:00:04,000
pond in 1999

3
00:00:09,000 --> 00:00:11,000
Nice work [door slams]
- Thank you
"""
VTT = """WEBVTT
Kind: captions

NOTE made by a machine

first
00:01.000 --> 00:03.000 align:start
\x20
we<00:01.200><c> fixed</c><00:01.400><c> the</c><c> stone</c>

00:03.000 --> 00:03.010 align:start
we fixed the stone
\x20

00:03.010 --> 00:05.000 align:start
we fixed the stone
bridge &amp; the gate

00:05.000 --> 00:06.000
<v Lee>good news
"""


@pytest.mark.parametrize("name", ["a.srt", "a.txt"])
@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_cues_are_joined_until_a_pause_or_another_speaker(tmp_path, name, line_end, encoding):
    text = text_of(tmp_path, name, SRT.replace("\n", line_end).encode(encoding))
    assert text == "We rebuilt the stone bridge over the mill pond in 1999\nNice work\nThank you"


def test_rolling_captions_give_each_word_once(tmp_path):
    assert text_of(tmp_path, "a.vtt", VTT) == "we fixed the stone bridge & the gate\ngood news"


@pytest.mark.parametrize("layout", ["{}: {}", "<v {}>{}</v>", "{}\n{}"])
def test_a_speaker_is_left_out_and_a_sentence_stays_whole_over_a_pause(tmp_path, layout):
    said = [
        ("Kim Lee", "We need the roof"),
        ("Kim Lee", "tiles. (laughs)"),
        ("Ana", "and gutters."),
        ("Kim Lee", "Yes."),
    ]
    cues = (f"00:{n}0.000\t-->\t00:{n}1.000\n{layout.format(*turn)}\n\n" for n, turn in enumerate(said))
    assert text_of(tmp_path, "a.vtt", "WEBVTT\n\n" + "".join(cues)) == "We need the roof tiles.\nand gutters.\nYes."


def test_a_colon_in_a_cue_makes_no_speaker(tmp_path):
    assert "Roof Tiles: a guide" in text_of(tmp_path, "a.srt", SRT.replace("Nice work", "Roof Tiles: a guide"))
