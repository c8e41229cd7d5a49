"""Dates as people and programs write them. A time is taken as written, without its zone."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

Readings = tuple[datetime | None, datetime | None]

_TIME = re.compile(
    r"(?:T|[\s,]+(?:at |- )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s?(?:([ap])\.?m\.?)?"
    r"(?:\s?(?:Z|(?-i:[A-Z]{3,5})|[+-]\d\d(?::?\d\d)?|\([\w ]+\)))*",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_PERIOD = re.compile(r"(\d{4})(?:[-/](\d\d?)|(\d\d)(\d\d))?")
_MONTH = re.compile(r"\w+\.? \d{4}")
_HAS_WORD = re.compile(r"[A-Za-z]{3}")
_COUNT = re.compile(r"\d{5}(\.\d+)?|\d{9,10}(\.\d+)?|\d{12,13}")
_DEFAULTS = datetime(2001, 1, 1), datetime(2002, 3, 2)
LONGEST = 80


def readings(text: str) -> Readings:
    """Return a date as read month first, and day first. They are the same for most ways of writing one."""
    if len(text) > LONGEST:
        return None, None
    if len(text) >= 10 and text[4] == "-" == text[7]:
        try:
            moment = datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            pass
        else:
            return moment, moment
    if not (time := _TIME.search(text)):
        return _days(text)
    hours = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    if (since := timedelta(hours=hours, minutes=int(time[2]), seconds=int(time[3] or 0))).days:
        return None, None
    first, second = _days(text[: time.start()] + text[time.end() :])
    return first and first + since, second and second + since


def any_readings(text: str) -> Readings:
    """As `readings`, for a field known to hold dates. It also takes a year, a month, or a count of days or seconds."""
    if period := _PERIOD.fullmatch(text):
        moment = _day(int(period[1]), int(period[2] or period[3] or 1), int(period[4] or 1))
    elif _COUNT.fullmatch(text):
        count = float(text)
        if count < 1e5:  # A spreadsheet's days.
            moment = datetime(1899, 12, 30) + timedelta(seconds=round(count * 86400))
        else:
            moment = datetime(1970, 1, 1) + timedelta(seconds=count if count < 1e10 else count / 1000)
    elif (found := readings(text)) != (None, None) or not text[:1].isalpha():
        return found
    else:
        moment = _in_words(f"1 {text}") if _MONTH.fullmatch(text) else None
    return moment, moment


def unit(text: str, moment: datetime) -> str:
    """Say what a text that was read as a moment names: a `year`, a `month`, a `day` or a `time`."""
    if period := _PERIOD.fullmatch(text):
        return "day" if period[4] else "month" if period[2] else "year"
    if ":" in text or moment.time() != datetime.min.time() or (_COUNT.fullmatch(text) and float(text) >= 1e5):
        return "time"
    return "month" if _MONTH.fullmatch(text) else "day"


@lru_cache(maxsize=1 << 16)
def _days(text: str) -> Readings:
    if found := _YEAR_FIRST.fullmatch(text):
        day = _day(int(found[1]), int(found[3]), int(found[4]))
    elif found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if len(found[4]) == 2:
            if found[2] != "/" and len(text) < 8:  # 1.2.10 is a version.
                return None, None
            year += 2000 if year < 69 else 1900
        month_first, day_first = _day(year, first, second), _day(year, second, first)
        # No country puts the month first with dots.
        return (day_first, day_first) if found[2] == "." and day_first else (month_first, day_first)
    else:
        day = _in_words(text) if _HAS_WORD.search(text) else None
    return day, day


def _day(year: int, month: int, day: int) -> datetime | None:
    try:
        return datetime(year, month, day)
    except ValueError:
        return None


def _in_words(text: str) -> datetime | None:
    """dateutil fills in what a text leaves out, so it must give the same day from two different defaults."""
    from dateutil import parser

    try:
        one, other = (parser.parse(text, default=default, ignoretz=True) for default in _DEFAULTS)
    except (ValueError, OverflowError):
        return None
    return one if one == other else None
