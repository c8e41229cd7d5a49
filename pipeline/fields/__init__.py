"""The fields of pages, as typed values, and the conditions on them that --where takes."""
