"""From reStructuredText to its prose. Docutils would refuse the directives that Sphinx and its extensions add."""

import re
from collections.abc import Iterator

from pipeline.readers.content import Content
from pipeline.readers.context import CODE, Document, ReadContext
from pipeline.readers.documents import plain_text
from pipeline.readers.prose import FORMULA
from pipeline.readers.prose.wrapping import ITEM, joint, mend, with_tabs

_NO_PROSE = """
    code code-block sourcecode doctest testcode testsetup testcleanup testoutput ipython math raw parsed-literal
    productionlist graphviz plot toctree literalinclude include image index meta autosummary highlight
"""
_BELOW = r"$(?:\n(?:\1 .*| *+)$)*"
_CODE_BLOCK = re.compile(
    rf"^( *+)(?:\.\. (?:{'|'.join(_NO_PROSE.split())})::.*|>>> .*(?:\n\1\S.*)*|(?!\.\. )(.*:): *+){_BELOW}", re.M
)
"""A directive, a session or a line that ends in `::`, and all that is indented below it."""
_UNSEEN = re.compile(rf"^( *+)\.\.(?: (?![\w:-]+::|\[).*)?{_BELOW}", re.M)
"""Comments, the targets of links, and the definitions of substitutions."""
_WITH_PROSE = "note|warning|tip|hint|important|caution|danger|attention|error|seealso|admonition|topic|sidebar|rubric"
_DIRECTIVE = re.compile(
    rf"^( *+)\.\. (?:(?:{_WITH_PROSE})::|\[[^\]\n]+\]|[\w:-]+::.*)((?:\n +:[\w-]+:(?: .*)?$)*)", re.M
)
"""With its options. The argument of any other is a signature, a file or a version."""
_FIELD = re.compile(r"^( *+):[\w-][^:`\n]{0,80}:(?= |$)", re.M)
_RULE = re.compile(r"^[ \t]*+([-=~^\"'`#*+_.:])[-=~^\"'`#*+_.: \t]{2,}$", re.M)
_INTERPRETED = re.compile(r"(?::([\w:+-]{1,40}):)?(`{1,2})([^`]{1,1000})\2_{0,2}")
_TARGET = re.compile(r"(?<=\S)\s{0,40}<[^<>]+>$|^[~!](?:\w+\.)*")
_MARKS = re.compile(
    r" ?\[(?:#[\w-]*|\*|[\w.-]+)\]_|(?<=[^\W_])_(?![\w*])|(?<![\w*])\*{1,2}(?=\w)|(?<=\S)\*{1,2}(?!\w)|\\ "
)
"""Footnote marks, the ends of references, emphasis and escaped spaces."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    for text in plain_text.parts(content, context):
        text, blocks = _CODE_BLOCK.subn(lambda block: f"{block[1]}{block[2] or ''}\n", text.expandtabs())
        context.tally.drop("blocks", CODE, blocks)
        text = _DIRECTIVE.sub(r"\n\1  ", _UNSEEN.sub("", text))
        text = _paragraphs(with_tabs(_RULE.sub("", _FIELD.sub(r"\n\1-", text))))
        yield Document(None, mend(_MARKS.sub("", _INTERPRETED.sub(_shown, text))).encode())


def _shown(found: re.Match[str]) -> str:
    role, quotes, text = found.groups()
    if role in ("math", "sup", "superscript"):
        return FORMULA if role == "math" else ""
    return text if quotes == "``" else _TARGET.sub("", text)


def _paragraphs(text: str) -> str:
    """Join the lines of each paragraph. A change of indentation ends one, as below the term of a definition."""
    parts: list[str] = []
    indent = None
    for line in text.split("\n"):
        words, item = line.strip(), ITEM.match(line) or re.match(r" *#\. ", line)
        own_indent = len(line) - len(line.lstrip())
        if words:
            parts += (joint(parts[-1], words) if own_indent == indent and not item else "\n", words)
        indent = None if not words or "\t" in words else item.end() if item else own_indent
    return "".join(parts[1:])
