"""Take the tags out of HTML in one pass, as the tokenizer of the HTML standard finds them.

Lines need no tree. Building one takes a parser longer than all of this, and quadratic time on deep nesting.
"""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, next_byte, signed
from pipeline.readers.prose import FORMULA, superscripts

_BREAKING = """
    address article aside blockquote body br button canvas caption center col colgroup dd dialog div dl dt embed
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main map menu nav noscript object ol
    output p progress section table tbody text textarea tfoot th thead title tr ul video
"""
_SPACING = "cite details datalist desc img input label legend optgroup q rt select summary svg time tspan"
UNSEEN = ("script", "style", "iframe", "noframes", "noembed")
"""What these hold is raw source, tags and all."""

TAB, LINE_FEED, SPACE = b"\t\n "
LESS, GREATER, SLASH, BANG, QUESTION, DASH, EQUALS, QUOTE, APOSTROPHE = b"<>/!?-=\"'"
RAW, PREFORMATTED, RAISED, MATH = 1, 2, 3, 4
"""What an element does, if it is more than to stand for a tab, a line feed or a space."""
RAISED_0, RAISED_1, RAISED_OPEN = superscripts.OPEN.encode()
RAISED_CLOSE = superscripts.CLOSE.encode()[-1]
FORMULA_0, FORMULA_1, FORMULA_2 = FORMULA.encode()
LONGEST_NAME = 10


def _number(name: str) -> int:
    """Six bits a character, which tell letters and digits apart in either case."""
    return sum((ord(character) - 32 & 63) << 6 * place for place, character in enumerate(name.upper()))


_ROLES = (
    dict.fromkeys(_BREAKING.split(), LINE_FEED)
    | dict.fromkeys(_SPACING.split(), SPACE)
    | dict.fromkeys(UNSEEN, RAW)
    | dict.fromkeys(["math", "m:math", "mml:math"], MATH)
    | {"td": TAB, "option": TAB, "pre": PREFORMATTED, "sup": RAISED}
)
_TAGS = np.array(sorted((_number(name), role) for name, role in _ROLES.items()), np.int64)
SCRIPT = _number("script")

INLINE, BLOCK, CELL, ROW, ROW_GROUP, TABLE, TEMPLATE, RANK = range(8)
"""An element's rank. As in libxml2, an end tag closes no element of a higher rank than its own."""
VOID, UNREAD, ENDS_PARAGRAPH, ENDS_OWN_KIND, LIST, ITEM, ROOT, UNSHOWN, TOOLTIP = (8 << bit for bit in range(9))
"""A `TOOLTIP` is unshown inside SVG, and leaves no gap in its line."""
_BLOCKS = """
    address article aside blockquote center details dialog div fieldset figcaption figure footer form h1 header hgroup
    main nav p pre section summary
"""
_NESTING = {
    "area base br col embed img input link meta param source track wbr": VOID,
    " ".join([*UNSEEN, "textarea"]): UNREAD,
    "title": UNREAD | TOOLTIP,
    "desc metadata": TOOLTIP,
    "audio canvas datalist video": UNSHOWN,
    "rt": UNSHOWN | TOOLTIP | ENDS_OWN_KIND,
    "html head body": ROOT,
    "a button option optgroup": ENDS_OWN_KIND,
    "hr": VOID | ENDS_PARAGRAPH,
    _BLOCKS: BLOCK | ENDS_PARAGRAPH,
    "ul ol dl menu": BLOCK | ENDS_PARAGRAPH | LIST,
    "li dd": BLOCK | ENDS_PARAGRAPH | ENDS_OWN_KIND | ITEM,
    "td caption colgroup": CELL,
    "tr": ROW,
    "tbody": ROW_GROUP,
    "table": TABLE | ENDS_PARAGRAPH,
    "template": TEMPLATE,
}
_KINDS = np.array(sorted((_number(name), kind) for names, kind in _NESTING.items() for name in names.split()), np.int64)
_ALIKE = dict.fromkeys(["h2", "h3", "h4", "h5", "h6"], "h1") | {"dt": "dd", "th": "td", "rp": "rt"}
_ALIKE |= {"thead": "tbody", "tfoot": "tbody"}
_FAMILIES = np.array(sorted((_number(name), _number(other)) for name, other in _ALIKE.items()), np.int64)
"""Elements that close one another."""
DEEPEST = 512
"""Browsers nest no deeper."""
PARAGRAPH, HIDDEN, STYLE, DISPLAY, NONE = map(_number, ["p", "hidden", "style", "display", "none"])
VISIBILITY, COLLAPSE, UNTIL, OPEN = map(_number, ["visibility", "collapse", "until", "open"])
DIALOG, SVG, NOSCRIPT = map(_number, ["dialog", "svg", "noscript"])
NOTICE_BYTES = 1000
"""A shorter `<noscript>` asks for JavaScript. A longer one may be all of a page's text, as in some forums."""
COLON, SEMICOLON = b":;"

