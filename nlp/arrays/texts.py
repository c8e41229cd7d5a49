"""Many texts in two arrays, laid out as Arrow lays out a string column."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Numba compiles a kernel again for a writable array, so one that gets both kinds is given this view."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


class Texts(NamedTuple):
    """Text number `i` is the UTF-8 in `data[offsets[i] : offsets[i + 1]]`. Both arrays are read-only."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def view(cls, data: object, offsets: object) -> "Texts":
        """Wrap two buffers."""
        return cls(read_only(np.frombuffer(data, np.uint8)), read_only(np.frombuffer(offsets, np.int64)))  # type: ignore[call-overload]

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        """Encode strings. A lone surrogate becomes one `?`, so character offsets still hold."""
        try:
            return cls.of_bytes([str.encode(string, errors="replace") for string in strings])
        except TypeError as error:
            raise TypeError(f"A text must be a str: {error}") from None

    @classmethod
    def of_bytes(cls, encoded: list[bytes]) -> "Texts":
        return cls.view(b"".join(encoded), np.array([0, *accumulate(map(len, encoded))], np.int64))

    @property
    def size(self) -> int:
        """How many texts there are."""
        return len(self.offsets) - 1

    def strings(self) -> list[str]:
        """Decode every text."""
        data, offsets = self.data.data, self.offsets.tolist()
        return [str(data[offsets[number] : offsets[number + 1]], "utf-8") for number in range(self.size)]


class Parts(NamedTuple):
    """Some texts, each split into parts such as lines or words."""

    data: NDArray[np.uint8]
    starts: NDArray[np.int64]
    """Part number `i` is `data[starts[i] : ends[i]]`."""
    ends: NDArray[np.int64]
    hashes: NDArray[np.uint64]
    """Equal for equal parts, on any machine."""
    firsts: NDArray[np.int64]
    """Text number `t` holds parts `firsts[t]` up to `firsts[t + 1]`."""

    @property
    def size(self) -> int:
        """How many parts there are."""
        return len(self.starts)

    def string(self, part: int) -> str:
        """Decode one part."""
        return self.data[self.starts[part] : self.ends[part]].tobytes().decode()
