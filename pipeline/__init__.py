"""Luigi tasks that turn page text into ranked tables."""
