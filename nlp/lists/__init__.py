"""Find the lists in a text."""
