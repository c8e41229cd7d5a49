"""The decorators for compiled loops.

Kernels allocate nothing: their callers hand them arrays to fill. That lets Numba leave out reference counting, which
would cost more than the work in loops this small.

Numba notices a change only in a kernel's own file. So a kernel calls only the helpers of its own file and of this one,
and `_surroundings` watches this file and the constants that come from others.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Casts to the type that Numba gives to an `int`. Numba's own `int()` would leave an unsigned number so."""
LOW_BITS, HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
"""One bit of each of eight bytes, for testing them all at once."""
_OWN_CHECKSUM = zlib.crc32(Path(__file__).read_bytes())


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of Numba's compiler and SciPy, which takes 0.3 s."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk."""
    function.__qualname__ += f"_{_surroundings(function):x}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    compiled._cache = _QuickCache(function)  # What `cache=True` does, with our class.
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It needs no entry from Python, which halves its compile time."""
    options: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def _surroundings(function: Callable[..., Any]) -> int:
    """Hash this file and the numbers that a kernel can see. They are baked in, so they name its cache file."""
    own = function.__globals__
    modules = [value for value in own.values() if isinstance(value, ModuleType) and value.__name__.startswith("nlp.")]
    names = [item for scope in (own, *map(vars, modules)) for item in scope.items()]
    numbers = [(name, int(value)) for name, value in names if isinstance(value, int | np.integer)]
    return zlib.crc32(repr(numbers).encode(), _OWN_CHECKSUM)


@helper
def eight_bytes(data: NDArray[np.uint8], at: int) -> np.uint64:
    """Return the bytes from `at` as one number, the first lowest. Past the end of `data` they are 0."""
    block = np.uint64(0)
    if at + 8 <= len(data):
        for byte in range(8):  # This compiles to one load.
            block |= np.uint64(data[np.uint64(at + byte)]) << np.uint64(8 * byte)
    else:
        for byte in range(len(data) - at):
            block |= np.uint64(data[np.uint64(at + byte)]) << np.uint64(8 * byte)
    return block


@helper
def put_eight_bytes(data: NDArray[np.uint8], at: int, block: np.uint64) -> None:
    """Undo `eight_bytes`. There must be room for all eight. This compiles to one store."""
    for byte in range(8):
        data[np.uint64(at + byte)] = block >> np.uint64(8 * byte)


@helper
def first_marked(marks: np.uint64) -> int:
    """Return the place of the lowest of eight bytes whose top bit is set, or 8."""
    before = ((marks & HIGH_BITS) - np.uint64(1)) & ~marks & HIGH_BITS
    return signed((before >> np.uint64(7)) * LOW_BITS >> np.uint64(56))


def _prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """`prefetch(array, offset)` has the processor fetch that byte of an array, and goes on. Any offset is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address, flag = builder.gep(builder.bitcast(start, cgutils.voidptr_t), arguments[1:]), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        for_reading, to_every_cache, as_data = flag(0), flag(3), flag(1)
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, for_reading, to_every_cache, as_data])

    return numba.void(array, numba.int64), emit


prefetch = cast(Callable[[NDArray[Any], int], None], intrinsic(_prefetch))
