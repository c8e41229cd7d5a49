"""Texts as arrays of bytes, and the compiled loops that work on them."""
