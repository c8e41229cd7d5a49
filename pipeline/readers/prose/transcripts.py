"""Leave out the speakers' labels, times and stage notes of a transcript or a chat. A label is no mention of a name."""

import re
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from pipeline.readers.prose.wrapping import unwrap
from pipeline.tally import Tally

LABEL = "a speaker's label"
FEWEST_TURNS = 3
LINES_PER_TURN = 8
"""With more on average, the labels are asides in some other kind of text."""

_TIME = r"\d\d?:(?:\d\d?:\d\d?|\d\d)(?:[.,]\d{1,3})?(?:[ \u202f]?[APap]\.?[Mm]\b\.?)?(?:Z| UTC)?"
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|Today|Yesterday|[A-Z][a-z]{2,8} \d\d?(?:st|nd|rd|th)?(?:, \d{4})?)"
_STAMP = rf"[\[(]?(?:{_DATE}(?:,? (?:at )?|T))?{_TIME}(?: ?(?:-->|[-–]) ?{_TIME})?[\])]?"
_WHO = r"\[?(?P<who>[^\s:<>\[\](][^\n\t:<>\[\]]{0,70}?)\]?"
_GAP = r"[ \t,|•–—-]{1,12}"
_END = r"[ \t]*+(?=\n)"
_COLON = r" ?:(?=\s)"
_UNTIMED = re.compile(rf"\n {{0,8}}(?=[^\n:]{{1,72}}+:)(?!{_STAMP}){_WHO}{_COLON}")
_MARKED = [
    re.compile(rf"\n{_STAMP}{_GAP}(?:From  ?)?{_WHO}(?: +[Tt]o +[^\n:]{{1,70}})?{_COLON}"),  # WhatsApp, Zoom's chat
    re.compile(rf"\n{_WHO}{_GAP}{_STAMP}{_COLON}"),  # Rev
    re.compile(rf"\n(?:{_STAMP}{_GAP})?<[ @+%~&]?(?P<who>[^\s<>/]{{1,30}})>(?=[ \t])"),  # IRC
    re.compile(rf"\n{_STAMP}\t(?P<who>[^\s<>-]\S{{0,30}})\t"),  # WeeChat
]
"""Labels with a time, whose end a sign shows."""
_HEADINGS = [
    re.compile(rf"\n[ \t]?{_WHO}{_GAP}{_STAMP}{_END}"),  # Teams, Otter, Slack, Zoom's captions
    re.compile(rf"\n{_WHO}(?:\t|  ++){_STAMP}"),
    re.compile(rf"\n{_STAMP}{_GAP}{_WHO}{_END}"),  # Word
    re.compile(rf"\n{_STAMP} ?\n{_WHO}{_END}"),
    re.compile(rf"\n{_WHO} ?\n {{0,4}}{_STAMP}{_END}"),
]
"""Labels with a time, which could as well be a line of text."""
_MAY_BE_LABEL = re.compile(r"\n(?:[^\n:]{1,80}+:|<[^\s<>]{1,30}> )")
_DIGITS = str.maketrans("", "", "0123456789")
_NAME_PART = r"(?:[^\W_a-z][\w.'’#-]*+|van|von|de[rnl]?|d[ai]|l[ae]|bin|al|[-|/@]|\([^()]*+\))"
_NAME = re.compile(rf"{_NAME_PART}(?:,? {_NAME_PART}){{0,5}}")
_PERSON = re.compile(r"\D{2,} \D{2,}|(?i:interview(er|ee)|respondent|moderator|agent|customer|(speaker|participant).*)")
"""A full name, or a part in a conversation."""
_OF_CHAT = re.compile(r"\n(\[?\d+[/.]\d+[/.]|.*>$)")
"""A label with a day, or a nickname in angle brackets."""
_SPEECH = re.compile(
    r"\?|\bI\b|\b(?i:i'm|we|my|me|our|let['’]s|let us|yes|yeah|ok|okay|hi|hello|thanks?|please|sorry)\b"
)
FULL_STOPS = (".", "?", "!", "…")
_SOUND = "laugh|chuckl|applau|cross ?talk|inaudible|indistinct|unintelligible|pause|silence|sigh|cough|music"
STAGE_NOTE = rf"\[[^\[\]\n]{{0,80}}\](?!\()|\((?i:(?:\w+ ){{0,2}}(?:{_SOUND})(?:e?[sd]?|ing|ter|se)[ \d:.]{{0,12}})\)"
_UNSPOKEN = re.compile(
    rf"{STAGE_NOTE}|\({_TIME}\)|<(?:Media omitted|attached: [^<>\n]{{1,200}}|This message was edited)>|\(edited\)"
)
_NOTICE = re.compile(
    rf"{_STAMP}(?:\s*+(?:\*+|-!-|===|-->|<--)\s.*)?|(?=\d+[-/.]\d+[-/.]){_STAMP} - .*|(?:\*\*\*|-!-|---) .*"
    r"|.{0,70} (?:(?:started|stopped) transcription|(?:joined|left) the (?:meeting|channel|conversation))\.?"
    r"|(?:Transcription|Meeting) ended after.*|This editable transcript was.*|Transcribed by http.*"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|\S+ \(file attached\)"
    r"|(?:This message was deleted|You deleted this message)\.?|Messages and calls are end-to-end.*"
    r"|\d+ repl(?:y|ies)|Attendees|SPEAKERS|Transcript"
)
"""Lines that the program wrote, and no person."""
_FILLER = "\0"


