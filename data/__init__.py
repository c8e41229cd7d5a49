"""The bundled sample, installed as the package `phrasemill_data`."""
