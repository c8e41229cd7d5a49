"""From the bytes of a file to text."""

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")
"""Those that English text is saved in. Offered all, the detector takes a lone "é" for Baltic or Czech."""


def encoding_of(data: bytes) -> str | None:
    """Name the encoding of a text or of its start, or None if it is not text."""
    if b"\0" not in data and valid_utf8(data) is data:
        return "utf-8-sig"  # The detector would agree, but takes half a millisecond to guess the language as well.

    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    return "utf-8" if found == "ascii" else found


def html_as_utf8(html: bytes, content_type: str | None = None) -> bytes:
    """Decode HTML as a browser would: by its byte order mark, its HTTP header, its `<meta>` or its content."""
    from w3lib.encoding import html_to_unicode

    return utf8(html_to_unicode(content_type, html)[1])


def valid_utf8(data: bytes) -> bytes:
    """Replace what is not UTF-8, in a format that promises it. Valid bytes are not copied."""
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="replace").encode()
    return data


def utf8(text: str) -> bytes:
    """Encode text that may hold half of a surrogate pair, as JSON's escapes can."""
    return text.encode(errors="replace")
