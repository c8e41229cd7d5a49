"""The source flags, as users gave them."""

from dataclasses import dataclass

from pipeline.options import flag
from pipeline.readers.inputs import DownloadLimits, File

DATA_URL = "https://data.commoncrawl.org"
INDEX_URL = "https://index.commoncrawl.org"


@dataclass(frozen=True)
class Selection:
    """Which pages to read, and how to fetch them. An empty string is a flag that was not given."""

    HEADING = "Pages"
    source: str = flag(
        "",
        "Files, folders, globs, path lists, and https:// or s3:// addresses, with commas between them. "
        "With no source and no crawl, the bundled sample is read",
        is_address=True,
    )
    crawl: str = flag("", "A crawl of Common Crawl, such as CC-MAIN-2026-08 or `latest`, or several with commas")
    crawl_segment: str = flag("", "Take files from only this segment of the crawl, by its id")
    limit: str = flag("", "How many files of each crawl or path list to read, or `all`. 4 of a crawl if not given")
    site: str = flag("", "Fetch only the pages of these domains from the crawl, with commas between them")
    site_pages: int = flag(1000, "The most pages to fetch of each --site")
    data_url: str = flag(DATA_URL, "Where Common Crawl's files are: a mirror, or s3://commoncrawl", is_address=True)
    index_url: str = flag(INDEX_URL, "Where Common Crawl's URL index is", is_address=True)
    text_field: str = flag("", "The field or column of JSON, CSV or Parquet that holds the text, if not `text`")
    url_field: str = flag("", "The field or column that holds the address, if not `url`. A nested one is `meta.link`")
    id_field: str = flag("", "The field or column that names a row with no address, if not `id`")
    date_field: str = flag("", "The field or column that holds a row's date, if not `date`")
    include_hidden: bool = flag(
        False, "Also read hidden slides, rows and text, speaker's notes, mail signatures, and the secrets in links"
    )
    skip_damaged: bool = flag(False, "Go on without files that are missing, cut, corrupt or of no known format")
    downloads: int = flag(DownloadLimits().slots, "The most files to download at once", changes_results=False)
    retry_seconds: int = flag(
        DownloadLimits().retry_seconds, "How long to keep trying a busy web server", least=0, changes_results=False
    )
    html: bool = False
    """Take a crawl's WARC files, which hold the HTML, in place of its WET files."""
    english_only: bool = False
    """Fetch no page of a --site that the index labels as another language."""
    table: File | None = None
    """Rows that a program has handed over, in place of `source`."""
    run: str = ""
    """Tells this run from the next. A file with no version is read once in each."""
    cache: str = ""
    """Where to keep Common Crawl's lists and index pages, which never change, so that a rerun asks for none."""
