"""From a segment's files to its pages. A library that one format needs is imported when that format is met."""
