"""How typical a phrase is of one side: log-odds with a Dirichlet prior. `docs/reference/comparing.md` explains it."""


def z(focus: str, reference: str, focus_size: str, reference_size: str) -> str:
    """Return the SQL for a phrase's z. The arguments are SQL: its figure on each side, and each side's sum."""
    pooled = f"(({focus}) + ({reference})) / (({focus_size}) + ({reference_size}))"
    # Each side's prior is as large as the side itself, and is shared among the phrases as both sides together are.
    sides = [
        (f"(({own}) + {pooled} * ({size}))", size) for own, size in ((focus, focus_size), (reference, reference_size))
    ]
    # Where there is just one phrase, nothing is left for the others.
    odds = " - ".join(f"ln({smoothed} / greatest(2 * ({size}) - {smoothed}, 0.5))" for smoothed, size in sides)
    variance = " + ".join(f"1 / {smoothed}" for smoothed, _ in sides)
    can_differ = f"({focus}) + ({reference}) > 0 AND ({focus_size}) > 0 AND ({reference_size}) > 0"
    return f"CASE WHEN {can_differ} THEN round(({odds}) / sqrt({variance}), 3) + 0 ELSE 0 END"
