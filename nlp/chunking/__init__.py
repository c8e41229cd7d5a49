"""From tagged tokens to noun phrases."""
