"""Hash all that a module's results can depend on: its code, what it imports, its models, and libraries' versions.

Comments and docstrings are left out. Nothing is imported or parsed, since either would double the time of an idle run:
patterns find the imports and the comments, and a test checks them against Python's parser.
"""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from nlp import weights

ROOT = Path(__file__).parents[1]
OURS = ("nlp", "pipeline")
PLUMBING = re.compile(r"pipeline$|pipeline\.(errors|options|status|tally|code_hash|plan|sources|cli|store)\b")
"""Modules that move data and report on it. They decide no content, so an edit to them keeps the cache."""
FORMATS = "pipeline.readers.formats"
"""It names the reader of every format, but a segment's key takes in only those that the segment needs."""
NEUTRAL = {"numpy", "numba", "llvmlite", "pyarrow", "duckdb", "isal", "zlib_ng", "urllib3"}
"""Libraries that give the same values in any version. Hosts that differ in them can share a cache."""
LIBRARY_DATA = {"publicsuffixlist": "public_suffix_list.dat"}
"""Files that a library can update in place, under the same version."""
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))")
_NAMED = re.compile(r'"((?:pipeline|nlp)\.[\w.]+)(?::\w+)?"')
"""A module that is imported by its name, when it is first needed."""
_MODEL = re.compile(r'weights\.load\("([\w-]+)"')

_CODE = re.compile(
    r"""((?:[^"'\#\n(\[{,=\\]++                            # Plain code,
          | [(\[{,=\\] (?:\n[ ]*+(?=r?\"\"\"))?+           # a sign after which a string is no docstring,
          | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+\"\"\" | \'\'\'.*?\'\'\'
          | "(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+'    # a string,
          | \n(?![ ]*+(?:[\#\n]|r?\"\"\"|\Z))              # or the start of a line of code.
        )++)
        | \n[ ]*+(?:r?\"\"\".*?\"\"\")? | \#[^\n]*+        # A docstring, an empty line or a comment.
    """,
    re.VERBOSE | re.DOTALL,
)


@cache
def of(module: str) -> str:
    return hashlib.sha256(repr(sorted(parts_of(module).items())).encode()).hexdigest()


def parts_of(module: str) -> dict[str, str]:
    """Return the hash of each of our modules, and the version of each library, that a module's results depend on."""
    waiting, parts = [module], {}
    while waiting:
        if (name := waiting.pop()) not in parts:
            parts[name], imported = _ours(name) if name.partition(".")[0] in OURS else (_library(name), [])
            waiting += imported
    return {name: part for name, part in parts.items() if part}


@cache
def _ours(module: str) -> tuple[str, list[str]]:
    """Return the hash of one module with its models and assets, and the modules and libraries that it imports."""
    if PLUMBING.match(module) or (path := _file_of(module)) is None:
        return "", []
    source = without_comments(path.read_text("utf-8"))
    hashed = hashlib.sha256(source.encode())
    for model in _MODEL.findall(source):
        hashed.update(weights.checksum(model).encode())
    if "__package__" in source or "__file__" in source:  # It reads files that lie beside it.
        for asset in sorted(path.parent.rglob("*.*")):
            if asset.suffix in (".txt", ".html", ".css", ".js", ".json", ".toml", ".xml", ".sql"):
                hashed.update(asset.read_bytes())
    return hashed.hexdigest(), [*_imports(source), *(_NAMED.findall(source) if module != FORMATS else ())]


def without_comments(source: str) -> str:
    """Return a module's source with no comments, docstrings or empty lines."""
    return "".join(code.rstrip(" ") for code in _CODE.findall(f"\n{source}"))


def _imports(source: str) -> Iterator[str]:
    for origin, names, whole in _IMPORT.findall(source):
        if (library := (origin or whole).partition(".")[0]) not in OURS:
            yield library
        elif whole:
            yield whole
        else:
            for name in re.findall(r"(\w+)(?: as \w+)?", names.partition("#")[0]):
                yield f"{origin}.{name}" if name.islower() and _file_of(f"{origin}.{name}") else origin


@cache
def _file_of(module: str) -> Path | None:
    place = os.path.join(ROOT, *module.split("."))
    return next((Path(path) for path in (f"{place}.py", f"{place}/__init__.py") if os.path.isfile(path)), None)


@cache
def _library(name: str) -> str:
    """Return the version of a declared dependency, given the name that it is imported by."""
    if name == "unicodedata":
        return unicodedata.unidata_version
    if name in NEUTRAL:
        return ""
    found = [metadata.version(each) for each in _dependencies() if f"_{name.lower()}_" in f"_{each}_"]
    if name in LIBRARY_DATA and (spec := find_spec(name)) and spec.origin:
        found.append(hashlib.sha256(Path(spec.origin).with_name(LIBRARY_DATA[name]).read_bytes()).hexdigest())
    return " ".join(found)


@cache
def _dependencies() -> list[str]:
    declared = (line for line in metadata.requires("phrasemill") or () if ";" not in line)
    return [re.sub(r"[-.]", "_", re.split(r"[^\w.-]", line)[0]).lower() for line in declared]


def digest(*parts: object) -> str:
    """Hash plain values into a name for a file."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]
