"""The items of a page's `<ul>` and `<ol>` elements."""

from collections.abc import Iterator

from lxml import etree

from pipeline.addresses import safe_links
from pipeline.readers.prose.html_tags import UNSEEN, without_hidden

LONGEST_ITEM = 60
"""In characters. A longer item is a sentence, and the page's text has it."""


def lists_of(html: bytes, include_hidden: bool = False) -> Iterator[list[str]]:
    """Yield the short items of each list outside `<nav>`. An item that holds a list of its own is left out."""
    html = html if include_hidden else without_hidden(html)[0]
    root = etree.fromstring(html.replace(b"\0", b""), etree.HTMLParser(encoding="utf-8", no_network=True))
    if root is None:
        return
    etree.strip_elements(root, "nav", *UNSEEN, with_tail=False)
    for listing in root.iter("ul", "ol"):
        leaves = (item for item in listing.iterchildren("li") if next(item.iterdescendants("li"), None) is None)
        texts = (" ".join("".join(item.itertext()).split()) for item in leaves)
        yield [text if include_hidden else safe_links(text) for text in texts if 0 < len(text) <= LONGEST_ITEM]
