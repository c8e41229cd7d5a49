// What an opened row shows.

const SENTENCES_AT_ONCE = 5;

function underlined(text, phrases) {
  if (!phrases.length) return [text];
  const any = [...phrases].sort((one, other) => other.length - one.length).map(escaped).join("|");
  const parts = text.split(new RegExp(`(?<!${WORD_PART})((?:${any})(?:e?s)?)(?!${WORD_PART})`, "iu"));
  return parts.map((part, at) => (at % 2 ? element("u", {}, part) : part));
}

function quotation({ text, start, end, url, page, label }, marked) {
  const bytes = new TextEncoder().encode(text);
  const part = (from, to) => utf8.decode(bytes.subarray(from, to));
  const own = element("mark", {}, part(start, end));
  const sentence = element("p", {}, ...underlined(part(0, start), marked), own, ...underlined(part(end), marked));
  const source = (label || page || url) && element("cite", {}, label && element("b", {}, `${label} `), pageName(page || url || ""));
  return element("blockquote", {}, sentence, source);
}

function sentences({ table }, row, marked) {
  const [examples, pages] = [table.examples(row), table.pages?.(row)];
  if (!examples.length) {
    if (!table.count) return caption("No sentence was kept for it.");
    if (table.count(row) !== 0) return caption("It occurs only in later files, from which no sentences are taken.");
    return caption(table.total?.(row) ? "It occurs only inside longer phrases." : "It is on no page.");
  }
  const [quotes, status] = [element("div", { className: "quotes" }), caption()];
  const buttons = ["Earlier", "More"].map((text) => element("button", { className: "plain" }, text));
  const turns = Math.ceil(examples.length / SENTENCES_AT_ONCE);
  const held = pages > examples.length ? `${shown(examples.length)} of its ${counted(pages, "page")}` : pages && `its ${counted(pages, "page")}`;
  const show = (turn) => {
    const first = turn * SENTENCES_AT_ONCE;
    const some = examples.slice(first, first + SENTENCES_AT_ONCE);
    quotes.replaceChildren(...some.map((example) => quotation(example, marked)));
    const place = turns > 1 ? `${shown(first + 1)}–${shown(first + some.length)} of ${shown(examples.length)}. ` : "";
    status.textContent = place + (pages > 1 ? `Sentences from ${held}.` : "");
    setPager(...buttons, turn, turns, (to) => (show(to), showTopOf(quotes)));
  };
  status.ariaLive = "polite";
  show(0);
  return element("div", {}, quotes, status.textContent && element("div", { className: "pager" }, status, ...(turns > 1 ? buttons : [])));
}

function rowLists({ table, label }, row, byGroup) {
  // An item that was found on one page, in one spelling, has no lists.
  const [count, site] = [table.count?.(row), table.top_site?.(row)];
  const lists = [
    ["Spellings", table.variants?.(row), "spelling", count && table[label](row)],
    ["Top sites", table.top_sites?.(row), "site", site],
    ["Top-level domains", table.top_tlds?.(row), "tld", site?.match(/\.([^.]*[^.0-9])$/)?.[1]],
  ].map(([title, entries, field, only]) => {
    if (!entries) return null; // This job has no such column.
    const bars = entries.slice(0, 8).map((entry) => [entry[field], entry.count]);
    if (!bars.length && only) bars.push([only, count]);
    return bars.length > 0 && element("div", {}, element("h3", {}, title), barList(bars, count));
  });
  return (byGroup || lists.some(Boolean)) && element("div", { className: "lists" }, byGroup, ...lists);
}

function rowDetails(tab, row, marked, groups) {
  const isListed = row < tab.listed;
  const further = tab.further.map((column) => {
    const value = tab.table[column.name](row);
    const text = tab.isNumber(column.name) ? figure(column, value) : value;
    return text && element("div", {}, element("dt", {}, column.heading), element("dd", {}, text));
  });
  return element(
    "div",
    { className: "details" },
    tab.table.examples && (isListed ? sentences(tab, row, marked) : caption(`Only the first ${counted(tab.listed, "row")} have sentences and sites.`)),
    rowLists(tab, row, groups && isListed && sharesByGroup(groups, seriesOf(tab, row))),
    further.some(Boolean) && element("dl", { className: "further" }, ...further),
  );
}
