"""Read a WET, WARC or ARC file some thousands of records at a time, and check that each one is whole."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.spans import gather, hash_spans
from nlp.arrays.texts import Texts
from pipeline import pages
from pipeline.addresses import safe_name
from pipeline.readers.content import Content, valid_utf8
from pipeline.readers.context import OTHER_MEDIA, OVERSIZE, Damage, Document, ReadContext, Rows, names_another_language
from pipeline.readers.crawls import framing
from pipeline.readers.crawls.framing import BLOCK, DATE, DIGEST, LANGUAGE, MEDIA_TYPE, PAYLOAD_TYPE, TYPE, URL
from pipeline.readers.streams import cut_short

RECORD_TYPES = {"warcinfo", "response", "resource", "request", "metadata", "revisit", "conversion", "continuation"}
_WITHOUT_PAGES = ("warcinfo", "request", "metadata")
_MEDIA = ("image/", "audio/", "video/", "application/pdf")
_UNEDITED = "If it was edited or its line ends were converted, use the original. If not, download it again"
_FAULTS = {
    framing.NO_HEADER: ("has no header where {place} should start", _UNEDITED),
    framing.ENDLESS_HEADER: ("has a header without an end in {place}",),
    framing.TWO_HEADERS: ("has two headers run together in {place}",),
    framing.BROKEN_HEADER: ("has a broken header in {place}",),
    framing.NO_LENGTH: ("gives no length for {place}",),
    framing.EXTRA_TEXT: ("has more text in {place} than its header says", _UNEDITED),
}
_FOLD = re.compile(r"\r?\n[ \t]+")
_ARC_DATE = re.compile(r"(\d{4})" + r"(\d\d)" * 5)

Numbers = NDArray[np.int64]


class Records(NamedTuple):
    """Some records that follow one another."""

    data: NDArray[np.uint8]
    spans: framing.Spans
    is_arc: bool

    def block(self, record: int) -> bytes | None:
        """None if it is larger than a page."""
        start, end = self.spans[record, BLOCK].tolist()
        return self.data[start:end].tobytes() if start >= 0 else None

    def value(self, record: int, field: int) -> str:
        """A field of one record's header. Those of ARC are given as WARC would have them."""
        start, end = self.spans[record, field].tolist()
        value = _FOLD.sub(" ", str(self.data.data[start:end], "utf-8", "replace"))
        if field == URL:  # Some versions of wget put it in angle brackets.
            return value.removeprefix("<").removesuffix(">").replace(" ", "%20")
        if self.is_arc and field == TYPE:
            return "warcinfo" if value else "response"
        return _ARC_DATE.sub(r"\1-\2-\3T\4:\5:\6Z", value) if self.is_arc and field == DATE else value

    def column(self, records: Numbers, field: int) -> Texts:
        """The bytes of a field, or the blocks, of some records."""
        return gather(self.data, self.spans[records, field, 0], self.spans[records, field, 1])

    def values(self, records: Numbers, field: int) -> Texts:
        """The `value` of some WARC records. It is worked out only for those whose bytes it could change."""
        raw = self.column(records, field)
        is_odd = (raw.data <= ord(" ")) | (raw.data > ord("~")) | (raw.data == ord("<")) | (raw.data == ord(">"))
        return pages.edited(raw, pages.holding(raw, is_odd), lambda row, _: self.value(records[row], field).encode())

    def tests(self, field: int, *tests: Callable[[str], bool]) -> list[NDArray[np.bool_]]:
        """For each test, which records' `value` passes it. A test is called once for each distinct value."""
        hashes = hash_spans(self.data, self.spans[:, field, 0].copy(), self.spans[:, field, 1].copy())
        _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
        values = [self.value(record, field) for record in firsts]
        return [np.array([test(value) for value in values], np.bool_)[numbers] for test in tests]


