"""The prose of a LaTeX file, as one page. Its own macros are expanded, and `\\input` is not followed."""

import io
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import IO

from pylatexenc.latex2text import get_default_latex_context_db

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import CODE, Damage, Document, ReadContext
from pipeline.readers.documents import confined
from pipeline.readers.documents.latex_commands import COMMANDS, FORMULAS, MARK, NO_PROSE, SETTINGS
from pipeline.readers.documents.latex_tokens import Macro, Tokens, tokenize
from pipeline.readers.prose import superscripts

DEEPEST = 255
"""TeX's own limit on groups."""

_BUILT_IN = {
    f"\\{name}": Macro(arguments, tokenize(text)) for names, arguments, text in COMMANDS for name in names.split()
}
_SETTINGS = {name: arguments for names, arguments in SETTINGS.items() for name in names.split()}
_SYMBOLS = get_default_latex_context_db()
_PRINTED = {"{": "", "}": "", "&": "\t", "~": " ", "\\newline": "\n", "\\ ": " "}
_FORMULA_ENDS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}

_DEFINES = re.compile(
    r"\\([gex]?def|let|(re)?new(command|environment|robustcmd)|providecommand|DeclareRobustCommand"
    r"|(New|Renew|Provide|Declare)Document(Command|Environment))"
)
_REFERS = re.compile(r".*(refs?|refrange)|.*[cC]ite.*")
_SETS_UP = re.compile(r"\\([sS]et|use|Declare).*|.*((?<!data)set|[sS]etup|keys|style|input.*)")
_SETTING = re.compile(
    r"""
    [-\w\s,/.]{0,60}=.*
    | (?=\S*+$) .* ([_|@] | \w:[\w/] | /\w*[./] | \.(pdf|png|jpe?g|eps|tex|csv)$) .*
    | [^a-zA-Z]*+ (pt|em|ex|cm|mm|in|\\\w+)?
    """,
    re.DOTALL | re.VERBOSE,
)
"""A key and its value, a label, a path or a length."""
_KEYWORDS = re.compile(r"[^A-Z\s]\S*(, \S+)*|.{0,2}")
_LENGTH = r"-?[\d.]+ ?(pt|em|ex|cm|mm|in|bp|fil+)\b"
_ASSIGNED = re.compile(rf"(= ?)?{_LENGTH}( (plus|minus) {_LENGTH})*|= ?-?[\d.]+|-?\d+ *$")
_SCRIPT = re.compile(r"[_^][-+a-zA-Z\d]+")


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    text, blocks = confined.run(_prose, io.BytesIO(utf8(content.whole_text())))
    context.tally.drop("blocks", CODE, blocks)
    yield Document(None, utf8(text))


def _prose(stream: IO[bytes]) -> tuple[str, int]:
    typesetter = _Typesetter(Tokens(stream.read().decode()))
    text = re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], typesetter.text())
    lines = superscripts.resolved(unicodedata.normalize("NFC", text)).split("\n")
    cells = ((" ".join(cell.split()) for cell in line.split("\t")) for line in lines)
    return "\n".join(filter(None, ("\t".join(filter(None, line)) for line in cells))), typesetter.blocks


def _formula(source: str) -> str:
    """Only a bare subscript or superscript is text, as in CO$_2$ and m$^2$."""
    if not _SCRIPT.fullmatch(source):
        return MARK
    return source[1:] if source[0] == "_" else superscripts.OPEN + source[1:] + superscripts.CLOSE


@cache
def _symbol(command: str) -> str:
    """What a command such as `\\ss` or `\\textdegree` prints, or nothing."""
    if command[1:] in "%$&#_{}":
        return command[1:]
    text = getattr(_SYMBOLS.get_macro_spec(command[1:]), "simplify_repl", "")
    return text.replace("ı", "i") if isinstance(text, str) and not re.search("%|<.", text) else ""  # No template.