Bytes = NDArray[np.uint8]


def stripped(html: bytes) -> tuple[bytes, bool]:
    """Return the text, with white space for the tags that stand for it, and whether any of it is marked as raised."""
    text = np.empty(len(html), np.uint8)
    size, has_raised = _strip(np.frombuffer(html, np.uint8), _TAGS, text)
    return text[:size].tobytes(), has_raised


def without_hidden(html: bytes) -> tuple[bytes, int]:
    """Cut out the elements that a browser does not show, and ruby, and count those that hold text."""
    shown, stack = np.empty(len(html), np.uint8), np.empty((DEEPEST, 2), np.int64)
    size, count = _cut_hidden(np.frombuffer(html, np.uint8), _KINDS, _FAMILIES, stack, shown)
    return shown[:size].tobytes() if size < len(html) else html, count


def tidied(text: bytes) -> bytes:
    """Return text with only the strongest of each run of white space, and none at its ends."""
    tidy = np.empty(len(text), np.uint8)
    return tidy[: _tidy(np.frombuffer(text, np.uint8), tidy)].tobytes()


@helper
def _byte(html: Bytes, at: int) -> int:
    return signed(html[np.uint64(at)]) if at < len(html) else 0


@helper
def _find(html: Bytes, at: int, byte: int) -> int:
    while at < len(html) and html[np.uint64(at)] != byte:
        at += 1
    return at


@helper
def _name(html: Bytes, start: int) -> tuple[int, int]:
    """Return the number of the tag's name that starts here, and its end."""
    number = 0
    for place in range(LONGEST_NAME + 1):
        byte = _byte(html, start + place)
        if byte <= SPACE or byte in (GREATER, SLASH):
            return number, start + place
        number |= ((byte - 64 if byte >= 96 else byte - 32) & 63) << 6 * place
    return -1, start


@helper
def _role(tags: NDArray[np.int64], number: int) -> int:
    low, high = 0, len(tags) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if tags[middle, 0] < number else (low, middle)
    return tags[low, 1] if tags[low, 0] == number else 0


@helper
def _end_of_value(html: Bytes, at: int) -> int:
    while 0 < _byte(html, at) <= SPACE:
        at += 1
    if _byte(html, at) in (QUOTE, APOSTROPHE):
        return _find(html, at + 1, _byte(html, at)) + 1
    while _byte(html, at) > SPACE and _byte(html, at) != GREATER:
        at += 1
    return at


@helper
def _end_of_tag(html: Bytes, at: int) -> int:
    """Return the place of the `>` that is in no attribute's quotes."""
    in_tag_name, has_name = True, False
    while at < len(html) and _byte(html, at) != GREATER:
        byte = _byte(html, at)
        at += 1
        if byte == EQUALS and has_name:
            at, has_name = _end_of_value(html, at), False
        elif byte <= SPACE or byte == SLASH:
            in_tag_name, has_name = False, has_name and byte != SLASH
        else:
            has_name = not in_tag_name
    return at


@helper
def _opens_comment(html: Bytes, at: int) -> bool:
    return _byte(html, at + 1) == BANG and _byte(html, at + 2) == DASH and _byte(html, at + 3) == DASH


@helper
def _closes_comment(html: Bytes, at: int) -> bool:
    last = at - 1 - (html[at - 1] == BANG)
    return html[at] == GREATER and html[last] == DASH and html[last - 1] == DASH


@helper
def _end_of_comment(html: Bytes, at: int) -> int:
    at = _find(html, at, GREATER)
    while at < len(html) and not _closes_comment(html, at):
        at = _find(html, at + 1, GREATER)
    return at


@helper
def _end_of_raw(html: Bytes, start: int, number: int) -> int:
    """Return where the end tag starts. Inside a comment, a script may write another script, end tag and all."""
    in_comment, in_inner_script = False, False
    for at in range(start, len(html)):
        if html[np.uint64(at)] == LESS:
            closes = _byte(html, at + 1) == SLASH
            if _name(html, at + 1 + closes)[0] == number:
                if closes and not in_inner_script:
                    return at
                in_inner_script = in_comment and not closes
            in_comment |= number == SCRIPT and _opens_comment(html, at)
        elif in_comment and _closes_comment(html, at):
            in_comment, in_inner_script = False, False
    return len(html)


