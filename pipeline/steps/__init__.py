"""The work that jobs share. None of it knows Luigi."""
