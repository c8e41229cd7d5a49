"""Find more of a kind, from the lists on pages."""
