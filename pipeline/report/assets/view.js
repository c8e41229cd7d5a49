// The view lives in the address, as in #tab=names&search=bank&sort=-count&page=2&open=31, so that a link keeps it.

const slug = (tab) => tab.title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");

// Two titles may differ in no letter, and then a number tells them apart.
function nameOfTab(tabs, tab) {
  return tabs.filter((other) => slug(other) === slug(tab)).length > 1 ? `${tabs.indexOf(tab) + 1}` : slug(tab);
}

// Whatever in the address makes no sense for this report is ignored.
function readView(tabs) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const tab = tabs.find((each) => nameOfTab(tabs, each) === asked.get("tab")) ?? tabs[0];
  const sort = asked.get("sort") ?? "";
  return {
    tab,
    search: asked.get("search") ?? "",
    sort: tab.shown.find(({ name }) => name === sort.replace(/^-/, ""))?.name ?? "",
    descending: sort.startsWith("-"),
    page: Math.max(parseInt(asked.get("page")) - 1 || 0, 0),
    open: asked.getAll("open").map((row) => parseInt(row) - 1).filter((row) => row >= 0 && row < tab.size),
    charted: [...new Set(asked.getAll("chart"))].slice(-MOST_CHARTED),
    group: asked.get("group") ?? "",
    firstGroup: Math.max(parseInt(asked.get("groups-from")) - 1 || 0, 0),
  };
}

function writeView(tabs, { tab, search, sort, descending, page, open, charted, group, firstGroup }, replace) {
  const entries = [
    ["tab", tab !== tabs[0] && nameOfTab(tabs, tab)],
    ["search", search],
    ["sort", sort && (descending ? `-${sort}` : sort)],
    ["page", page && page + 1],
    ...open.map((row) => ["open", row + 1]),
    ...charted.map((label) => ["chart", label]),
    ["group", group],
    ["groups-from", firstGroup && firstGroup + 1],
  ];
  const hash = `${new URLSearchParams(entries.filter(([, value]) => value))}`;
  if (hash !== location.hash.slice(1)) history[replace ? "replaceState" : "pushState"](null, "", `${location.href.split("#")[0]}#${hash}`);
}
