"""Weigh how much a phrase is used, with limits on what one page, one site or one copied sentence can add.

A source is a site, or a page where there are few sites. A phrase's mentions are its occurrences within those limits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
UNITS = 64
"""Mentions are counted in whole 64ths, so that their sums are exact in any order."""
FEW_PAGES = 8
"""With no more pages than this, a phrase's first mention counts in full. With more, it counts for less and less."""
PER_REPEAT = 4
"""Mentions beyond each source's first count up to this many times the square of the phrase's depth."""
INSIDE, LEAST, MANY, PER_MANY = 0.4, 0.001, 30, 4
PER_NAME_ALONE = 3
"""A name of one word gets at most this many mentions from longer phrases for each of its own."""
SHORT_PAGE, MOST_COPIES, MOST_COPIES_ON_SITES = 40, 50, 4
"""Rows such as tickets often share a wording. Pages with addresses that do so come from a template."""
PRIOR_ODDS = 0.15
"""The product of focus and specificity that a phrase is granted before any use of it is seen."""
DOUBT, DOUBT_IF_BROAD = 1, 8
"""The mentions at which half of any higher log odds count, and how many more a corpus on all subjects asks for."""
NEVER_ALONE = 0.5
"""The confidence in a phrase that never stands alone is lower by this factor."""
HALF_SCORE = 0.02
"""A phrase scores 50 if its strength is this share of the evidence that the commonest word would have."""


