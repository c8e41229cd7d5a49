"""Decide which of a segment's pages and lines count, and count their occurrences."""
