"""The limit on what a file may unpack to."""

import io
from typing import IO

from pipeline.readers.reading import Damage

BOMB_RATIO = 100
"""Text packs about 3 to 1, and HTML up to 10 to 1. Deflate can reach 1,000 to 1, and zstd far more."""
BOMB_BYTES = 64 << 20
"""How much content may pack better than that before the file is refused."""


class Allowance:
    """What one stored file may unpack to, through all its layers. Each layer alone could stay within the ratio."""

    def __init__(self, stored: IO[bytes]) -> None:
        self._packed, self._size = stored.seek(0, io.SEEK_END), 0

    def spend(self, size: int) -> None:
        self._size += size
        refuse_bomb(self._packed, self._size)


def refuse_bomb(packed: int, size: int) -> None:
    if size >= BOMB_BYTES and size > packed * BOMB_RATIO:
        raise bomb()


def bomb() -> Damage:
    cause = f"unpacks to over {BOMB_RATIO} times its size in or after {{place}}, as a decompression bomb does"
    return Damage(cause, "If you trust it, store it unpacked")
