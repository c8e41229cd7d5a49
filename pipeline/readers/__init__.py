"""From a segment's files to its pages. A library that one format needs is imported when that format is met."""

from pipeline.readers.segments import read_documents, read_pages

__all__ = ["read_documents", "read_pages"]
