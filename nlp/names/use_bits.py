"""The flags of one use of a phrase: what that use says about the kind of phrase that it is."""

NAME = 1
SURE = 2
"""The evidence for or against NAME is strong. Without it, as in a heading, other uses can outvote this one."""
TENTATIVE = 4
"""A candidate, such as "X of Y", that overlaps ordinary phrases and is kept only if the corpus supports it."""
TYPE_SHIFT = 3
TYPE_BITS = 7 << TYPE_SHIFT
"""A vote for a name's type, or 0 for none."""
INTRODUCED = 64
"""The sentence may define the phrase."""
TYPES = ("person", "organisation", "place", "other")
"""The types, which votes number from 1."""
