"""Compression and archives, and the limit on what they may unpack to."""
