"""From text to sentences of tagged tokens."""
