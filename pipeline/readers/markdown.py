"""From Markdown to the lines that a reader of it would see, less its code."""

import re
from collections.abc import Iterator

from cmarkgfm import Options, github_flavored_markdown_to_html

from pipeline.readers import html, plain_text
from pipeline.readers.content import Content
from pipeline.readers.reading import Document, Reading

_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---$", re.DOTALL | re.MULTILINE)
_CODE_BLOCK = re.compile(r'<pre(?: lang="[^"]*")?><code[^>]*>[^<]*</code></pre>')
OPTIONS = Options.CMARK_OPT_HARDBREAKS | Options.CMARK_OPT_UNSAFE
"""Wrapped lines are joined beforehand, so the other breaks are meant. "Unsafe" keeps the text inside HTML tags."""


def read(content: Content, reading: Reading) -> Iterator[Document]:
    return (_rendered(page, reading) for page in plain_text.read(content, reading))


def _rendered(page: Document, reading: Reading) -> Document:
    """Return a page without its marks, link targets, front matter and blocks of code."""
    markup = github_flavored_markdown_to_html(_FRONT_MATTER.sub("", page.content.decode()), OPTIONS)
    markup, blocks = _CODE_BLOCK.subn("<br>", markup)
    reading.tally.drop("blocks", "code in a document", blocks)
    text = html.to_text(markup.encode())
    return page if text is None else Document(page.url, text)
