"""The bits of a phrase's reading: what one use of it says about what it is."""

NAME = 1
SURE = 2
"""Without it, the reading is only a leaning, as in a heading, and other uses can outvote it."""
TENTATIVE = 4
"""A candidate, such as "X of Y", that overlaps ordinary phrases and stands only if the corpus supports it."""
TYPE_SHIFT = 3
TYPE_BITS = 7 << TYPE_SHIFT
"""A vote for a name's type, or 0 for none."""
INTRODUCED = 64
"""The sentence may define the phrase."""
TYPES = ("person", "organisation", "place", "other")
"""The types, which votes number from 1."""