@kernel
def _strip(html: Bytes, tags: NDArray[np.int64], text: Bytes) -> tuple[int, bool]:
    """Fill `text`, and return its size. No tag is shorter than what stands for it."""
    at, size, preformatted, has_raised, math_ends = 0, 0, 0, False, True
    while at < len(html):
        byte = _byte(html, at)
        following = _byte(html, at + 1) if byte == LESS else 0
        closes = following == SLASH
        if byte == LESS and 97 <= _byte(html, at + 1 + closes) | 32 <= 122:
            number, at = _name(html, at + 1 + closes)
            role, at = _role(tags, number), _end_of_tag(html, at)
            opens = not closes and _byte(html, at - 1) != SLASH  # XHTML has <script/>.
            if role == RAISED:
                text[size], text[size + 1], text[size + 2] = RAISED_0, RAISED_1, RAISED_OPEN if opens else RAISED_CLOSE
                size, has_raised = size + 3, True
            elif role == MATH:
                end = _end_of_raw(html, at, number) if opens and math_ends else at
                math_ends &= end < len(html)
                if opens and math_ends:
                    text[size], text[size + 1], text[size + 2] = FORMULA_0, FORMULA_1, FORMULA_2
                    size, at = size + 3, end - 1
            elif role == RAW:
                at = _end_of_raw(html, at, number) - 1 if opens else at
            elif role:
                text[size] = LINE_FEED if role == PREFORMATTED else role
                size += 1
                preformatted = max(preformatted + opens - closes, 0) if role == PREFORMATTED else preformatted
        elif closes or following in (BANG, QUESTION):
            at = _end_of_comment(html, at) if _opens_comment(html, at) else _find(html, at, GREATER)
        elif byte:
            kept = (byte > SPACE and byte != 127) or (byte == LINE_FEED and preformatted > 0)
            text[np.uint64(size)] = byte if kept else SPACE
            size += 1
        at += 1
    return size, has_raised


@kernel
def _tidy(text: Bytes, tidy: Bytes) -> int:
    at, size, pending = 0, 0, 0
    while at < len(text):
        byte = _byte(text, at)
        at += 1
        if byte == 0xC2 and _byte(text, at) == 0xA0:  # A no-break space.
            byte, at = SPACE, at + 1
        if byte > SPACE:
            if pending and size:
                tidy[np.uint64(size)] = pending
                size += 1
            tidy[np.uint64(size)] = byte
            size, pending = size + 1, 0
        elif pending != LINE_FEED and (byte != SPACE or not pending):
            pending = byte
    return size


@helper
def _word(html: Bytes, at: int) -> tuple[int, int]:
    """Return the number of the letters that follow any spaces and quotes here, and their end."""
    while 0 < _byte(html, at) <= SPACE or _byte(html, at) in (QUOTE, APOSTROPHE):
        at += 1
    number, place = 0, 0
    while place < LONGEST_NAME and 97 <= _byte(html, at + place) | 32 <= 122:
        number |= ((_byte(html, at + place) | 32) - 64) << 6 * place
        place += 1
    return number, at + place


@helper
def _style_hides(html: Bytes, at: int, end: int) -> bool:
    """Of two values for one property, the last counts."""
    is_undisplayed, is_invisible = False, False
    while at < end:
        name, at = _word(html, at)
        while at < end and _byte(html, at) <= SPACE:
            at += 1
        if _byte(html, at) == COLON:
            value = _word(html, at + 1)[0]
            is_undisplayed = value == NONE if name == DISPLAY else is_undisplayed
            is_invisible = value in (HIDDEN, COLLAPSE) if name == VISIBILITY else is_invisible
        while at < end and _byte(html, at) != SEMICOLON:
            at += 1
        at += 1
    return is_undisplayed or is_invisible


@helper
def _attributes_hide(html: Bytes, at: int, end: int, must_be_open: bool) -> bool:
    """`hidden="until-found"` only folds text away."""
    while at < end:
        start = at
        while at < end and _byte(html, at) > SPACE and _byte(html, at) not in (EQUALS, SLASH):
            at += 1
        name, name_end = _word(html, start) if _byte(html, start) > APOSTROPHE else (0, at)
        name = name if name_end == at else 0
        while at < end and _byte(html, at) <= SPACE:
            at += 1
        value = at + 1
        at = _end_of_value(html, value) if _byte(html, at) == EQUALS else max(at, start + 1)
        if name == HIDDEN and not (at > value and _word(html, value)[0] == UNTIL):
            return True
        if name == STYLE and _style_hides(html, value, at):
            return True
        must_be_open &= name != OPEN
    return must_be_open


