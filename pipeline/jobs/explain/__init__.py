"""What a run made of one phrase."""
