"""The prose of a LaTeX file, as one page. No macro is expanded, and `\\input` is not followed."""

import io
import logging
import re
from collections.abc import Iterator
from typing import IO

from pylatexenc import latexwalker
from pylatexenc.latex2text import EnvironmentTextSpec, LatexNodes2Text, MacroTextSpec, SpecialsTextSpec
from pylatexenc.latex2text import get_default_latex_context_db as default_texts
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import CODE, Damage, Document, ReadContext
from pipeline.readers.documents import confined
from pipeline.readers.prose import superscripts

_CODE = "verbatim|Verbatim|lstlisting|minted|alltt|algorithmic|tikzpicture|comment|thebibliography|filecontents"
_NO_PROSE = re.compile(rf"\\begin\{{({_CODE})\*?\}}.*?\\end\{{\1\*?\}}", re.DOTALL)
_BODY = re.compile(r"^[^%\n]*?\\begin\{document\}(.*?)(?:^[^%\n]*?\\end\{document\}|\Z)", re.DOTALL | re.MULTILINE)
_BREAK = "\u2028"
"""Stands for a line break that is meant, while those of the source are still in the text."""
_CELL = "\u2029"


def _each(names: str, arguments: str, text: str) -> dict[str, tuple[str, str]]:
    return dict.fromkeys(names.split(), (arguments, text))


_MACROS = (
    _each("part chapter section subsection subsubsection paragraph subparagraph", "*[{", f"{_BREAK}%(3)s{_BREAK}")
    | _each("caption title frametitle", "*[{", f"{_BREAK}%(3)s{_BREAK}")
    | _each("footnote footnotetext", "[{", f"{_CELL}%(2)s{_CELL}")
    | _each("cite citep citealp parencite autocite footcite nocite", "*[[{", "")
    | _each("citet textcite ref eqref pageref autoref cref Cref url", "*[[{", "…")
    | _each("label index includegraphics input include bibliography bibliographystyle usepackage color", "*[{", "")
    | _each("vspace hspace pagestyle thispagestyle cline author date thanks", "*[{", "")
    | _each("setlength setcounter addtocounter", "{{", "")
    | _each("href textcolor", "[{{", "%(3)s")
    | _each("multicolumn multirow", "{{{", "%(3)s")
    | _each("texttt textsf textup textnormal mbox", "{", "%(1)s")
    | _each("textsuperscript", "{", f"{superscripts.OPEN}%(1)s{superscripts.CLOSE}")
    | _each("item", "[", f"{_BREAK}%(1)s{_CELL}")
    | _each("\\", "*[", _BREAK)
    | _each("par newline maketitle today", "", _BREAK)
)
"""For each, its arguments and its text. Any other macro that pylatexenc does not know gives its arguments' text."""
_ENVIRONMENTS = {"tabular": "[{", "longtable": "[{", "tabularx": "{{", "tabular*": "{{", "minipage": "[{"}
_ENVIRONMENTS |= dict.fromkeys(["itemize", "enumerate", "description", "frame"], "[")

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # It warns of every macro that it cannot fill in.


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    text, blocks = confined.run(_prose, io.BytesIO(utf8(content.whole_text())))
    context.tally.drop("blocks", CODE, blocks)
    yield Document(None, utf8(text))


class _Converter(LatexNodes2Text):
    def math_node_to_text(self, node: object) -> str:
        """A formula leaves a mark, so that the words on its two sides make no phrase."""
        return "…"


def _prose(stream: IO[bytes]) -> tuple[str, int]:
    source, blocks = _NO_PROSE.subn("\n\n", stream.read().decode())
    body = _BODY.search(source)
    syntax, texts = latexwalker.get_default_latex_context_db(), default_texts()
    syntax.add_context_category(
        "prose",
        [MacroSpec(name, arguments) for name, (arguments, _) in _MACROS.items()],
        [EnvironmentSpec(name, arguments) for name, arguments in _ENVIRONMENTS.items()],
        prepend=True,
    )
    texts.add_context_category(
        "prose",
        [MacroTextSpec(name, text, discard=True) for name, (_, text) in _MACROS.items()],
        [EnvironmentTextSpec(name, f"{_BREAK}%(body)s{_BREAK}") for name in _ENVIRONMENTS],
        [SpecialsTextSpec("&", _CELL), SpecialsTextSpec("~", " ")],
        prepend=True,
    )
    try:
        text = _Converter(texts).latex_to_text(body[1] if body else source, latex_context=syntax)
    except RecursionError:
        raise Damage("has groups nested too deeply", "Close its braces") from None
    except (latexwalker.LatexWalkerError, LookupError, AttributeError, TypeError) as error:  # A macro lacks its parts.
        raise Damage(f"is LaTeX that cannot be followed ({error})", "Compile it, and give the PDF") from None
    paragraphs = re.split(rf"\n\s*\n|{_BREAK}", superscripts.resolved(text))
    lines = ("\t".join(filter(None, (" ".join(cell.split()) for cell in line.split(_CELL)))) for line in paragraphs)
    return "\n".join(filter(None, lines)), blocks
