"""From a segment's files to its pages. A library that one format needs is imported when that format is met."""

from pipeline.readers.reading import Document
from pipeline.readers.segments import read_documents, read_segment
from pipeline.readers.texts import as_batches, as_pages, read_pages

__all__ = ["Document", "as_batches", "as_pages", "read_documents", "read_pages", "read_segment"]
