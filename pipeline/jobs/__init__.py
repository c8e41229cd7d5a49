"""One folder for each thing that users can ask for."""
