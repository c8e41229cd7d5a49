"""Count given keywords."""
