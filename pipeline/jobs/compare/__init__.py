"""What one run's pages say that another's do not."""
