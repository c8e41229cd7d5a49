"""Count what a regular expression captures."""
