"""Each page's best phrases."""
