"""From reStructuredText to its prose. Docutils would refuse the directives that Sphinx and its extensions add."""

import re
from collections.abc import Iterator

from pipeline.readers import plain_text
from pipeline.readers.content import Content
from pipeline.readers.reading import Document, Reading

_NO_PROSE = "code|code-block|sourcecode|doctest|testcode|math|raw|toctree|literalinclude|parsed-literal|image"
_CODE_BLOCK = re.compile(
    rf"^( *+)(?:\.\. (?:{_NO_PROSE})::.*|>>> .*(?:\n\1\S.*)*|(?!\.\. )(.*:): *+)$(?:\n(?:\1 .*| *+)$)*", re.MULTILINE
)
"""A directive, a session or a line that ends in `::`, and all that is indented below it."""
_MARKS = re.compile(
    r"^ *+\.\. (?:[\w:-]+::|_.*)|(?<!\S):[\w:-]{1,40}:(?=`)| <[^<>`]{1,500}>(?=`)|(?<=`)_+|`+", re.MULTILINE
)
"""The names of other directives and of roles, the targets of links, and back quotes."""


def read(content: Content, reading: Reading) -> Iterator[Document]:
    return (_rendered(page, reading) for page in plain_text.read(content, reading))


def _rendered(page: Document, reading: Reading) -> Document:
    """Return a page without its marks, link targets and blocks of code."""
    text, blocks = _CODE_BLOCK.subn(r"\2\n", page.content.decode())
    reading.tally.drop("blocks", "code in a document", blocks)
    return Document(page.url, _MARKS.sub("", text).encode())
