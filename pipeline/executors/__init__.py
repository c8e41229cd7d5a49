"""What can run a plan."""
