"""The pages of some sites, found through Common Crawl's URL index as byte ranges of its WARC files."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pipeline.addresses import host_of, in_ascii, shown
from pipeline.errors import UserError
from pipeline.readers.context import names_another_language
from pipeline.readers.inputs import File
from pipeline.sources import crawl
from pipeline.sources.fetching import remembered
from pipeline.sources.selection import Selection

PAUSE_SECONDS = 1.0
"""Before each request. The index host blocks a hasty client for about a day."""
_SITE = re.compile(r"(?:https?://)?(?:\*\.|www\.)?([^\s/:?#@*]+)(?:/\*?)?", re.IGNORECASE)
_DOMAIN = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})+")


def parse_sites(flag: str) -> list[str]:
    """The domains that --site names, as the index spells them, less any that lies within another."""
    sites = set()
    for given in filter(None, map(str.strip, flag.split(","))):
        typed = _SITE.fullmatch(given)
        if not typed or not _DOMAIN.fullmatch(site := in_ascii(host_of(f"//{typed[1]}"))):
            raise UserError(f"--site has {shown(given)!r}. Give a domain, such as example.org, with no path.")
        sites.add(site)
    return sorted(site for site in sites if not any(site.endswith(f".{other}") for other in sites))


def pages(site: str, crawl_id: str, selection: Selection) -> Iterator[File]:
    """Each distinct page of a site and its subdomains. The index is asked only as far as the caller reads."""
    # The index would take a page of its own with no row of status 200 for a miss, and look for a like address.
    query = {"url": site, "matchType": "domain", "output": "json", "allowFuzzy": "false"}
    counts = _ask(query | {"showNumPages": "true"}, ("pages",), crawl_id, selection)
    seen = set()
    for page in range(int(counts[0]["pages"]) if counts else 0):
        wanted = query | {"filter": "=status:200", "page": str(page)}
        for row in _ask(wanted, ("url", "filename", "offset", "length"), crawl_id, selection):
            is_foreign = selection.english_only and names_another_language(row.get("languages", ""))
            if _is_page(row) and not is_foreign and (address := row.get("urlkey", row["url"])) not in seen:
                seen.add(address)
                yield replace(
                    crawl.file_of(row["filename"], selection), offset=int(row["offset"]), size=int(row["length"])
                )


def _is_page(row: dict[str, Any]) -> bool:
    media_type = row.get("mime-detected") or row.get("mime") or "html"
    return row.get("status", "200") == "200" and "html" in media_type and "/robotstxt/" not in row["filename"]


def _ask(query: dict[str, str], fields: tuple[str, ...], crawl_id: str, selection: Selection) -> list[dict[str, Any]]:
    from pipeline.sources.web import NotFound

    url = crawl.index_address(f"{crawl_id}-index?{urlencode(query)}", selection)
    try:
        return remembered(url, partial(_rows, fields=fields, name=shown(url)), selection, PAUSE_SECONDS)
    except NotFound as error:
        if error.body.lstrip().startswith(b"{"):  # The index says "no captures" in JSON, and "no such index" in HTML.
            return []
        raise crawl.unknown(crawl_id, f"has no index at {shown(url)} (404)", selection) from None


def _rows(path: Path, fields: tuple[str, ...], name: str) -> list[dict[str, Any]]:
    try:
        rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        if all(field in row for row in rows for field in fields):
            return rows
    except (ValueError, TypeError):
        pass
    raise UserError(f"{name} gave an answer that is cut, or is not from a URL index. Run again, or check --index-url.")
