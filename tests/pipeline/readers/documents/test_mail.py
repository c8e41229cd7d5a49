from email.message import EmailMessage

import pytest

from pipeline.errors import DamagedFile
from pipeline.tally import Tally
from tests.pipeline.readers.documents.builders import pages_of, text_of

HEADER = "From: kim@a.example\nTo: lee@b.example\nDate: Tue, 5 Mar 2024 10:00:00 +0100\nSubject: Roof\n"
OWN = "The roofer’s van is here."


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["a.eml", "1."])
def test_a_message_gives_its_body_once_without_headers_or_attachments(tmp_path, name, charset, encoding):
    text = " ".join([OWN] * 8)
    message = EmailMessage()
    message["From"] = "kim@a.example"
    message.set_content(text, charset=charset, cte=encoding)
    message.add_alternative(f"<p>{text}</p>", subtype="html")
    message.add_attachment("An invoice.", filename="invoice.txt")
    assert text_of(tmp_path, name, bytes(message).replace(b"\n", b"\r\n")) == text


@pytest.mark.parametrize(
    "body",
    [
        "{}\n\nOn Mon, 4 Mar 2024 at 09:00, Lee <\nlee@b.example> wrote:\n\n> Any news?\n>> None.\n",
        "Lee writes:\n> Any news?\n\n{}\n",
        "{}\n\nOn 4 March 2024, Lee wrote:\nAny news?\n",
        "{}\n\n-----Original Message-----\nFrom: Lee\n\nAny news?\n",
        "{}\n\nFrom: Lee\nSent: Monday\nTo: Kim\nSubject: Roof\n\nAny news?\n",
        "{}\n-- \nKim, head of roofing\n",
    ],
)
def test_quoted_replies_and_signatures_are_left_out(tmp_path, body):
    assert text_of(tmp_path, "a.eml", f"{HEADER}\n{body.format(OWN)}") == OWN


def test_a_message_in_html_loses_its_quotations(tmp_path):
    quote = "<div>On 4 March, Lee wrote:</div><blockquote>Any<blockquote>old</blockquote>news?</blockquote>"
    assert text_of(tmp_path, "a.eml", f"{HEADER}Content-Type: text/html\n\n{quote}<p>{OWN}") == OWN


def test_flowed_lines_are_joined(tmp_path):
    content = f"{HEADER}Content-Type: text/plain; format=flowed\n\nThe roof \ntiles\nA list"
    assert text_of(tmp_path, "a.eml", content) == "The roof tiles\nA list"


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_a_mailbox_gives_a_dated_page_for_each_message(tmp_path, line_end, encoding):
    opening = f"From kim@a.example Tue Mar  5 10:00:00 2024\n{HEADER}\n"
    content = f"{opening}Yes.\n\nFrom here on, no.\n>From there too.\n\n{opening.replace('Tue, 5', 'Soon')}{OWN}\n"
    pages = pages_of(tmp_path, "Inbox", content.replace("\n", line_end).encode(encoding))
    assert [(page.place, page.date, page.text.decode()) for page in pages] == [
        (", message 1", "2024-03-05T10:00:00+01:00", "Yes.\n\nFrom here on, no.\nFrom there too."),
        (", message 2", "", OWN),
    ]


def test_a_memo_is_no_mail(tmp_path):
    memo = "From: The board\nDate: Monday\n\nNo parking."
    assert text_of(tmp_path, "a.txt", memo) == memo


def test_endless_nesting_is_refused(tmp_path):
    with pytest.raises(DamagedFile, match="nested too deeply in message 1"):
        text_of(tmp_path, "a.eml", HEADER + "Content-Type: message/rfc822\n\n" * 3000)


@pytest.mark.parametrize(
    "signature",
    [
        "Best regards,\nA. Name\nSales Manager, mobile 555 0100\n12 Mill Lane, Leeds",
        "\nThanks and kind regards\n\nKim van Dam | Head of Roofing\n\nRoofs and Gutters Ltd.",
        "Cheers, Kim",
        "\nKim Lee\nRoofs Ltd\n+44 20 7946 0000",
        "\nSent from my iPhone",
        "-- \nKim, who is the head of all our roofing.",
    ],
)
def test_a_signature_is_counted_and_read_only_on_request(tmp_path, signature):
    content = f"{HEADER}\n{OWN}\n{signature}\n\nOn 4 March 2024, Lee wrote:\n> Any news?\n"
    assert text_of(tmp_path, "a.eml", content, tally := Tally()) == OWN
    assert tally.drops["blocks"] == {"a signature": 1, "a quoted reply": 1}
    assert text_of(tmp_path, "a.eml", content, include_hidden=True).split() == f"{OWN} {signature}".split()


@pytest.mark.parametrize(
    "body",
    [
        "Hi Lee,\n\nThanks!\n\nThe heat pump is still broken.",
        "Hi Lee,\nThanks, Kim.\nRoof tiles\nGutter brackets\n\nWe need all of those.",
        "Hi Lee,\nThanks for the tiles, which came today.\nRoof Tiles",
        "Hi Lee,\nThanks, that works\nBest Buy has them.",
        "Send it here:\n\nRoofs Ltd\n555 0100",
    ],
)
def test_thanks_and_lists_in_a_message_are_no_signature(tmp_path, body):
    assert text_of(tmp_path, "a.eml", f"{HEADER}\n{body}") == body


def test_a_postscript_stays(tmp_path):
    assert text_of(tmp_path, "a.eml", f"{HEADER}\nYes.\nRegards,\nKim\n\nP.S. Bring tea") == "Yes.\nP.S. Bring tea"


@pytest.mark.parametrize("mark", ['class="gmail_signature"', 'id="Signature"', 'class="a moz-signature"'])
def test_a_signature_that_html_marks_is_left_out_of_both_alternatives(tmp_path, mark):
    message = EmailMessage()
    message["From"] = "kim@a.example"
    message.set_content(f"{OWN}\nroofing, Leeds")
    message.add_alternative(f"<p>{OWN}</p><div {mark}><div>roofing,</div>Leeds</div>", subtype="html")
    assert text_of(tmp_path, "a.eml", bytes(message)) == OWN
    assert text_of(tmp_path, "a.eml", f"{HEADER}Content-Type: text/html\n\n<div {mark}>{OWN}</div>") == OWN


@pytest.mark.parametrize("name", ["1.emlx", "1.txt"])
def test_apple_mail_gives_only_its_message(tmp_path, name):
    assert text_of(tmp_path, name, f'140   \n{HEADER}\n{OWN}\n<?xml version="1.0"?>\n<plist></plist>\n') == OWN


@pytest.mark.parametrize(
    ("rest", "text"),
    [
        ("Content-Transfer-Encoding: Base64 \n\nUm9vZg==", "Roof"),
        ("Content-Type: text/plain; format=flowed\n\n >5 tiles fell.\n> Any news?", ">5 tiles fell."),
        ("\nHello.\n\n>From here on, no.\n\n> Any news?\n>From Lee", "Hello.\n\nFrom here on, no."),
        ("\nHello.\n\nCONFIDENTIALITY NOTICE: If this came in error, notify the sender.", "Hello."),
    ],
)
def test_what_mail_programs_add_is_undone(tmp_path, rest, text):
    assert text_of(tmp_path, "a.eml", HEADER + rest) == text
