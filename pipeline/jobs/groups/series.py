"""The SQL for the series that trends are found in: the pages that hold each phrase in each period.

A period's `votes` already cap its largest site. But a site may add just a few pages to each of many periods, so the
largest sites of the whole run and of each phrase are capped too. `surplus` is the share of their pages that goes.
"""

from pipeline.jobs.cell_counts import NO_SITE

FEWEST_PAGES = 5
TESTED = f"FROM items WHERE votes >= {FEWEST_PAGES}"
LARGEST_SITE = f"""
CREATE TABLE sites AS SELECT site, sum(pages) AS size, sum(size) OVER () - size AS rest FROM cells GROUP BY site;

CREATE TABLE largest_site AS
SELECT site, 1 - coalesce(lead(size) OVER (ORDER BY size DESC, site), 1) / size AS surplus
FROM sites WHERE site != {NO_SITE} ORDER BY size DESC, site LIMIT 1
"""
PERIOD_SIZES = """
SELECT least(votes, pages - surplus)::DOUBLE AS pages
FROM groups LEFT JOIN (
    SELECT number, sum(pages) * any_value(surplus) AS surplus FROM cells JOIN largest_site USING (site) GROUP BY number
) USING (number)
WHERE NOT is_lacking ORDER BY number
"""
SERIES = f"""
WITH wanted AS (SELECT item {TESTED} AND passes),
tested AS (FROM owned JOIN wanted USING (item)),
same_days AS (
    SELECT item, number, sum(pages * (pages - 1)) AS pairs
    FROM (SELECT item, number, day, sum(pages) AS pages FROM tested GROUP BY ALL HAVING sum(pages) > 1) GROUP BY ALL
),
-- A phrase's largest site keeps as many pages as the next one, or as its size would give it at the other sites' rate.
of_phrases AS (
    SELECT item, site, greatest(1 - greatest(next, (all_held - held) * size / greatest(rest, 1)) / held, 0) AS surplus
    FROM (
        SELECT item, site, sum(pages) AS held, sum(held) OVER (PARTITION BY item) AS all_held,
            coalesce(lead(held) OVER largest_first, 1) AS next
        FROM tested GROUP BY item, site
        WINDOW largest_first AS (PARTITION BY item, site = {NO_SITE} ORDER BY held DESC, site)
        QUALIFY row_number() OVER largest_first = 1 AND site != {NO_SITE}
    ) JOIN sites USING (site)
),
capped_sites AS (
    SELECT item, site, max(surplus) AS surplus
    FROM (FROM of_phrases UNION ALL FROM wanted CROSS JOIN largest_site) GROUP BY item, site
),
-- Decimals add up to the same in any order.
surpluses AS (
    SELECT item, number, sum(pages * surplus::DECIMAL(10, 9)) AS surplus
    FROM tested JOIN capped_sites USING (item, site) GROUP BY item, number
)
SELECT item, number, least(totals.votes, pages_in_run, totals.pages - surplus)::DOUBLE AS held,
    (coalesce(pairs, 0) - totals.pages * (totals.pages - 1) * same_day) * held / totals.pages AS same_day_excess
FROM totals JOIN wanted USING (item) JOIN groups USING (number)
    LEFT JOIN same_days USING (item, number) LEFT JOIN surpluses USING (item, number)
WHERE NOT is_lacking ORDER BY item
"""
