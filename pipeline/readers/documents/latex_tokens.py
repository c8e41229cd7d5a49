"""LaTeX as a stack of tokens, from which commands take their arguments and onto which macros expand."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.readers.context import Damage
from pipeline.readers.documents.latex_commands import MARK, VERBATIM

GROWTH, FREE_CHARACTERS = 100, 1 << 20
"""Macros may expand to so many times the file's size, and so much more."""

_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]*+\}){0,2000}+\}"
_TOKEN = re.compile(
    rf"""
    (?P<plain>[^\\{{}}$%&~\#\[\]\s][^\\{{}}$%&~\#\[\]\n]*)
    | (?P<comment>%.*(?:\n[ \t]*+(?!\n))?)
    | (?P<paragraph>[^\S\n]*+\n[^\S\n]*+\n\s*)
    | (?P<code>\\begin\ ?\{{(?P<name>(?:{"|".join(VERBATIM.split())})\*?)\}}(?s:.*?)(?:\\end\ ?\{{(?P=name)\}}|\Z))
    | (?P<link>\\href\s*{_BRACED})
    | (?P<literal>\\[~^]\{{\}} | \\=(?=\s)
        | \\(?:url|nolinkurl|path|doi|verb\*?+|Verb|lstinline|mintinline(?:\[.{{0,200}}?\])?\{{\w+\}})
          (?:\[[^\]\n]{{0,200}}\])?
          (?:{_BRACED} | (?P<delimiter>[^\sa-zA-Z{{}}\\]).{{0,500}}?(?P=delimiter)))
    | (?P<command>\\[a-zA-Z@]++(?:(?<=\\if)\ ?0|(?<=\\i)\ +)?|\\\\) \*? (?:<[-+.,\d]+>|(?<=rule)\([lr]+\))?
    | (?P<space>\\\s)
    | \\. | \$\$? | \#+\d | \s+ | .
    """,
    re.VERBOSE,
)
"""A percent sign starts no comment in code or in an address. Stars and Beamer's overlays change no text."""
_STAND_INS = {"paragraph": "\\par", "code": "\\@code", "link": "\\text", "literal": MARK, "space": "\\ "}
_CLOSERS = {"{": "}", "[": "]"}


class Macro(NamedTuple):
    arguments: str
    """An `o` for each optional argument, and an `m` for each mandatory one."""
    body: list[str]
    default: Sequence[str] = ()
    """Stands for a first argument that is left out."""


def tokenize(source: str) -> list[str]:
    return [
        found["command"].replace(" ", "") if kind == "command" else _STAND_INS.get(kind or "", found[0])
        for found in _TOKEN.finditer(source)
        if (kind := found.lastgroup) != "comment"
    ]


class Tokens:
    def __init__(self, source: str) -> None:
        self._stack = stack = tokenize(source)[::-1]
        self._allowed = GROWTH * len(source) + FREE_CHARACTERS
        names = (at for at, token in enumerate(stack) if token == "document")
        self.has_preamble = any("\\begin" in stack[at + 2 : at + 4] for at in names)

    def next(self) -> str:
        """The empty string is the end."""
        return self._stack.pop() if self._stack else ""

    def peek(self) -> str:
        return self._stack[-1] if self._stack else ""

    def clear(self) -> None:
        self._stack.clear()

    def push(self, tokens: Sequence[str]) -> None:
        self._allowed -= 1 + sum(map(len, tokens))
        if self._allowed < 0:
            raise Damage("has macros or open braces that never come to an end", "Compile it, and give the PDF")
        self._stack += reversed(tokens)

    def at_line_end(self) -> bool:
        return self.peek() in ("", "\\par") or "\n" in self.peek()

    def drop(self, pattern: re.Pattern[str]) -> bool:
        """Remove what a pattern matches at the start of the next text, and say whether it did."""
        at = len(self._stack) - 1 - self.peek().isspace()
        if found := at >= 0 and pattern.match(self._stack[at]):
            self._stack[at:] = filter(None, [self._stack[at][found.end() :]])
        return bool(found)

    def argument(self) -> list[str]:
        """A group without its braces, a command, or one letter."""
        while self.peek().isspace():
            self.next()
        if self.peek() == "{":
            return self._group() or []
        if self.peek() in ("", "}", "\\par"):
            return []
        token = self.next()
        if token[0] in "\\#" or len(token) == 1:
            return [token]
        self.push([token[1:]])
        return [token[0]]

    def name(self) -> str:
        return "".join(self.argument()).strip()

    def _optional(self) -> list[str] | None:
        if self.peek().isspace() and self._stack[-2:-1] == ["["]:
            self.next()
        return self._group() if self.peek() == "[" else None

    def arguments(self, kinds: str, default: Sequence[str] = ()) -> list[Sequence[str]]:
        found = [self.argument() if kind == "m" else self._optional() if kind == "o" else [] for kind in kinds]
        return [default if argument is None else argument for argument in found]

    def attached(self) -> Iterator[tuple[str, list[str]]]:
        """The groups that follow with no space between them, each with its opening bracket."""
        while (bracket := self.peek()) in _CLOSERS and (group := self._group()) is not None:
            yield bracket, group

    def _group(self) -> list[str] | None:
        """Return None for a group that is never closed, and take only its bracket."""
        closer, depth = _CLOSERS[self.next()], 0
        group: list[str] = []
        while token := self.next():
            if token == closer and not depth:
                return group
            group.append(token)
            depth += (token == "{") - (token == "}")
            if closer == "]" and (depth < 0 or token == "\\par"):
                break
        self.push(group)
        return None

    def expand(self, macro: Macro) -> None:
        given = {f"#{number}": one for number, one in enumerate(self.arguments(macro.arguments, macro.default), 1)}
        for token in reversed(macro.body):
            self.push(given.get(token, [token[1:] if token.startswith("##") else token]))

    def definition(self, command: str) -> Macro:
        """Read what follows the name in `\\def`, `\\newcommand`, `\\NewDocumentCommand` or the like."""
        if command.endswith("def"):
            count = 0
            while self.peek() not in ("{", "", "\\par"):
                count += self.next().startswith("#")
            return Macro("m" * count, self.argument())
        if "Document" in command:
            kinds = re.sub(r"\{.*?\}|[^a-zA-Z]", "", self.name()).lower()
            return Macro(kinds, self.argument())
        digit, default = "".join(self._optional() or ()).strip(), self._optional()
        count = int(digit) if re.fullmatch("[1-9]", digit) else 0
        return Macro(("o" * (default is not None)).ljust(count, "m"), self.argument(), default or ())

    def opens_conditional(self, command: str) -> bool:
        """Those that take their branches in braces, as `\\ifthenelse` does, have no `\\fi`."""
        return command.startswith("\\if") and command != "\\iff" and (self.peek() != "{" or command == "\\iffalse")

    def skip_branch(self) -> None:
        """Go past the matching `\\else` or `\\fi`. If there is none, nothing is skipped."""
        skipped, depth = [""], 0
        while token := self.next():
            if token in ("\\else", "\\fi") and not depth:
                return
            depth += (skipped[-1] != "\\newif" and self.opens_conditional(token)) - (token == "\\fi")
            skipped.append(token)
        self.push(skipped[1:])
