"""A list, and the forms that it takes on a page. They are apart from the finders, so that scoring loads no tagger."""

from typing import NamedTuple

JOINED = "joined"
"""In a sentence, with a conjunction: "A, B and C"."""
COMMAS_ONLY = "commas"
"""In a sentence, with none. It may be an address: "Austin, Texas, USA"."""
BULLETS = "bullets"
LINES = "lines"
"""A run of short lines. It may be several menus, with nothing to show where each ends."""

DOUBT = 0.25
"""What is left of an item's weight for each sign that it may be in a list by accident."""
MOST_ITEMS = 300
BULLET = "•"
BETWEEN = " • "
"""Separates the items in a list's key and spelling. No item holds a bullet. The key starts with the list's form."""


class Enumeration(NamedTuple):
    """A list of two or more different items. Its place is in bytes from the start of all the texts."""

    start: int
    end: int
    form: str
    items: dict[str, str]
    """The spelling of each key, in the list's order."""
