"""The decorators for compiled loops.

Kernels allocate nothing: their callers hand them arrays to fill. That lets Numba leave out reference counting, which
would cost more than the work in loops this small.

Numba notices a change only in a kernel's own file, so a kernel calls no kernel or helper of another.
"""

import zlib
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Casts to the type that Numba gives to an `int`. Numba's own `int()` would leave an unsigned number so."""


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all of Numba's compiler and SciPy, which takes 0.3 s."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk."""
    function.__qualname__ += f"_{_imported_constants(function):x}"
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    compiled._cache = _QuickCache(function)  # What `cache=True` does, with our class.
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It needs no entry from Python, which halves its compile time."""
    options: dict[str, Any] = OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(**options)(function))


def _imported_constants(function: Callable[..., Any]) -> int:
    """Hash the numbers in the `nlp` modules that a kernel can see. They are baked in, so they name its cache file."""
    modules = [value for value in function.__globals__.values() if isinstance(value, ModuleType)]
    names = [item for module in modules if module.__name__.startswith("nlp.") for item in vars(module).items()]
    return zlib.crc32(repr([(name, value) for name, value in names if isinstance(value, int)]).encode())
