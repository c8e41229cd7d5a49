import json

import pytest

from tests.pipeline.readers.documents.builders import pages_of, text_of

OWN = "The roof leaks."
DISCLAIMER = "This e-mail is confidential, and only for the\nintended recipient."


def row(folder, text, **flags):
    return text_of(folder, "a.jsonl", json.dumps({"text": text}), **flags)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "<br>"])
@pytest.mark.parametrize(
    "rest",
    [
        "On Mon, 4 Mar 2024 at 10:00, Lee <lee@b.example> wrote:\n> Any news?\n>> None.",
        "On Mar 4, 2024, at 10:00 AM, Lee wrote:\nAny news?",
        "-----Original Message-----\nFrom: Lee\n\nAny news?",
        "________________________________\nFrom: Lee\nSent: Monday\nTo: Kim\nSubject: Roof\n\nAny news?",
        "-- \nKim Lee\nHead of Roofing",
        "Sent from my iPhone",
        "> On 4 Mar 2024, at 10:00, Lee <lee@b.example> wrote:\n>\n> Any news?",
        "Thanks,\nKim",
        "Best,\nKim Lee\nRoofs Ltd",
        f"Kind regards\nKim Lee\n{DISCLAIMER}",
        DISCLAIMER,
    ],
)
def test_a_ticket_is_read_as_a_mail_is(tmp_path, rest, line_end):
    assert row(tmp_path, f"{OWN}\n\n{rest}".replace("\n", line_end)) == OWN


def test_a_ticket_in_html_loses_its_quotation(tmp_path):
    quote = "<div>On Mon, 4 Mar 2024 at 10:00, Lee wrote:</div><blockquote>Any news?</blockquote>"
    assert row(tmp_path, f"<div>{OWN}</div>{quote}") == OWN


def test_a_signature_is_read_on_request(tmp_path):
    assert row(tmp_path, text := f"{OWN}\n\nRegards,\nKim", include_hidden=True) == text


@pytest.mark.parametrize(
    "text",
    [
        "The maker wrote:\n> It never leaks.\n\nIt does.",
        "On 4 March 2024, the mayor wrote:\nThe roof is safe.",
        "Good tiles.\n--\nThe gutters were another matter, and we sent them back.",
        "On March 4, 2024, the mayor wrote:\n> The roof is safe.",
        "Good tiles.\nLove, love, love them",
        "Good tiles.\nBest\nRoof Tiles",
        "Good tiles.\n\nRoofs Ltd\n020 7946 0000",
        "Hello.\nThis message went to the wrong recipient in error.",
        "Hello.\nThis message is confidential, as the roof is not sold yet.",
        "From: Lee\nSent: Monday\nTo: Kim\nSubject: Roof\n\nAny news?",
        "SÃO PAULO has a café’s “crème brûlée” for √2 €",
    ],
)
def test_reviews_and_articles_stay_whole(tmp_path, text):
    assert row(tmp_path, text) == text


def test_a_chat_in_a_row_loses_its_labels(tmp_path):
    assert (
        row(tmp_path, "Agent: Can I help?\nCustomer: My roof leaks.\nAgent: Oh.") == "Can I help?\nMy roof leaks.\nOh."
    )


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "mac-roman"])
@pytest.mark.parametrize("text", ["The café was full.", "It didn’t rain.", "A jalapeño – hot", "It cost £5."])
def test_mojibake_is_mended(tmp_path, text, encoding):
    assert row(tmp_path, text.encode().decode(encoding)) == text


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ('StartDate,Q1\nStart Date,Why?\n"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"', 3),
        ("ResponseId,Q1\nResponse ID,Why?", 2),
        ("V1,Q1\nResponseID,Why?", 2),
        ("Respondent ID,Q1\n,Open-Ended Response", 2),
        ("StartDate,Q1", 1),
    ],
)
def test_a_survey_has_no_answers_in_its_header_rows(tmp_path, header, first):
    pages = pages_of(tmp_path, "a.csv", f"{header}\n,Tiles.\n7,Gutters.\n", text_field="Q1")
    assert [(page.place, page.text) for page in pages] == [
        (f", row {first}", b"Tiles."),
        (f", row {first + 1}", b"Gutters."),
    ]


def test_a_warning_above_a_message_takes_none_of_it(tmp_path):
    warning = "CAUTION: This email originated from outside. Do not click links."
    assert row(tmp_path, f"{warning}\n{OWN}\nThanks,\nKim") == OWN


def test_a_mention_in_slack_is_no_word(tmp_path):
    assert row(tmp_path, "Ask<@U012AB3CD>today").split() == ["Ask", "today"]


def test_a_name_above_an_address_is_a_signature(tmp_path):
    assert row(tmp_path, f"{OWN}\n\nKim Lee\nHead of Roofing\nkim@a.example") == OWN


def test_a_closing_quote_that_lost_a_byte_is_mended(tmp_path):
    assert row(tmp_path, "The â€œnew roofâ€ leaks.") == "The “new roof” leaks."
