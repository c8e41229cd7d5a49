"""What the `luigi` command does around a run."""
