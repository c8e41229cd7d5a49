"""From Markdown to the lines that a reader of it would see, less its code."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cmarkgfm import Options, github_flavored_markdown_to_html

from nlp.boilerplate import main_text
from pipeline.readers.content import Content
from pipeline.readers.context import CODE, Document, ReadContext
from pipeline.readers.documents import plain_text
from pipeline.readers.prose import html, transcripts
from pipeline.readers.prose.wrapping import WIDTHS, goes_on, joint, mend, unwrap

_FRONT_MATTER = re.compile(main_text.FRONT_MATTER, main_text.FLAGS)
_CODE_BLOCK = re.compile(r'<pre(?: lang="[^"]*")?><code[^>]*>[^<]*</code></pre>')
_FOR_OTHER_PROGRAMS = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\{\{[<%][^{}]{1,500}[>%]\}\}|\{%[^{}]{1,500}%\}|\{#[\w-]+\}|^import .{1,200} from .*", re.M
)
"""Displayed formulas, the tags of Hugo and Jekyll, the ids of headings, and MDX's imports."""
_FOOTNOTE_LINK = re.compile(r"<a [^<>]*data-footnote-backref[^<>]*>[^<]*")
OPTIONS = Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
"""People put lists and verse on lines of their own, so a break may be meant. "Unsafe" keeps the text inside tags."""
_BREAK = "<br />\n"


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    for text in plain_text.parts(content, context):
        lines = prose(_FRONT_MATTER.sub("", text), context).decode()
        yield Document(None, transcripts.spoken(lines, context.tally).encode())


def prose(text: str, context: ReadContext) -> bytes:
    """Return Markdown without its marks, link targets and blocks of code."""
    markup = github_flavored_markdown_to_html(unwrap(_FOR_OTHER_PROGRAMS.sub("", text)), OPTIONS)
    markup, blocks = _CODE_BLOCK.subn("<br>", _FOOTNOTE_LINK.sub("", markup))
    context.tally.drop("blocks", CODE, blocks)
    lines = markup.split(_BREAK)
    for number, (line, after) in enumerate(pairwise(lines)):
        # Markdown is also wrapped at no margin: by hand, or after each clause.
        wrapped = len(line.rpartition("\n")[2]) >= WIDTHS.start and goes_on(line, after)
        lines[number] += joint(line, after).replace("\n", _BREAK) if wrapped else _BREAK
    return mend(html.shown_text("".join(lines).encode(), context).decode()).encode()
