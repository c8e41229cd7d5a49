"""The decorators for loops that Numba compiles, and the helpers that any kernel may call.

Kernels allocate nothing: their callers hand them arrays to fill. That lets Numba leave out reference counting, which
would cost more than the work in loops this small. They take their arguments by position.

A kernel is compiled again when its own file changes, or this one, `vectors.py`, or a number that it names. So it
calls only what those three files define.
"""

import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from nlp.arrays import machine_code

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Casts to the type that Numba gives to an `int`. Numba's own `int()` would leave an unsigned number so."""
LOW_BITS, HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
"""One bit of each of eight bytes, for testing them all at once."""
VECTORS = "nlp.arrays.vectors"

before_compiling: list[Callable[[], None]] = []
"""Each is called before a kernel is compiled, which takes long enough to tell the user."""
_loading = threading.RLock()


class _Vectors:
    """Stands for the module `vectors`, which imports Numba. Numba asks an unknown object for its `_numba_type_`."""

    @property
    def _numba_type_(self) -> Any:
        return import_module("numba").types.Module(import_module(VECTORS))


class _Helper:
    """Stands for a function of Numba's, which is made only when there is something to compile."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.py_func, self._options = function, OPTIONS | options

    @cached_property
    def dispatcher(self) -> Any:
        import_module(VECTORS)  # Numba takes note of new intrinsics only before it starts on a function.
        return import_module("numba").njit(**self._options)(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        return import_module("numba").typeof(self.dispatcher)


class _Kernel(_Helper):
    """Calls the machine code that fits its arguments' types."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, nogil=True)
        self._entries: dict[tuple[Any, ...], machine_code.Entry] = {}
        update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any) -> Any:
        types = tuple(map(_type_of, arguments))
        return (self._entries.get(types) or self._load(types, arguments))(None, arguments, None)

    def _load(self, types: tuple[Any, ...], arguments: tuple[Any, ...]) -> machine_code.Entry:
        source, module = Path(self.py_func.__code__.co_filename), self.py_func.__module__
        with _loading:
            if types not in self._entries:
                name = machine_code.file_name(f"{module}.{self.py_func.__name__}", _version_of(module), types)
                if (code := machine_code.load(source, name)) is None:
                    for call in before_compiling:
                        call()
                    code = machine_code.compile_for(self.dispatcher, arguments)
                    machine_code.save(source, name, code)
                self._entries[types] = machine_code.link(code)
            return self._entries[types]


def _type_of(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        flags = argument.flags
        # An array of one row is contiguous in both orders. Numba takes it for C's, so it needs no code of its own.
        order = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return argument.dtype, argument.ndim, order, flags.writeable
    return (type(argument), *map(_type_of, argument)) if isinstance(argument, tuple) else type(argument)


@cache
def _version_of(module: str) -> list[object]:
    """Return checksums of the code that a module's kernels can call, and the numbers that they name."""
    own = vars(sys.modules[module])
    named = {name for each in own.values() if isinstance(each, _Helper) for name in each.py_func.__code__.co_names}
    modules = [value for value in own.values() if isinstance(value, ModuleType) and value.__name__.startswith("nlp.")]
    values = [(name, scope.get(name)) for scope in (own, *map(vars, modules)) for name in sorted(named)]
    numbers = [(name, int(value)) for name, value in values if isinstance(value, int | np.integer)]
    return [*map(_checksum, (own["__file__"], __file__, Path(__file__).with_name("vectors.py"))), numbers]


@cache
def _checksum(path: str | Path) -> int:
    return zlib.crc32(Path(path).read_bytes())


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk if some folder can be written."""
    return cast(Function, _Kernel(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It needs no entry from Python, which halves its compile time."""
    return cast(Function, _Helper(function, no_cpython_wrapper=True, forceinline=True))


if TYPE_CHECKING:
    from nlp.arrays import vectors as vectors
else:
    vectors = _Vectors()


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


@helper
def next_byte(data: NDArray[np.uint8], at: int, end: int, byte: int) -> int:
    """Return the next place of a byte, or `end`."""
    passed = 8
    while passed == 8 and at < end:
        differences = eight_bytes(data, at) ^ LOW_BITS * np.uint64(byte)
        passed = first_marked((differences - LOW_BITS) & ~differences)
        at += passed
    return min(at, end)