def read(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    """Give the pages of text that a WET file has by column, and any other page alone, all in the file's order."""
    for records in _records(content, context):
        is_conversion, is_ignored = records.tests(TYPE, "conversion".__eq__, _WITHOUT_PAGES.__contains__)
        [is_media] = records.tests(MEDIA_TYPE, lambda media_type: media_type.startswith(_MEDIA))
        [is_foreign] = records.tests(LANGUAGE, lambda label: context.english_only and names_another_language(label))
        is_text = is_conversion & ~is_media
        texts, others = np.flatnonzero(is_text), np.flatnonzero(~is_text & ~is_ignored)
        for run, other in zip(np.split(texts, texts.searchsorted(others)), [*others.tolist(), None], strict=True):
            if len(run):
                yield from _text_pages(records, run, is_foreign[run], context)
            if other is None:
                break
            if isinstance(found := _other_page(records, other), str):
                context.tally.drop("records", found, example=safe_name(records.value(other, URL)))
            else:
                yield found


def _text_pages(records: Records, run: Numbers, is_foreign: NDArray[np.bool_], context: ReadContext) -> Iterator[Rows]:
    is_oversize = ~is_foreign & (records.spans[run, BLOCK, 0] < 0)
    if len(numbers := np.flatnonzero(~is_foreign & ~is_oversize)):
        kept = run[numbers]
        urls, dates, texts = records.values(kept, URL), records.values(kept, DATE), records.column(kept, BLOCK)
        texts = pages.edited(texts, pages.may_be_invalid(texts), lambda _, text: valid_utf8(text))
        yield Rows(urls, texts, np.zeros(len(kept), np.bool_), pages.blanks(len(kept)), dates, numbers, crawled=True)
    # These are counted last, because `numbers` are added to the count of the pages before the run.
    if len(foreign := run[is_foreign]):
        names = (safe_name(records.value(record, URL)) for record in foreign)
        context.drop_page("labelled as another language", next(filter(None, names), ""), len(foreign))
    if is_oversize.any():
        context.drop_page(OVERSIZE, count=int(is_oversize.sum()))


def _other_page(records: Records, record: int) -> Document | str:
    """Return the page of a record that is not converted text, or why it holds none."""
    kind = records.value(record, TYPE)
    if kind == "conversion":
        return OTHER_MEDIA
    if kind not in ("response", "resource"):
        return f"a {kind} record" if kind in RECORD_TYPES else "a record of an unknown type"
    if (block := records.block(record)) is None:
        return OVERSIZE

    from pipeline.readers.crawls.captures import page_in

    url, date, *types = (records.value(record, field) for field in (URL, DATE, MEDIA_TYPE, PAYLOAD_TYPE))
    found = page_in(block, url, kind == "response", *types)
    return found if isinstance(found, str) else found._replace(date=date)


def _records(content: Content, context: ReadContext) -> Iterator[Records]:
    """Yield a file's records, or raise `Damage` for the first fault in it."""
    is_arc, blocks = content.magic.startswith(b"filedesc:"), content.blocks()
    state, stop, data, is_last = framing.BEFORE_HEADER, framing.NEEDS_LINE, np.frombuffer(b"", np.uint8), False
    at = done = 0
    context.unit, context.number = "record", 1
    while stop != framing.FINISHED:
        if stop != framing.FULL:
            block = next(blocks, b"")
            data, at = np.frombuffer(data[at:].tobytes() + block, np.uint8), max(at - len(data), 0)
            is_last = not block
        spans = np.empty((pages.BATCH_PAGES, BLOCK + 1, 2), np.int64)
        count, stop, at, state = framing.frame(data, at, state, is_last, is_arc, spans)
        headers = spans[: count + (stop == framing.NEEDS_BLOCK)]
        if len(headers) and (found := _first_fault(Records(data, headers, is_arc))):
            context.number = done + found[0] + 1
            raise found[1]
        done += count
        context.number = done + (state not in (framing.AFTER_BLOCK, framing.AFTER_ARC_VERSION))
        if stop in _FAULTS:
            raise Damage(*_FAULTS[stop])
        if stop == framing.CUT or (stop == framing.NEEDS_BLOCK and is_last):
            raise cut_short()
        if count:
            yield Records(data, spans[:count], is_arc)


def _first_fault(records: Records) -> tuple[int, Damage] | None:
    """Find the first record whose type is garbled, or whose block does not match its checksum."""
    is_garbled, is_revisit = records.tests(TYPE, _is_garbled, "revisit".__eq__)
    claims, blocks = records.spans[:, DIGEST], records.spans[:, BLOCK]
    # wget gives a revisit the digest of no bytes at all.
    unchecked = (claims[:, 0] < claims[:, 1]) & (blocks[:, 0] >= 0) & ~is_revisit
    usual = np.flatnonzero(unchecked & (claims[:, 1] - claims[:, 0] == framing.SHA1_FIELD_BYTES))
    view, sha1, matches = records.data.data, hashlib.sha1, np.empty(len(usual), np.bool_)
    digests = b"".join([sha1(view[start:end]).digest() for start, end in zip(*blocks[usual].T.tolist(), strict=True)])
    framing.match_sha1(records.data, claims[usual, 0], np.frombuffer(digests, np.uint8), matches)
    unchecked[usual[matches]] = False
    for record in np.flatnonzero(is_garbled | unchecked).tolist():
        if is_garbled[record]:
            return record, Damage("has no known WARC-Type in {place}")
        if not _matches(records.block(record) or b"", records.value(record, DIGEST)):
            return record, Damage("does not match its checksum in {place}", _UNEDITED)
    return None


def _is_garbled(kind: str) -> bool:
    """The standard lets a file have types of its own. One that is nearly a known type is more likely a lost page."""
    if kind in RECORD_TYPES:
        return False

    from difflib import get_close_matches

    is_name = re.fullmatch(r"[A-Za-z_.-]{4,60}[0-9]*", kind)
    return not is_name or bool(get_close_matches(kind.lower(), RECORD_TYPES, cutoff=0.8))


def _matches(block: bytes, claim: str) -> bool:
    """WARC leaves a digest's algorithm and spelling open. One of an unknown algorithm passes."""
    algorithm, _, spelled = claim.partition(":")
    if algorithm not in ("sha1", "sha256", "md5"):
        return True
    digest, wanted = hashlib.new(algorithm, block).digest(), spelled.rstrip("=").upper().encode()
    spellings = (base64.b16encode, base64.b32encode, base64.b64encode, base64.urlsafe_b64encode)
    return any(spell(digest).rstrip(b"=").upper() == wanted for spell in spellings)