@helper
def _is_notice(html: Bytes, at: int) -> bool:
    start = html[at : at + NOTICE_BYTES]
    return _end_of_raw(start, 0, NOSCRIPT) < len(start)


@helper
def _closed(stack: NDArray[np.int64], depth: int, number: int, rank: int, barrier: int) -> int:
    """Return the depth after the nearest element of a name is closed, unless a higher rank or a `barrier` is nearer."""
    for level in range(depth - 1, -1, -1):
        if stack[level, 0] == number:
            return level
        if stack[level, 1] & RANK > rank or stack[level, 1] & barrier:
            break
    return depth


@helper
def _depth_of_start(stack: NDArray[np.int64], depth: int, number: int, kind: int) -> int:
    """Close the elements whose end tags may be left out before this one. It is -1 for a table's part in no table."""
    if CELL <= kind & RANK < TABLE:
        while depth and stack[depth - 1, 1] & RANK <= kind & RANK:
            depth -= 1
        return depth if depth else -1
    if kind & ENDS_OWN_KIND:
        depth = _closed(stack, depth, number, kind & RANK, LIST)
    return _closed(stack, depth, PARAGRAPH, INLINE, 0) if kind & ENDS_PARAGRAPH else depth


@kernel
def _cut_hidden(
    html: Bytes, kinds: NDArray[np.int64], families: NDArray[np.int64], stack: NDArray[np.int64], shown: Bytes
) -> tuple[int, int]:
    """Fill `shown`. `stack` holds the number and kind of each open element, and `hidden` is a level of it, or -1."""
    at, copied, size, count, depth, hidden, has_text = 0, 0, 0, 0, signed(0), -1, False
    svg = DEEPEST
    while at < len(html):
        start = next_byte(html, at, len(html), LESS)
        while hidden >= 0 and not has_text and at < start:
            has_text, at = _byte(html, at) > SPACE, at + 1
            count += has_text
        following = _byte(html, start + 1)
        closes = following == SLASH
        if not 97 <= _byte(html, start + 1 + closes) | 32 <= 122:
            is_markup = closes or following in (BANG, QUESTION)
            at = _end_of_comment(html, start) if _opens_comment(html, start) else start
            at = (_find(html, at, GREATER) if is_markup else at) + 1
            continue
        number, name_end = _name(html, start + 1 + closes)
        number = _role(families, number) or number
        kind, at = _role(kinds, number), _end_of_tag(html, name_end) + 1
        tag_end, opens = at - 1, not closes and _byte(html, at - 2) != SLASH
        if kind & UNREAD and opens:
            at = _end_of_raw(html, tag_end, number)
        if kind & ROOT:  # A page that hides its whole body shows it once it has loaded.
            continue
        if closes:
            ends_hidden = hidden >= 0 and stack[hidden, 0] == number  # As in <b hidden><p>a</b>.
            level = _closed(stack, depth, number, max(kind & RANK, ends_hidden), LIST if kind & ITEM else 0)
        else:
            level = _depth_of_start(stack, depth, number, kind)
        if level < 0:
            continue
        if hidden >= level:  # An end tag stays, so that the words around a hidden block do not run together.
            copied, hidden = at if closes and stack[level, 1] & TOOLTIP else start, -1
        depth = level
        if svg >= depth:
            svg = depth if number == SVG else DEEPEST
        if opens and not kind & VOID and depth < DEEPEST:
            is_unshown = kind == TEMPLATE or kind & UNSHOWN != 0 or (kind & TOOLTIP != 0 and svg < depth)
            is_unshown |= number == NOSCRIPT and _is_notice(html, at)
            if hidden < 0 and (is_unshown or _attributes_hide(html, name_end, tag_end, number == DIALOG)):
                size, hidden, has_text = _copied(html, copied, start, shown, size), depth, False
            stack[depth, 0], stack[depth, 1] = number, kind
            depth += 1
    return _copied(html, copied, len(html), shown, size) if hidden < 0 else size, count


@helper
def _copied(html: Bytes, start: int, end: int, shown: Bytes, size: int) -> int:
    for at in range(start, end):
        shown[np.uint64(size + at - start)] = html[np.uint64(at)]
    return size + max(end - start, 0)
