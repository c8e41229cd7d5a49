"""The forms that a list takes on a page. They are apart from the finder, so that scoring loads no tagger."""

JOINED = "joined"
"""In a sentence, with a conjunction: "A, B and C"."""
COMMAS_ONLY = "commas"
"""In a sentence, with none. It may be an address: "Austin, Texas, USA"."""
BULLETS = "bullets"
LINES = "lines"
"""A run of short lines. It may be several menus, with nothing to show where each ends."""
