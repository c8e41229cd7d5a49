"""Have Numba compile a kernel once, keep its machine code on disk, and link that into later processes.

Numba's own cache would do the same, but importing Numba and loading through it takes a quarter of a small run's time.
Here a process that finds its kernels on disk needs only LLVM's linker.
"""

import builtins
import ctypes
import hashlib
import os
import stat
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import machinery, metadata, util
from pathlib import Path
from typing import Any

from llvmlite import binding

Entry = Callable[[None, tuple[Any, ...], None], Any]
"""A kernel as CPython would call it: with no `self`, its arguments, and no keywords."""
ENTRY_TYPE = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
FOLDER_SETTING = "NUMBA_CACHE_DIR"


def compile_for(dispatcher: Any, arguments: tuple[Any, ...]) -> bytes:
    """Return the names of a kernel's entry and of its environment, and its object code, with a line feed between."""
    from numba import typeof

    dispatcher.compile(signature := tuple(map(typeof, arguments)))
    result = dispatcher.overloads[signature]
    if result.environment.consts or result.library.has_dynamic_globals:
        raise TypeError(f"{dispatcher.__name__} refers to Python objects, so it cannot be stored.")
    names = result.fndesc.llvm_cpython_wrapper_name, result.fndesc.env_name
    _, _, (object_code, _) = result.library.serialize_using_object_code()
    return b"\n".join([*map(str.encode, names), object_code])


def link(code: bytes) -> Entry:
    entry, environment, object_code = code.split(b"\n", 2)
    _linker().add_object_file(binding.ObjectFileRef.from_data(object_code))
    address = _linker().get_function_address(entry.decode())
    # The environment holds a function's Python constants. A kernel has none, and checks only that it is not null.
    ctypes.c_void_p.from_address(_linker().get_global_value_address(environment.decode())).value = id(None)
    return ENTRY_TYPE(address)


@cache
def _linker() -> Any:
    """Return a linker that knows the names that Numba's code refers to, as `numba.core.base` defines them."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    for name, address in _numba_helpers().items():
        binding.add_symbol(f"numba_{name}", address)
    for name, value in vars(builtins).items():
        if isinstance(value, type) and issubclass(value, BaseException):
            binding.add_symbol(f"PyExc_{name}", id(value))
    binding.add_symbol("_Py_NoneStruct", id(None))
    target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), target)


def _numba_helpers() -> dict[str, int]:
    """Return the addresses of Numba's C functions. Their library is loaded alone, without the package around it."""
    name, package = "numba._helperlib", util.find_spec("numba")
    if name in sys.modules:
        return sys.modules[name].c_helpers
    assert package
    spec = machinery.PathFinder.find_spec(name, package.submodule_search_locations)
    assert spec
    library = util.module_from_spec(spec)
    sys.modules.pop(name, None)  # Or a later `import numba` would pass over it.
    return library.c_helpers


def file_name(kernel: str, *depends_on: object) -> str:
    """Name the file of a kernel's code after all that decides it, the machine and Numba's settings included."""
    return f"{kernel}.{hashlib.sha256(repr((_machine(), depends_on)).encode()).hexdigest()[:24]}.kernel"


@cache
def _machine() -> str:
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_") and item[0] != FOLDER_SETTING)
    processor = binding.get_process_triple(), binding.get_host_cpu_name(), _processor_features()
    return repr((sys.implementation.cache_tag, *map(metadata.version, ("numba", "numpy")), processor, settings))


def _processor_features() -> str:
    with suppress(RuntimeError):  # Some systems do not say.
        return str(binding.get_host_cpu_features().flatten())
    return ""


def load(source: Path, name: str) -> bytes | None:
    """Return stored code, if it is there and whole."""
    for folder in _folders(source, may_make=False):
        with suppress(OSError, zlib.error):
            return zlib.decompress((folder / name).read_bytes())
    return None


def save(source: Path, name: str, code: bytes) -> None:
    """Store code in the first folder that can be written, if any can."""
    for folder in _folders(source, may_make=True):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (draft := folder / f"{name}.{os.urandom(8).hex()}").write_bytes(zlib.compress(code))
            draft.replace(folder / name)
            return


def _folders(source: Path, may_make: bool) -> Iterator[Path]:
    chosen = os.environ.get(FOLDER_SETTING)
    yield Path(chosen) if chosen else source.parent / "__pycache__"
    if (home := Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))).is_absolute():
        yield home / "phrasemill-kernels"
    with suppress(OSError, AttributeError):  # Windows has no `getuid`, and there a user always has a home.
        private = Path(tempfile.gettempdir(), f"phrasemill-kernels-{os.getuid()}")
        if may_make:
            private.mkdir(mode=0o700, exist_ok=True)
        found = private.lstat()
        # What is in the folder gets run, so no other user may have made it or be able to write to it.
        if stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077:
            yield private
