"""The tasks that jobs share, with their options. Each names its work in `pipeline.steps`, and imports none of it."""
