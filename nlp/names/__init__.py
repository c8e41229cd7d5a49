"""Tell names from common nouns."""
