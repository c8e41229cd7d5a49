"""SRT and WebVTT as one page, with the sentences that run over several cues put together."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import Damage, Document, ReadContext

PAUSE = 2.0
"""Seconds of silence that end a line. Automatic captions have no full stops."""
LONG_LINE = 60
"""In lines of the screen. Beyond it, the end of any cue ends the line."""

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"^[ \t]*{_TIME} *--> *{_TIME}.*", re.MULTILINE)
_UNSPOKEN = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|\([A-Z ]+\)|[♪♫]")
"""Styles, positions, the times of words, and sounds."""
_NEW_SPEAKER = re.compile(r"([-–—]|>>+)\s*|[A-Z][A-Z .]{1,30}:\s+")
_VOICE = re.compile(r"<v[ .][^<>]*>")


class _Cue(NamedTuple):
    start: float
    end: float
    voice: list[str]
    lines: list[str]


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    text = content.whole_text()
    if text.strip() and not text.startswith("WEBVTT") and not _TIMING.search(text):
        raise Damage("is named as subtitles, but has no cue with its times", "Give it the ending of its format")
    spoken: list[list[str]] = []
    before = _Cue(0, 0, [], [])
    for cue in _cues(text):
        # Rolling captions show a line again as the next comes in below it.
        rolled = _overlap(before.lines, cue.lines) if cue.start - before.end < 0.05 else 0
        goes_on = cue.start - before.end < PAUSE and cue.voice in ([], before.voice)
        for number, line in enumerate(cue.lines[rolled:]):
            speaker = _NEW_SPEAKER.match(line)
            if spoken and not speaker and (number or (goes_on and len(spoken[-1]) < LONG_LINE)):
                spoken[-1].append(line)
            else:
                spoken.append([line[speaker.end() :] if speaker else line])
        before = cue
    yield Document(None, utf8("\n".join(map(" ".join, spoken))))


def _cues(text: str) -> Iterator[_Cue]:
    timings = list(_TIMING.finditer(text))
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        block, blank_line, _ = text[timing.end() : following.start() if following else None].partition("\n\n")
        if following and not blank_line:
            block = block.rstrip().rstrip("0123456789")  # The next cue's number.
        lines = (" ".join(line.split()) for line in html.unescape(_UNSPOKEN.sub("", block)).split("\n"))
        start, end = _seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:])
        yield _Cue(start, end, _VOICE.findall(block), list(filter(None, lines)))


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", "."))


def _overlap(earlier: list[str], later: list[str]) -> int:
    """How many lines end one cue and open the next. A screen shows four at most."""
    return max((count for count in range(1, 5) if earlier[-count:] == later[:count] and count <= len(later)), default=0)
