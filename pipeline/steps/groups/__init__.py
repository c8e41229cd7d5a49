"""The work of --group-by: which group each page is in, the counts of each group, and what they show."""
