"""Every use of one phrase, and what goes with it."""
