"""The bits of a phrase's reading: what one use of it says about whether it is a name."""

NAME = 1
SURE = 2
"""Without it, the reading is only a leaning, as in a heading, and other uses can outvote it."""
