"""The Luigi tasks. Each names its inputs, its output and the function that does its work."""
