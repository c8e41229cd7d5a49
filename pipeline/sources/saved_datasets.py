"""The folders that Hugging Face's `datasets` writes, in which only some files are the dataset."""

import os
import re

_MARKS = {"dataset_info.json", "dataset_dict.json"}
_NO_ROWS = re.compile(r"(dataset_info|dataset_dict|state)\.json|cache-[0-9a-f]+\w*\.arrow")
"""`map` and `filter` leave a copy of the rows in each cache file."""


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What is in a folder, less the library's own records if it is a saved dataset."""
    found = list(os.scandir(folder))
    if _MARKS.isdisjoint(entry.name for entry in found):
        return found
    return [entry for entry in found if not _NO_ROWS.fullmatch(entry.name)]
