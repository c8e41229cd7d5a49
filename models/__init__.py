"""The shipped weights, installed as the package `phrasemill_models`."""
