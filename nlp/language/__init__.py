"""Tell English from other languages."""
