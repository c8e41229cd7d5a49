"""The text cells of a Jupyter notebook, as one page."""

import json
import re
from collections.abc import Iterator

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import CODE, Damage, Document, ReadContext
from pipeline.readers.documents import markdown

_FORMULA = re.compile(r"\$[^\s$](?:[^$\n]{0,300}[^\s$])?\$(?!\d)")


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
    prose = (markdown.prose(_FORMULA.sub("…", utf8(text).decode()), context) for text in texts)
    yield Document(None, b"\n".join(filter(None, prose)))
