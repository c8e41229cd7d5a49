"""From tags and layout to lines of prose, for whichever format needs it."""

FORMULA = "…"
"""What a formula leaves, so that the words on its two sides make no phrase."""
