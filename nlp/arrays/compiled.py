"""The decorators for compiled loops, the cache of their machine code, and the helpers that any kernel may call.

Kernels allocate nothing: their callers hand them arrays to fill. That lets Numba leave out reference counting, which
would cost more than the work in loops this small.

Numba notices a change only in a kernel's own file. So a kernel calls only the helpers of its own file, of this one and
of `vectors.py`. `_outside_hash` covers this file and the constants of others, among which is `vectors.CHECKSUM`.
"""

import os
import stat
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import caching, cgutils, codegen, compiler
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Casts to the type that Numba gives to an `int`. Numba's own `int()` would leave an unsigned number so."""
LOW_BITS, HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
"""One bit of each of eight bytes, for testing them all at once."""
_OWN_CHECKSUM = zlib.crc32(Path(__file__).read_bytes())


class _PrivateFolder(caching.InTreeCacheLocator):
    """Keeps machine code among the temporary files, if neither the package nor the user's home can be written."""

    def get_cache_path(self) -> str:
        return str(self._root() / self.get_suitable_cache_subpath(self._py_file))

    def ensure_cache_path(self) -> None:
        """What is in the folder gets run, so no other user may have made it or be able to write to it."""
        self._root().mkdir(mode=0o700, exist_ok=True)
        found = self._root().lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise PermissionError(f"{self._root()} is not private.")
        super().ensure_cache_path()

    def _root(self) -> Path:
        return Path(tempfile.gettempdir(), f"phrasemill-kernels-{os.getuid()}")


class _LoadedLibrary(codegen.JITCodeLibrary):
    """Cached machine code, handed straight to the linker. Numba's own way also builds and parses two LLVM modules."""

    def __init__(self, generator: Any, name: str, machine_code: bytes, bitcode: bytes) -> None:
        codegen.CodeLibrary.__init__(self, generator, name)
        generator._engine._ee.add_object_file(binding.ObjectFileRef.from_data(machine_code))
        self._bitcode, self._finalized = bitcode, True

    def get_pointer_to_function(self, name: str) -> int:
        return int(self._codegen._engine.get_function_address(name))

    def _get_module_for_linking(self) -> Any:
        """Only a compiled caller needs it."""
        return binding.parse_bitcode(self._bitcode)


class _CacheFormat(caching.CompileResultCacheImpl):
    """Numba's own format, without the parts that are slow to load and that a call from Python does not need."""

    _locator_classes = caching.CacheImpl._locator_classes + ([_PrivateFolder] if hasattr(os, "getuid") else [])

    def reduce(self, result: Any) -> Any:
        (name, _, code), description, environment, signature, *_, others = super().reduce(result)
        # An environment holds a function's Python constants. Even an empty one imports that function's module.
        return (name, *code), description, environment, signature, [each for each in others if each.consts]

    def rebuild(self, target_context: Any, stored: Any) -> Any:
        code, description, environment, signature, others = stored
        library = _LoadedLibrary(target_context.codegen(), *code)
        entry_point = target_context.get_executable(library, description, environment)
        for each in others:
            library.codegen.set_env(each.env_name, each)
        return compiler.compile_result(
            target_context=target_context,
            typing_context=target_context.typing_context,
            library=library,
            environment=environment,
            entry_point=entry_point,
            fndesc=description,
            signature=signature,
            objectmode=False,
            lifted=(),
        )


class _QuickCache(caching.FunctionCache):
    """Loads machine code without first importing all of Numba's compiler and SciPy, which takes 0.3 s."""

    _impl_class = _CacheFormat

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)

    def _index_key(self, signature: Any, generator: Any) -> Any:
        return super()._index_key(signature, _remembering(generator))


@cache
def _remembering(generator: Any) -> Any:
    """Numba would ask LLVM to describe the processor again for each kernel."""
    return SimpleNamespace(magic_tuple=cache(generator.magic_tuple))


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk if some folder can be written."""
    function.__qualname__ += f"_{_outside_hash(function):x}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # Numba found no folder.
        compiled._cache = _QuickCache(function)  # What `cache=True` does, with our class.
    compiled._compilation_chain_init_hook = lambda: None  # It searches every installed package for Numba extensions.
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It needs no entry from Python, which halves its compile time."""
    options: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def _outside_hash(function: Callable[..., Any]) -> int:
    """Hash this file and the numbers that a kernel can see. They are compiled in, so they name its cache file."""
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


@helper
def next_byte(data: NDArray[np.uint8], at: int, end: int, byte: int) -> int:
    """Return the next place of a byte, or `end`."""
    passed = 8
    while passed == 8 and at < end:
        differences = eight_bytes(data, at) ^ LOW_BITS * np.uint64(byte)
        passed = first_marked((differences - LOW_BITS) & ~differences)
        at += passed
    return min(at, end)


def _prefetch(typing_context: Any, array: Any, offset: Any) -> Any:
    """`prefetch(array, offset)` has the processor fetch that byte of an array, and goes on. Any offset is safe."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address, flag = builder.gep(builder.bitcast(start, cgutils.voidptr_t), arguments[1:]), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        for_reading, to_second_level, as_data = flag(0), flag(2), flag(1)  # It can wait for more lines than the first.
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(instruction, [address, for_reading, to_second_level, as_data])

    return numba.void(array, numba.int64), emit


prefetch = cast(Callable[[NDArray[Any], int], None], intrinsic(_prefetch))
