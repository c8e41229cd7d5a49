"""The source flags, as users gave them."""

from dataclasses import dataclass, field

DATA_URL = "https://data.commoncrawl.org"
INDEX_URL = "https://index.commoncrawl.org"


@dataclass(frozen=True)
class Selection:
    """Which pages to read, and how to fetch them. An empty string is a flag that was not given."""

    source: str = field(default="", repr=False)
    crawl: str = ""
    crawl_segment: str = ""
    limit: str = ""
    html: bool = False
    """Take a crawl's WARC files, which hold the HTML, in place of its WET files."""
    site: str = ""
    site_pages: int = 1000
    data_url: str = field(default=DATA_URL, repr=False)
    index_url: str = field(default=INDEX_URL, repr=False)
    text_field: str = ""
    url_field: str = ""
    id_field: str = ""
    date_field: str = ""
    downloads: int = 4
    retry_seconds: int = 600
    cache: str = ""
    """Where to keep Common Crawl's lists and index pages, which never change, so that a rerun asks for none."""
