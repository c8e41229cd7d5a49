"""Templates: the lines that recur from page to page."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.lines import Lines
from pipeline.tally import Tally

TEMPLATE_PAGES = 3
"""A line on this many pages of one stretch is a template."""
TEMPLATES_SHOWN = 20
CHARACTERS_SHOWN = 200


class Templates:
    """The lines that recur across the pages of one stretch."""

    def __init__(self, hashes: Iterable[NDArray[np.uint64]]) -> None:
        seen = np.concatenate(list(hashes))
        seen.sort()
        later = seen[TEMPLATE_PAGES - 1 :]
        self.hashes, extra = np.unique(later[later == seen[: len(later)]], return_counts=True)
        self.pages = extra + TEMPLATE_PAGES - 1
        self.used = np.zeros(len(self.hashes), np.bool_)
        self.unreported = np.argsort(-self.pages, kind="stable")[:TEMPLATES_SHOWN].tolist()

    def spare_copies(self, lines: Lines, kept: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Return the numbers of the kept lines that are templates with an earlier kept copy."""
        candidates = np.flatnonzero(kept)
        if not len(self.hashes):
            return candidates[:0]
        templates = np.searchsorted(self.hashes[:-1], lines.hashes[candidates])
        matches = self.hashes[templates] == lines.hashes[candidates]
        distinct, first_copies = np.unique(templates[matches], return_index=True)
        spare = np.delete(candidates[matches], first_copies[~self.used[distinct]])
        self.used[distinct] = True
        return spare

    def report(self, lines: Lines, tally: Tally) -> None:
        """Tally the text of the commonest templates, each when it is first met."""
        for template in list(self.unreported):
            if len(found := np.flatnonzero(lines.hashes == self.hashes[template])):
                tally.templates[lines.string(found[0])[:CHARACTERS_SHOWN]] += int(self.pages[template])
                self.unreported.remove(template)
