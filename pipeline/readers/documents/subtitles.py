"""SRT and WebVTT as one page, with the sentences that run over several cues put together."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import Damage, Document, ReadContext
from pipeline.readers.prose.transcripts import FULL_STOPS, LABEL, STAGE_NOTE, is_name, runs_on

PAUSE = 2.0
"""Seconds of silence that end a line. Automatic captions have no full stops."""
LONG_LINE = 60
"""In lines of the screen. Beyond it, the end of any cue ends the line."""

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}.*", re.MULTILINE)
_UNSPOKEN = re.compile(rf"</?[a-zA-Z\d][^<>]*>|\{{\\[^{{}}]*\}}|\[[^\[\]]*\]:?|\([A-Z ]+\)|[♪♫]|{STAGE_NOTE}")
"""Styles, positions, the times of words, and sounds."""
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]([^<>]*+)>")
_DASH = re.compile(r"(?:[-–—]|>>+)\s*")
_LABEL = re.compile(r"([^:]{1,60}):(?: |$)")


class _Cue(NamedTuple):
    start: float
    end: float
    voice: str
    lines: list[str]


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    text = content.whole_text()
    if text.strip() and not text.startswith("WEBVTT") and not _TIMING.search(text):
        raise Damage("is named as subtitles, but has no cue with its times", "Give it the ending of its format")
    cues = _with_headings_as_voices(list(_cues(text)))
    speakers = _speakers(cues)
    is_punctuated = 5 * sum(cue.lines[-1].endswith(FULL_STOPS) for cue in cues) > len(cues)
    spoken: list[list[str]] = []
    before, speaker = _Cue(0, 0, "", []), ""
    for cue in cues:
        pause = cue.start - before.end
        # Rolling captions show a line again as the next comes in below it.
        rolled = _overlap(before.lines, cue.lines) if pause < 0.05 else 0
        for number, line in enumerate(cue.lines[rolled:]):
            said, voice = _less_dash(line), cue.voice or speaker
            is_new = said != line
            if (label := _LABEL.match(said)) and label[1] in speakers:
                said, voice = said[label.end() :], label[1]
                context.tally.drop("blocks", LABEL)
            if spoken and voice == speaker and not is_new:
                is_soon = pause < PAUSE and len(spoken[-1]) < LONG_LINE
                is_new = not (number or is_soon or (is_punctuated and runs_on(spoken[-1][-1], said)))
            if is_new or not spoken or voice != speaker:
                spoken.append([])
            spoken[-1].append(said)
            speaker = voice
        before = cue
    yield Document(None, utf8("\n".join(" ".join(filter(None, lines)) for lines in spoken)))


def _cues(text: str) -> Iterator[_Cue]:
    """Give the cues that have words, and each voice in a cue as one of its own."""
    timings = list(_TIMING.finditer(text))
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        block, blank_line, _ = text[timing.end() : following.start() if following else None].partition("\n\n")
        if following and not blank_line:
            block = block.rstrip().rstrip("0123456789")  # The next cue's number.
        start, end = _seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:])
        parts = ["", *_VOICE.split(block)]
        for voice, part in zip(parts[::2], parts[1::2], strict=True):
            lines = (" ".join(line.split()) for line in html.unescape(_UNSPOKEN.sub("", part)).split("\n"))
            if shown := list(filter(None, lines)):
                yield _Cue(start, end, voice, shown)


def _with_headings_as_voices(cues: list[_Cue]) -> list[_Cue]:
    """Teams and Google Meet may put the speaker on the first line of every cue."""
    headings = [cue.lines[0] for cue in cues]
    if len(set(headings)) < len(cues) and all(cue.lines[1:] and is_name(cue.lines[0]) for cue in cues):
        return [cue._replace(voice=cue.lines[0], lines=cue.lines[1:]) for cue in cues]
    return cues


def _speakers(cues: list[_Cue]) -> set[str]:
    """A label is a speaker if most cues have one. If few do, it must be a name that recurs or is in capitals."""
    labels = Counter(label[1] for cue in cues for line in cue.lines if (label := _LABEL.match(_less_dash(line))))
    is_usual = labels.total() > max(len(cues) / 2, 1)
    names = {label for label, count in labels.items() if is_name(label) and (is_usual or count > 1 or label.isupper())}
    return names | {label for label, count in labels.items() if is_usual and count > 1}


def _less_dash(line: str) -> str:
    """A dash or ">>" marks a new speaker."""
    return line[dash.end() :] if (dash := _DASH.match(line)) else line


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", "."))


def _overlap(earlier: list[str], later: list[str]) -> int:
    """How many lines end one cue and open the next. A screen shows four at most."""
    return max((count for count in range(1, 5) if earlier[-count:] == later[:count] and count <= len(later)), default=0)
