"""Text in the fonts that draw something else for each letter, as Symbol draws "β" for "b"."""

import re

SYMBOL_FONT = re.compile(r"(Symbol)(?: ?MT|\d*)|Wingdings.*|Webdings")
_SYMBOLS = {
    0x20: " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~",
    0xA0: " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xD2: "®©™∏√⋅",
    0xE2: "®©™∑",
}
_SYMBOL_OF = {code: symbol for first, symbols in _SYMBOLS.items() for code, symbol in enumerate(symbols, first)}
_PRIVATE = "[\uf020-\uf0ff]"
"""Where Windows puts the characters of those fonts."""


def as_drawn(text: str, font: str, only_private: bool = False) -> str:
    """Return what a font of symbols shows for a text. A picture, such as an arrow, becomes a bullet."""
    if not (found := SYMBOL_FONT.fullmatch(font)):
        return text
    symbols = _SYMBOL_OF if found[1] else {0x20: " "}
    coded = _PRIVATE if only_private else f"[!-\xff]|{_PRIVATE}"
    return re.sub(coded, lambda character: symbols.get(ord(character[0]) & 0xFF, "•"), text)
