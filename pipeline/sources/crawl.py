"""Common Crawl's ids, keys and lists of files."""

import json
from functools import partial
from pathlib import Path

from pipeline.addresses import is_remote, shown
from pipeline.errors import Missing, UserError
from pipeline.readers.inputs import File
from pipeline.sources.fetching import local_copy, remembered
from pipeline.sources.finding import CRAWL_ID, read_path_list
from pipeline.sources.selection import Selection

WITHOUT_WET = {"CC-MAIN-2008-2009", "CC-MAIN-2009-2010", "CC-MAIN-2012"}


def file_of(key: str, selection: Selection) -> File:
    """The file under a key. Its content never changes, so it is the same file on any mirror, and is never probed."""
    if not is_remote(selection.data_url):
        raise UserError(f"--data-url is {selection.data_url!r}. Give an https:// or s3:// address.")
    return File(f"{selection.data_url.rstrip('/')}/{key}", lasting_id=key)


def crawl_ids(selection: Selection) -> list[str]:
    """The ids that --crawl stands for, the oldest first."""
    typed = selection.crawl.replace(",", " ").split() or [""]
    return sorted({_crawl_id(each, selection) for each in typed})


def _crawl_id(typed: str, selection: Selection) -> str:
    crawl = typed.upper()
    if crawl in ("", "LATEST"):
        return _latest(selection)
    if crawl in WITHOUT_WET:
        raise UserError(f"{crawl} has no WET files. Pass its files to --source: see docs/reference/common-crawl.md.")
    if not CRAWL_ID.fullmatch(crawl):
        raise unknown(typed, "is not an id such as CC-MAIN-2026-08", selection)
    return crawl


def keys(crawl: str, selection: Selection, kind: str = "wet") -> list[str]:
    """The keys of a crawl's files of one kind, within --crawl-segment if that is given."""
    url = file_of(f"crawl-data/{crawl}/{kind}.paths.gz", selection).location
    try:
        found = remembered(url, partial(_read_keys, name=shown(url)), selection)
    except Missing:
        raise unknown(crawl, f"has no list of files at {shown(url)} (404)", selection) from None
    if not selection.crawl_segment:
        return found
    if chosen := [key for key in found if f"/segments/{selection.crawl_segment}/" in key]:
        return chosen
    example = found[0].partition("/segments/")[2].partition("/")[0]
    raise UserError(
        f"{crawl} has no segment {selection.crawl_segment}. Its ids, such as {example}, are listed in "
        f"{shown(url).replace(f'{kind}.paths', 'segment.paths')}."
    )


def unknown(crawl: str, cause: str, selection: Selection) -> UserError:
    return UserError(f"The crawl {crawl} {cause}. Use `latest`, or an id from {shown(_list_of_crawls(selection))}.")


def index_address(path: str, selection: Selection) -> str:
    if not is_remote(selection.index_url):
        raise UserError(f"--index-url is {selection.index_url!r}. Give an https:// address.")
    return f"{selection.index_url.rstrip('/')}/{path}"


def _list_of_crawls(selection: Selection) -> str:
    return index_address("collinfo.json", selection)


def _latest(selection: Selection) -> str:
    url = _list_of_crawls(selection)
    try:
        with local_copy(File(url), selection.retry_seconds, first_contact=True) as copy:
            return max(crawl["id"] for crawl in json.loads(copy.read_bytes()) if CRAWL_ID.fullmatch(crawl["id"]))
    except (ValueError, TypeError, KeyError):
        raise UserError(f"{shown(url)} is not a list of crawls. Check --index-url, or give --crawl an id.") from None


def _read_keys(path: Path, name: str) -> list[str]:
    found = read_path_list(path, name)
    if " " in found[0] or "/" not in found[0]:
        raise UserError(f"{name} is not a list of keys: it starts with {found[0][:60]!r}. Check --data-url.")
    return found
