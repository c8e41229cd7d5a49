"""HTML in a field of text: tell tags and entities from prose that has "x < 3" in it, or that speaks of `<b>`."""

import re
from html import escape, unescape

_BLOCKS = "p|div|ul|ol|li|table|tr|td|h[1-6]|blockquote|pre|section|article|header|nav|main|figure|dl"
_PAGE = re.compile(r"\s*(<\?xml[^<>]*>\s*)?<(!doctype\s+html|(html|head|body)(\s[^<>]*)?>\s*<)", re.I)
_OPENS_WITH_BLOCK = re.compile(rf"\s*(<!--[^<>]*-->\s*)?<({_BLOCKS})[\s>]", re.I)
_SIGN = re.compile(
    r"""(?P<code>`[^`\n<>]*+[<>][^`\n]*+`) | <!--[^<]*?-->
    | <(?P<end>/?)(?P<name>[a-z][\w:-]*+)
      (?P<attributes>(?:\s*+[\w:-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?)*+)\s*+(?P<empty>/?)>
    | <""",
    re.I | re.X,
)
_NEEDS_NO_END = re.compile(rf"br|hr|{_BLOCKS}")
_RAW_TEXT = {"script", "style", "title", "textarea", "iframe"}
"""Left open, these would swallow all that follows."""
_END_TAG = re.compile(r"</([a-z][\w:-]*+)\s*>", re.I)
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_MAY_BE_TAG = re.compile(r"<[a-zA-Z/!][^<>]*+>")
_TO_BREAK = re.compile(r"\r\n?|\n")


def has_signs(text: str) -> bool:
    return bool(("<" in text and _MAY_BE_TAG.search(text)) or ("&" in text and _ENTITY.search(text)))


def read(text: str) -> tuple[str, bool]:
    """Return a field as HTML if it has tags, or else as plain text, and which of the two it is."""
    if (markup := _marked_up(text)) is not None:
        return markup, True
    plain = _ENTITY.sub(_character, text)
    # Feeds and forums escape whole posts. Prose that was escaped because it speaks of tags does not open with one.
    if "<" not in text and _OPENS_WITH_BLOCK.match(plain) and (markup := _marked_up(plain)) is not None:
        return markup, True
    return plain, False


def _character(entity: re.Match[str]) -> str:
    character = unescape(f"&{entity[1]};")
    return entity[0] if len(character) > 2 else character.replace("\xa0", " ")  # "R&D;" is no entity.


def as_html(text: str) -> str:
    return _TO_BREAK.sub("<br>", escape(text, quote=False))


def _marked_up(text: str) -> str | None:
    """Return the text with every "<" escaped that starts no tag, or None if none does."""
    if not _MAY_BE_TAG.search(text):
        return None
    if _PAGE.match(text):
        return text
    ended = {name.lower() for name in _END_TAG.findall(text)}
    tags = 0

    def kept_or_escaped(sign: re.Match[str]) -> str:
        nonlocal tags
        if sign[0].startswith("<!--") or (sign["name"] and _is_tag(sign, ended)):
            tags += 1
            return _TO_BREAK.sub(" ", sign[0])
        return sign[0].replace("<", "&lt;")

    markup = _SIGN.sub(kept_or_escaped, text)
    if not tags:
        return None
    # In HTML a line end is a space, but in typed text with a few tags it is meant.
    return markup if _OPENS_WITH_BLOCK.match(text) and ended else _TO_BREAK.sub("<br>", markup)


def _is_tag(sign: re.Match[str], ended: set[str]) -> bool:
    name, text = sign["name"].lower(), sign.string
    stands_as_word = text[sign.start() - 1 : sign.start()] == " " and text[sign.end() : sign.end() + 1] == " "
    if name in _RAW_TEXT:
        return name in ended and not stands_as_word
    if name in ended or sign["empty"] or "=" in sign["attributes"]:
        return True
    if sign["attributes"] or not _NEEDS_NO_END.fullmatch(name):
        return False
    # "the <p> tag" speaks of one, where "it broke. <br> We" does not.
    return not (stands_as_word and text[sign.start() - 2 : sign.start() - 1].isalpha() and _goes_on(text, sign.end()))


def _goes_on(text: str, after: int) -> bool:
    return text[after + 1 : after + 2].islower()
