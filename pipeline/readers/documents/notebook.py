"""The text cells of a Jupyter notebook, as one page."""

import json
import re
from collections.abc import Iterator

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import CODE, Damage, Document, ReadContext
from pipeline.readers.documents import markdown

_FORMULA = re.compile(
    r"""
    (?P<kept>^[ ]*```(?s:.*?)(?:^[ ]*```|\Z) | `[^`\n]+` | \\\$)
    | \$\$[^$]+\$\$
    | \\begin\{(?P<name>\w+\*?)\}(?s:.{0,5000}?)\\end\{(?P=name)\}
    | \\{1,2}\((?s:.{1,300}?)\\\) | \\\\\[(?s:.{1,2000}?)\\\\\]
    | \$[^\s$](?:[^$\n]{0,300}[^\s$])?\$(?!\d)
    | \$(?=[^$\n]{0,300}[\\^_=] | [ ]\w[ ]\$)[^$\n]{1,300}\$(?!\d)
    """,
    re.VERBOSE | re.MULTILINE,
)
"""What MathJax typesets. With a space inside its dollar signs, a formula must look like one, since prices do not."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    try:
        notebook = json.loads(content.whole_text())
        sheets = notebook.get("worksheets", [notebook])  # Up to version 3, cells lay in worksheets.
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        texts = ["".join(cell["source"]) for cell in cells if cell["cell_type"] in ("markdown", "heading")]
    except (ValueError, RecursionError) as error:
        raise Damage(f"is not valid JSON ({error})") from None
    except (KeyError, TypeError, AttributeError):
        raise Damage("does not hold the cells of a notebook", "Save it again from Jupyter") from None
    context.tally.drop("blocks", CODE, len(cells) - len(texts))
    prose = (markdown.prose(_FORMULA.sub(_mark, utf8(text).decode()), context) for text in texts)
    yield Document(None, b"\n".join(filter(None, prose)))


def _mark(found: re.Match[str]) -> str:
    return found["kept"] or "…"