class Corpus(NamedTuple):
    pages: int
    occurrences: int
    by_site: bool
    """Whether a source is a site. Otherwise it is a page."""
    has_addresses: bool = False

    @property
    def first_mention(self) -> float:
        """What a phrase's first mention is worth, from 0 to 1."""
        return min(UNITS, UNITS * FEW_PAGES // max(self.pages, 1)) / UNITS

    @property
    def many(self) -> float:
        """The mentions from which evidence grows linearly. It is low for short pages, where counts say the most."""
        return min(max(self.occurrences / max(self.pages, 1) / PER_MANY, 1), MANY)


class Usage(NamedTuple):
    """Some phrases' columns of the merged table, `pipeline.tasks.schemas.TOTALS`."""

    occurrences: NDArray[np.int64]
    pages: NDArray[np.int64]
    sites: NDArray[np.int64]
    uses: NDArray[np.int64]
    repeats: NDArray[np.int64]
    depth: Numbers
    top_site_excess: NDArray[np.int64]
    """How many more uses its top site has than the next, where sites are the sources."""
    tentative: NDArray[np.int64]
    introduced: NDArray[np.int64]


class Nesting(NamedTuple):
    """Sums over the longer phrases that hold each of some phrases."""

    occurrences: Numbers
    shared: Numbers
    """The mentions of the longer phrases that several sources use."""
    lone: Numbers
    """The mentions of those that only one source uses."""
    as_head: Numbers
    """The mentions of those that end in it."""
    phrases: Numbers
    """How many have more than one mention."""
    in_people: Numbers
    """The occurrences of people's names that end in it."""
    in_organisations: Numbers
    """The occurrences of organisations' names whose first word it is."""


def as_counted(usage: Usage, corpus: Corpus) -> Usage:
    """Return merged columns as a corpus counts them.

    Among many copies of a template, an odd name often splits or retags one sentence. So there one use fewer counts.
    """
    usage = usage if corpus.by_site else usage._replace(top_site_excess=np.zeros_like(usage.uses))
    if not corpus.has_addresses:
        return usage
    is_copied = (usage.sites if corpus.by_site else usage.pages) > MOST_COPIES_ON_SITES * usage.uses
    spare = is_copied & (usage.uses > 1)
    repeated = spare & (usage.repeats > 1)
    return usage._replace(uses=usage.uses - spare, repeats=usage.repeats - repeated, depth=usage.depth - repeated)


def mentions(usage: Usage, corpus: Corpus) -> Numbers:
    """Return each phrase's occurrences, less copies of a sentence and the excess of its top site or page."""
    sources = np.maximum(usage.sites if corpus.by_site else usage.pages, 1)
    uncopied = (usage.occurrences - usage.top_site_excess) * usage.uses / sources
    return np.floor(np.minimum(uncopied, usage.uses + PER_REPEAT * usage.depth**2) * UNITS) / UNITS


def beyond_first(mentioned: Numbers, corpus: Corpus) -> Numbers:
    """Return mentions, with each phrase's first one discounted to `Corpus.first_mention`."""
    return np.maximum(mentioned - (1 - corpus.first_mention), 0)


def mentions_inside(usage: Usage, nesting: Nesting, corpus: Corpus) -> Numbers:
    """Return the mentions inside longer phrases. The `lone` ones are capped, since one page can invent any number."""
    allowance = PER_REPEAT * usage.depth**2 + 2 * np.maximum(usage.uses - 1, 0) + FEW_PAGES * corpus.first_mention
    return nesting.shared + np.minimum(nesting.lone, allowance)


def bounded_for_names(usage: Usage, nesting: Nesting, corpus: Corpus, is_bounded: NDArray[np.bool_]) -> Nesting:
    """Cap the nested mentions of one-word names: "United States" should not lift a "United" that is rare alone."""
    share = PER_NAME_ALONE * mentions(usage, corpus).clip(1) / np.maximum(nesting.shared + nesting.lone, LEAST)
    share = np.where(is_bounded, np.minimum(share, 1), 1)
    return nesting._replace(shared=share * nesting.shared, lone=share * nesting.lone, as_head=share * nesting.as_head)


def evidence(usage: Usage, nesting: Nesting, corpus: Corpus, breadth: float) -> Numbers:
    """Weigh the mentions, alone and inside longer phrases. The broader a corpus, the more they need several sources."""
    weighed = beyond_first(mentions(usage, corpus), corpus) + INSIDE * mentions_inside(usage, nesting, corpus)
    sources = np.maximum(usage.uses, 1 + (nesting.shared > 0)) - 1
    # Take the geometric mean of the mentions and the sources, and lower it further where sources are few.
    spread = np.minimum(np.sqrt((sources + 0.1) / np.maximum(weighed, LEAST)), 1) * (sources + 0.02) / (sources + 4)
    return weight_of(np.maximum(weighed * spread ** (breadth * (1 - corpus.first_mention)), LEAST), corpus.many)


def evidence_of_one_use(corpus: Corpus, breadth: float) -> float:
    """Return the evidence of any phrase that occurs once, and never inside another."""
    one, none = np.ones(1, np.int64), np.zeros(1, np.int64)
    usage = Usage(one, one, one, one, none, np.zeros(1), none, none, none)
    return evidence(usage, Nesting(*np.zeros((len(Nesting._fields), 1))), corpus, breadth)[0]


def weight_of(mentioned: NDArray[np.number], many: float = MANY) -> Numbers:
    """Return a weight that grows as the square root of a few mentions, and linearly from `many` on."""
    return np.sqrt(mentioned * (1 + mentioned / many))


def confidence(odds: Numbers, seen: Numbers, corpus: Corpus, breadth: float) -> Numbers:
    """Return the factor that shrinks high odds towards PRIOR_ODDS, for phrases that have `seen` mentions.

    Among pages on all subjects, a few mentions of a good term are likely to be chance.
    """
    doubt = (DOUBT + DOUBT_IF_BROAD * breadth * (1 - corpus.first_mention)) ** 2
    factors, high = np.where(seen > 0, 1, NEVER_ALONE), np.flatnonzero(odds > PRIOR_ODDS)
    factors[high] *= (PRIOR_ODDS / odds[high]) ** (doubt / (doubt + seen[high] ** 2))
    return factors


def score_of(strength: Numbers, commonest: float, corpus: Corpus) -> Numbers:
    """Put strengths on a scale from 0 to 100, given the mentions of the corpus's commonest word."""
    half = HALF_SCORE * weight_of(np.array(max(commonest, 1)), corpus.many)
    scores = 100 / (1 + np.sqrt(half / strength))
    return np.where(scores < 1, scores.round(8), scores.round(4))


def strength_of(score: float) -> float:
    """Undo `score_of`, up to a factor that a run's rows share. Strengths can be added, and scores cannot."""
    return (score / (100 - score)) ** 2


def in_most_rows(usage: Usage, corpus: Corpus) -> NDArray[np.bool_]:
    """Say which phrases most of a set of short pages use, and not only in copies of a sentence."""
    has_rows = corpus.occurrences <= SHORT_PAGE * corpus.pages
    copies = MOST_COPIES_ON_SITES if corpus.has_addresses else MOST_COPIES
    return has_rows & (2 * usage.pages > corpus.pages) & (usage.uses > 1) & (usage.pages <= copies * usage.uses)
