// Which rows a search finds, and in what order.

const WORD_PART = "[\\p{L}\\p{N}]";
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// A hyphen between words is a space. One beside a figure, as in 2020-02, is itself.
function folded(text) {
  if (/^[\w ]*$/.test(text)) return text.toLowerCase();
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/‐/g, "-").replace(/’/g, "'");
  return plain.replace(/(?<=\p{L})-(?!\p{N})|\s/gu, " ").toLowerCase();
}

function spellingsOf({ table, label, searched }, row) {
  const spellings = table.variants?.(row).map(({ spelling }) => spelling) ?? [];
  return [table[label](row), ...spellings, ...searched.map((name) => table[name](row))];
}

// The rows that hold every word in one spelling: the very phrase first, then whole words, words' starts, and the rest.
function search(tab, query) {
  const words = query.split(/\s+/).map((word) => folded(word).trim()).filter(Boolean);
  if (!words.length) return { rows: range(0, tab.size) };
  if (tab.found?.query === query) return tab.found;
  tab.index ??= range(0, tab.size).map((row) => spellingsOf(tab, row).map(folded));
  const holdsAll = (after) => {
    const patterns = words.map((word) => new RegExp(`(?<!${WORD_PART})${escaped(word)}${after}`, "u"));
    return (spelling) => patterns.every((pattern) => pattern.test(spelling));
  };
  const anywhere = (spelling) => words.every((word) => spelling.includes(word));
  const phrase = words.join(" ");
  const tests = [(spelling) => spelling === phrase, holdsAll(`(?!${WORD_PART})`), holdsAll(""), anywhere];
  const [asTyped, tiers] = [[], tests.map(() => [])];
  tab.index.forEach((spellings, row) => {
    if (!spellings.some(anywhere)) return;
    const tier = tests.findIndex((test) => spellings.some(test));
    (tier === 0 && spellingsOf(tab, row).includes(query.trim()) ? asTyped : tiers[tier]).push(row);
  });
  tab.found = { query, rows: [asTyped, ...tiers].flat(), exact: asTyped.length + tiers[0].length > 0 };
  return tab.found;
}

// Ties keep the table's own order, and empty cells come last.
function sorted(tab, rows, name, descending) {
  const [value, sign] = [tab.table[name], descending ? -1 : 1];
  const compare = tab.isNumber(name) ? (one, other) => one - other : new Intl.Collator("en", { numeric: true }).compare;
  const isEmpty = (row) => value(row) === "" || Number.isNaN(value(row));
  const filled = rows.filter((row) => !isEmpty(row)).sort((one, other) => sign * compare(value(one), value(other)) || one - other);
  return filled.concat(rows.filter(isEmpty));
}
