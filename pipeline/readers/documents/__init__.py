"""The formats that people write in: PDF, office files, books, markup, e-mail and subtitles."""
