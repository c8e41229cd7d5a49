"""What marks a phrase as a subject."""
