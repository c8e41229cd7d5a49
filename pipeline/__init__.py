"""Luigi tasks that turn page text into ranked tables: `luigi --module pipeline PhraseRanking`."""

import os

# Nothing here multiplies matrices, and OpenBLAS's idle threads would only spin. This must precede NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pipeline.tasks.phrases import PhraseRanking

__all__ = ["PhraseRanking"]