class _Turn(NamedTuple):
    speaker: str
    label: str
    said: str


def is_name(label: str) -> bool:
    return _NAME.fullmatch(label) is not None


def spoken(text: str, tally: Tally) -> str:
    """Return what is said, if the text's own repeated labels show it to be a conversation. Any other stays as it is."""
    openings = _MAY_BE_LABEL.findall(f"\n{text}")
    if len(openings) < FEWEST_TURNS or len({each.translate(_DIGITS) for each in openings}) == len(openings):
        return text
    fewest = max(FEWEST_TURNS, (text.count("\n") - text.count("\n\n")) // LINES_PER_TURN)
    if len(openings) < fewest:
        return text
    has_times = sum(each[-2].isdigit() or each.endswith("> ") for each in openings) >= fewest
    padded = "\n" + text.replace("\r\n", "\n").replace("\u200e", "") + "\n"
    found = []
    for layout in [*_MARKED, *_HEADINGS] * has_times + [_UNTIMED]:
        opening, turns = _turns(padded, layout)
        if len(turns) >= fewest and _is_conversation(turns, is_timed=layout is not _UNTIMED):
            found.append((opening, turns))
    if not found:
        return text
    opening, turns = max(found, key=lambda each: len(each[1]))
    tally.drop("blocks", LABEL, len(turns))
    return _joined(opening, turns)


def _turns(text: str, layout: re.Pattern[str]) -> tuple[str, list[_Turn]]:
    """Split a text at its labels. Return what stands before the first, and the turns."""
    labels = list(layout.finditer(text))
    counts = Counter(label["who"] for label in labels)
    if layout not in _MARKED:
        # A name in lower case has to come again. Untimed, so does "Prep time:" in a book of recipes.
        most_words = 1 if layout is _UNTIMED else 3
        names = {who for who, count in counts.items() if is_name(who) or (count > 1 and who.count(" ") < most_words)}
        named = [label for label in labels if label["who"] in names]
        labels = named if 3 * len(named) > 2 * len(labels) else []
    starts = [*(label.start() for label in labels), len(text)]
    turns = [
        _Turn(label["who"], label[0], text[label.end() : end]) for label, end in zip(labels, starts[1:], strict=True)
    ]
    return text[: starts[0]], turns


def _is_conversation(turns: list[_Turn], is_timed: bool) -> bool:
    """A glossary's terms do not take turns, and the fields of records, recipes and timetables are no speech."""
    speakers = [turn.speaker for turn in turns]
    counts = Counter(speakers if is_timed else (speaker for speaker, _ in groupby(speakers)))
    recurring = sum(count for count in counts.values() if count > 1) / counts.total()
    speech = sum(_SPEECH.search(turn.said.lstrip().partition("\n")[0]) is not None for turn in turns) / len(turns)
    are_people = all(map(_PERSON.fullmatch, counts))
    if is_timed:
        is_talk = speech >= 0.2 or _is_punctuated(turns) or _OF_CHAT.match(turns[0].label) is not None
        has_speakers = recurring > 0 or (are_people and turns[0].label.endswith(":"))
        return (recurring > 0.5 and is_talk) or (has_speakers and speech >= 0.5)
    is_exchange = recurring > 0.5 and (len(turns) == FEWEST_TURNS or sorted(counts.values())[-2:][0] > 1)
    if not _is_punctuated(turns):
        return is_exchange and speech >= 0.5
    return (is_exchange and (speech >= 0.25 or are_people)) or (recurring > 0 and speech > 0.6)


def _is_punctuated(turns: list[_Turn]) -> bool:
    return 2 * sum(turn.said.rstrip().endswith(FULL_STOPS) for turn in turns) >= len(turns)


def runs_on(before: str, after: str) -> bool:
    """Whether a sentence goes on from one caption to the next, in captions that have full stops."""
    return after.lstrip()[:1].islower() and not before.rstrip().endswith(FULL_STOPS)


def _joined(opening: str, turns: list[_Turn]) -> str:
    speakers, is_punctuated = {turn.speaker for turn in turns}, _is_punctuated(turns)
    parts = [_without_notices(opening, speakers)]
    for before, turn in pairwise([_Turn("", "", ""), *turns]):
        said = _without_notices(turn.said, speakers)
        if is_punctuated and turn.speaker == before.speaker and runs_on(before.said, said):
            parts.append(f" {said}")
        else:
            # A line that was wrapped must keep its width until it is joined to the next.
            width = 0 if turn.said.startswith("\n") else len(turn.label)
            parts.append(f"\n\n{_FILLER * width}{said}")
    lines = _UNSPOKEN.sub("", unwrap("".join(parts)).replace(_FILLER, "")).split("\n")
    return "\n".join(filter(None, (" ".join(filter(None, line.strip().split(" "))) for line in lines)))


def _without_notices(text: str, speakers: set[str]) -> str:
    lines = map(str.strip, text.split("\n"))
    kept = (line for line in lines if not _NOTICE.fullmatch(line) and not speakers.issuperset(line.split(", ")))
    return "\n".join(kept).strip()
