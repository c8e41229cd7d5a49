"""Pack the tables for the report's script, which decodes only the cells that it shows. `table.js` is the other half.

Arrow's buffers go in as they are, so no row becomes a Python object, and no page text becomes markup.
"""

import base64
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib
from numpy.typing import NDArray

from pipeline.store.arrays import as_array, as_numbers, as_texts
from pipeline.store.columns import is_text, strings, whole

ALIGNMENT = 8


def pack(listed: pa.Table, further: pa.Table) -> tuple[list[dict[str, Any]], bytes]:
    """Return where the arrays of each table's columns lie, and those arrays, deflated and in base 64."""
    arrays = _Arrays()
    # Listed rows share sentences and sites. Further ones are all different, so looking for repeats would be wasted.
    layouts = [
        {name: arrays.column(whole(rows[name]), repeats) for name in rows.column_names}
        for rows, repeats in ((listed, True), (further, False))
    ]
    return layouts, base64.b64encode(b"".join([*arrays.deflated, arrays.deflater.flush()]))


class _Arrays:
    def __init__(self) -> None:
        self.deflater = isal_zlib.compressobj(1)
        self.deflated: list[bytes] = []
        self._size = 0

    def column(self, column: pa.Array, repeats: bool) -> dict[str, Any]:
        """Add a column. A null becomes an empty string or list, or NaN."""
        if is_text(column) or pa.types.is_boolean(column.type) or pa.types.is_temporal(column.type):
            return self._texts(column.cast(pa.large_string()), repeats)
        if pa.types.is_struct(column.type):
            fields = zip(column.type.names, column.flatten(), strict=True)
            return {"fields": {name: self.column(field, repeats) for name, field in fields}}
        if pa.types.is_nested(column.type):
            offsets = np.concatenate(([0], _filled(pc.list_value_length(column), 0))).cumsum()
            return {"offsets": self._add(offsets), "entries": self.column(column.flatten(), repeats)}
        if column.null_count or not pa.types.is_integer(column.type):
            return {"numbers": self._add(_filled(column.cast(pa.float64()), np.nan))}
        return {"numbers": self._add(as_numbers(column))}

    def _texts(self, column: pa.Array, repeats: bool) -> dict[str, Any]:
        column, codes = pc.fill_null(column, strings([""])[0]), {}
        if repeats:
            coded = column.dictionary_encode()
            column, codes = coded.dictionary, {"codes": self._add(as_numbers(coded.indices))}
        texts = as_texts(column)
        first, end = texts.offsets[[0, -1]]
        return codes | {"offsets": self._add(texts.offsets - first), "bytes": self._add(texts.data[first:end])}

    def _add(self, numbers: NDArray[Any]) -> tuple[str, int, int]:
        """Add an array, and return the name of its JavaScript type, where it starts, and its length."""
        if numbers.dtype.kind != "f":
            fits = numbers.min(initial=0) >= 0 and (largest := int(numbers.max(initial=0))) < 1 << 32
            numbers = numbers.astype(np.min_scalar_type(largest) if fits else np.float64, copy=False)
        start, padding = self._size, bytes(-numbers.nbytes % ALIGNMENT)
        # All the lowest bytes first, and so on: the higher ones hardly change, and deflate to nearly nothing.
        planes = numbers if numbers.dtype.kind == "f" else numbers.view(np.uint8).reshape(-1, numbers.itemsize).T
        self.deflated += self.deflater.compress(planes.ravel().data), self.deflater.compress(padding)
        self._size += numbers.nbytes + len(padding)
        return numbers.dtype.name, start, len(numbers)


def _filled(column: pa.Array, filler: float) -> NDArray[Any]:
    return as_numbers(pc.fill_null(column, as_array(np.full(1, filler)).cast(column.type)[0]))
