"""Text as people write it: with code in it, without spaces or apostrophes, and with words that a list would cut."""

import pytest

import nlp


def texts_of(text):
    return [phrase.text for phrase in nlp.noun_phrases(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `make clean` before `make`, or the build cache goes stale.", ["build cache"]),
        ("If n > 9 or k < 2, the fuel pump is stopped.", ["fuel pump"]),
        ("The error rate fell (p < 0.01, n = 12).", ["error rate"]),
        ("it has a <b>battery life</b> and a <i class='x'>bright screen</i>", ["battery life", "bright screen"]),
        ("The sum $s = \\sum cost^2$ is a poor guide.", ["sum", "poor guide"]),
        ("Put {{ first name }} in the subject line.", ["subject line"]),
        ("Settings > Privacy > Location Services", ["Settings", "Privacy", "Location Services"]),
        ("It`s the lid that`s thin.", ["lid"]),
    ],
)
def test_code_is_left_out_and_the_prose_around_it_is_kept(text, expected):
    assert texts_of(text) == expected


@pytest.mark.parametrize(
    "line",
    [
        "for (int row = 0; row < rows; row++) {",
        "total = price * count + self._margin(order)",
        'print("the log file is missing", file=errors)',
        "if count > limit and size < maximum:",
        "const label = find(row).text; // the label of the row",
        "List<Order> orders = new ArrayList<>();",
        "public static void main(String[] args) {",
        "body { margin: 0; color: black }",
    ],
)
def test_a_line_of_code_gives_nothing(line):
    assert texts_of(line) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i like the water tank.it holds a lot", ["water tank", "lot"]),
        ("we lost the power cord.also the lid is loose", ["power cord", "lid"]),
        ("I hate the door handle.I can't turn it", ["door handle"]),
        ("we saw the price tag.they're mad", ["price tag"]),
        ("Open notes.txt or setup.py with Node.js today.", ["Node.js"]),
        ("We use amazon.it daily, and see shop.it for more.", []),
        ("We call promise.then() now.", []),
    ],
)
def test_a_lost_space_parts_two_sentences_but_no_address(text, expected):
    assert texts_of(text) == expected


def test_the_end_of_one_text_takes_nothing_from_the_next():
    texts = ["we saw the price tag.it", " was high", "the end.", "_of it = `a", "b` lamp"]
    assert nlp.noun_phrases(texts) == [nlp.noun_phrases(text) for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We began an A/B trial of the I/O scheduler.", ["A/B trial", "I/O scheduler"]),
        ("The TCP/IP stack will hide north/south traffic.", ["TCP/IP stack", "north/south traffic"]),
        ("We turned on the HTTP/2 server.", ["HTTP/2 server"]),
        ("Al Pacino met One Direction.", ["Al Pacino", "One Direction"]),
        ("The clock shows its UTC offset beside the date.", ["clock", "UTC offset", "date"]),
        ("Haddad et al. (2020) disagree with Ito et. al. here.", ["Haddad", "Ito"]),
        ("She filled the watering can beside the garbage can.", ["watering can", "garbage can"]),
        ("The driver can stop.", ["driver"]),
        ("theyre sending a new charger but i couldnt wait", ["new charger"]),
        ("youve broken my suitcase and thats a disgrace", ["suitcase", "disgrace"]),
        ("hes sure shes lost the ticket", ["ticket"]),
        ("@railco where is my train ticket", ["train ticket"]),
    ],
)
def test_terms_are_whole_and_hasty_words_are_no_nouns(text, expected):
    assert texts_of(text) == expected
