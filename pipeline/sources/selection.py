"""The source flags, as users gave them."""

from dataclasses import dataclass, field

DATA_URL = "https://data.commoncrawl.org"
INDEX_URL = "https://index.commoncrawl.org"


@dataclass(frozen=True)
class Selection:
    """Which pages to read. An empty string is a flag that was not given."""

    source: str = field(default="", repr=False)
    crawl: str = ""
    crawl_segment: str = ""
    limit: str = ""
    site: str = ""
    site_pages: int = 1000
    data_url: str = field(default=DATA_URL, repr=False)
    index_url: str = field(default=INDEX_URL, repr=False)
    text_field: str = ""
    url_field: str = ""