class _Typesetter:
    """Runs the commands that define or print text, as TeX would."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.macros = tokens, dict(_BUILT_IN)
        self.in_preamble = tokens.has_preamble
        self.printed = ["\n"]
        self.notes: list[str] = []
        """Footnotes and captions wait for the end of the paragraph, so that they cut no sentence."""
        self.switches = {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": False, "\\if0": False}
        self.no_prose, self.blocks = set(NO_PROSE.split()), 0

    def text(self) -> str:
        depth = 0
        while token := self.tokens.next() or "\\par" * bool(self.notes):
            depth += (token == "{") - (token == "}")
            if depth > DEEPEST:
                raise Damage("has groups nested too deeply", "Close its braces")
            if token in _PRINTED:
                self._print(_PRINTED[token])
            elif token[0] in "\\$":
                self._run(token)
            else:
                self._print(" " if token.isspace() else token.replace("\t", " "))
        return "".join(self.printed)

    def _print(self, text: str) -> None:
        if text and not self.in_preamble and not (text == " " and self.printed[-1] == "\n"):
            self.printed.append(text)

    def _run(self, command: str) -> None:
        tokens = self.tokens
        if command in self.macros:
            tokens.expand(self.macros[command])
        elif command == "\\par":
            self._print("\n")
            if not self.in_preamble or not tokens.peek():
                tokens.push(self.notes)
                self.notes, self.in_preamble = [], False
        elif command == "\\footnote":
            self.notes += [*tokens.arguments("om")[1], "\\newline"]
        elif command == "\\begin":
            self._begin(tokens.name())
        elif command == "\\end":
            self._end(tokens.name())
        elif command == "\\@nameuse":
            tokens.expand(self.macros.get(tokens.name(), Macro("", [MARK])))
        elif command == "\\excludecomment":
            self.no_prose.add(tokens.name())
        elif _DEFINES.fullmatch(command):
            self._define(command)
        elif not self._branch(command) and not self.in_preamble:
            self._typeset(command)

    def _typeset(self, command: str) -> None:
        if command == "\\@code":
            self.blocks += 1
            self._print("\n")
        elif command in _FORMULA_ENDS:
            self._print(_formula(self._skip(_FORMULA_ENDS[command])))
        elif symbol := _symbol(command):
            self._print(symbol)
            if command[1:].isalpha() and self.tokens.peek().isspace():
                self.tokens.next()
        else:
            self._guess(command)

    def _guess(self, command: str) -> None:
        """Print those arguments of an unknown command that look like text."""
        opens_line = self.printed[-1] == "\n"
        groups = [group for bracket, group in self.tokens.attached() if bracket == "{" and group]
        stands_alone = opens_line and self.tokens.at_line_end()
        sets_up = bool(_SETS_UP.fullmatch(command))
        if not groups:
            self._print(" " if self.tokens.drop(_ASSIGNED) or opens_line or "@" in command else MARK)
        elif _REFERS.fullmatch(command):
            self._print(MARK * (not stands_alone))
        elif not (sets_up and stands_alone):
            texts = [token for group in groups if _is_text(group, stands_alone or sets_up) for token in ("&", *group)]
            texts = texts[1:] or [" " if opens_line or sets_up else MARK]
            after = self.tokens.peek()
            if stands_alone:
                texts.append("\\newline")
            elif after.startswith("\\") and after not in self.macros and not _symbol(after):
                texts.append(" ")
            self.tokens.push(texts)

    def _begin(self, environment: str) -> None:
        name = environment.rstrip("*")
        if name == "document":
            self.in_preamble = False
            self.tokens.push(["\\par"])
        elif self.in_preamble:
            return
        elif name in self.no_prose or name in FORMULAS.split():
            self._skip("\\end", environment)
            self.tokens.push(["\\@code" if name in self.no_prose else MARK])
        elif f"begin {environment}" in self.macros:
            self._print("\n")
            self.tokens.expand(self.macros[f"begin {environment}"])
        elif arguments := _SETTINGS.get(environment, _SETTINGS.get(name)):
            self._print("\n")
            self.tokens.arguments(arguments)
        else:
            titles = [group for _, group in self.tokens.attached() if _is_text(group, stands_alone=True)]
            self.tokens.push(["\\newline", *(token for title in titles for token in (*title, "\\newline"))])

    def _end(self, environment: str) -> None:
        if environment == "document":
            self.tokens.clear()
        self.tokens.push([*self.macros.get(f"end {environment}", Macro("", [])).body, "\\newline"])

    def _skip(self, end: str, environment: str = "") -> str:
        """Pass over a formula or an environment, and return its tokens less the braces."""
        skipped, depth, inner = [], 0, 0
        while token := self.tokens.next():
            depth += (token == "{") - (token == "}")
            if token in ("\\begin", "\\end"):
                name = self.tokens.name()
                inner += (name == environment) * (1 if token == "\\begin" else -1)
                if inner < 0:
                    break
                if token == "\\end" and f"end {name}" in self.macros:
                    self.tokens.push(self.macros[f"end {name}"].body)
            elif not environment and token in (end, "\\par", "$$") and (depth <= 0 or token == "\\par"):
                # In "$a$$b$" the next formula starts at once. No formula goes on past its paragraph.
                self.tokens.push([] if token == end else ["$" if token == "$$" else token])
                break
            elif token in self.macros and end in self.macros[token].body:
                self.tokens.expand(self.macros[token])
            elif token not in "{}":
                skipped.append(token)
        return "".join(skipped)

    def _define(self, command: str) -> None:
        name = self.tokens.name()
        if command == "\\let":
            self.tokens.drop(re.compile("= *"))
            meaning = self.tokens.name()
            macro = self.macros.get(meaning, Macro("", [meaning]))
            if meaning in self.switches:
                self.switches[name] = self.switches[meaning]
                return
        else:
            macro = self.tokens.definition(command)
        if command.lower().endswith("environment"):
            self.macros[f"begin {name}"], self.macros[f"end {name}"] = macro, Macro("", self.tokens.argument())
            if {"\\comment", "\\verbatim"} & set(macro.body):
                self.no_prose.add(name)
        # What restyles a standard command is made of LaTeX's internals, which are not known here.
        elif "@" not in name and (command == "\\newcommand" or not self._is_standard(name)):
            self.macros[name] = macro._replace(body=[token for token in macro.body if token != name])

    def _is_standard(self, name: str) -> bool:
        is_built_in = name in _BUILT_IN and self.macros[name] is _BUILT_IN[name]
        return is_built_in or name in ("\\par", "\\footnote", "\\begin", "\\end", *_FORMULA_ENDS)

    def _branch(self, command: str) -> bool:
        """Run a command if it is part of a conditional. A condition that is not known counts as true."""
        switch = re.fullmatch(r"\\(\w+)(true|false)", command)
        if command == "\\newif":
            self.switches[self.tokens.name()] = False
        elif switch and f"\\if{switch[1]}" in self.switches:
            self.switches[f"\\if{switch[1]}"] = switch[2] == "true"
        elif command == "\\else":
            self.tokens.skip_branch()
        elif command in self.switches or self.tokens.opens_conditional(command):
            operands = [self.tokens.name() for _ in range({"\\ifx": 2, "\\ifdefined": 1}.get(command, 0))]
            if not (operands[0] in self.macros if command == "\\ifdefined" else self.switches.get(command, True)):
                self.tokens.skip_branch()
        else:
            return command == "\\fi"
        return True


def _is_text(group: list[str], stands_alone: bool) -> bool:
    """In a sentence one word may be a term. On a line of its own, it is a keyword unless it has a capital."""
    text = "".join(group).strip()
    if "{" in group and "=" not in text:
        return True
    return not _SETTING.fullmatch(text) and not (stands_alone and _KEYWORDS.fullmatch(text))
