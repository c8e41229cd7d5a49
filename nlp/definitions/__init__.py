"""The sentence in which a text defines a term."""
