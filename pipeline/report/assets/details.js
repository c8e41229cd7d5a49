// What an opened row shows.

const SCORE_PARTS = ["evidence", "focus", "specificity"];

function quotation({ text, start, end, url }) {
  const bytes = new TextEncoder().encode(text);
  const part = (from, to) => utf8.decode(bytes.subarray(from, to));
  const sentence = element("p", {}, part(0, start), element("mark", {}, part(start, end)), part(end));
  return element("blockquote", {}, sentence, url && address(url));
}

function rowDetails(table, label, row) {
  const count = table.count(row);
  // An item that was found on one page, in one spelling, has no lists.
  const site = table.top_site?.(row);
  const lists = [
    ["Spellings", table.variants?.(row), "spelling", count && label],
    ["Top sites", table.top_sites?.(row), "site", site],
    ["Top-level domains", table.top_tlds?.(row), "tld", site?.match(/\.([^.]*[^.0-9])$/)?.[1]],
  ].map(([title, entries, field, only]) => {
    if (!entries) return null; // This job has no such column.
    const bars = entries.slice(0, 8).map((entry) => [entry[field], entry.count]);
    if (!bars.length && only) bars.push([only, count]);
    return bars.length > 0 && element("div", {}, element("h3", {}, title), barList(bars, count));
  });
  const quotations = table.examples(row).map(quotation);
  const none = count ? "It occurs only in later files, from which no sentences are taken." : "It is on no page.";
  const parts = table.specificity && SCORE_PARTS.map((part) => `${part} ${shown(table[part](row), 2)}`);
  return element(
    "div",
    { className: "details" },
    ...(quotations.length ? quotations : [element("p", { className: "caption" }, none)]),
    element("div", { className: "lists" }, ...lists),
    parts && element("p", { className: "caption" }, `Score = 10 × ${parts.join(" × ")}`),
  );
}
