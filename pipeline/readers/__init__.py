"""From a segment's files to its pages. A library that one format needs is imported when that format is met."""

from pipeline.readers.reading import Document
from pipeline.readers.segments import as_pages, read_documents, read_pages

__all__ = ["Document", "as_pages", "read_documents", "read_pages"]
