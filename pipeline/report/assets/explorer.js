// The tables: tabs, search, sorting, pages, the chart of the current view, and its download.

const PAGE_ROWS = 20;
const CHART_BARS = 20;
const DECIMALS = { score: 1, z: 1, ratio: 2 };
const MEANINGS = {
  score: "How strongly it stands out as a subject",
  count: "How many times it occurs",
  pages: "How many pages hold it",
  sites: "How many sites hold it",
  top_site: "The site that uses it most, and that site's share of the count",
  z: "How many standard errors apart the two sides are",
  ratio: "Its rate in the focus, over its rate in the reference",
};
const NOT_IN_THE_TABLE = ["example", "example_url", "top_site_share"];

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const table = await readTable(data.layout, byId("packed").textContent);
const labelOf = table[data.label];
const columns = data.columns.filter((name) => !NOT_IN_THE_TABLE.includes(name));
const tabButtons = [...document.querySelectorAll("[role=tab]")];
const isNumber = (name) => Boolean(data.layout[name].numbers);
const heading = (name) => name === "z" ? name : name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[-‐‑]/g, " ").replace(/’/g, "'").toLowerCase();
const view = { tab: 0, sortedBy: null, descending: false, page: 0, rows: [] };
const searchable = [];

function chooseRows() {
  const first = data.tabs.slice(0, view.tab).reduce((rows, tab) => rows + tab.size, 0);
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const matches = (row) => words.every((word) => (searchable[row] ??= folded(labelOf(row))).includes(word));
  view.rows = range(first, first + data.tabs[view.tab].size).filter(matches);
  if (view.sortedBy) {
    const value = table[view.sortedBy];
    const compare = isNumber(view.sortedBy) ? (one, other) => one - other : new Intl.Collator("en").compare;
    view.rows.sort((one, other) => compare(value(one), value(other)) * (view.descending ? -1 : 1));
  }
  view.page = 0;
  drawRows();
  drawCharts();
}

function cell(name, row) {
  if (name === data.label) {
    const button = table.examples && element("button", { className: "opener", ariaExpanded: "false" }, labelOf(row));
    return element("th", { scope: "row" }, button || labelOf(row));
  }
  if (isNumber(name)) return element("td", { className: `number ${name}` }, shown(table[name](row), DECIMALS[name]));
  const share = name === "top_site" && table.top_site(row) && `${Math.round(100 * table.top_site_share(row))}%`;
  const text = element("span", { title: table[name](row) }, table[name](row));
  return element("td", { className: name }, element("div", {}, text, share && element("small", {}, share)));
}

function toggle(line, row) {
  const opener = line.querySelector(".opener");
  if (!opener || (!getSelection().isCollapsed && line.contains(getSelection().anchorNode))) return;
  opener.ariaExpanded = line.classList.toggle("open");
  if (opener.ariaExpanded === "false") return line.nextElementSibling.remove();
  const details = element("td", { colSpan: columns.length }, rowDetails(table, labelOf(row), row));
  line.after(element("tr", { className: "opened" }, details));
}

function drawRows() {
  const first = view.page * PAGE_ROWS;
  const lines = view.rows.slice(first, first + PAGE_ROWS).map((row) => {
    const onclick = ({ currentTarget }) => toggle(currentTarget, row);
    return element("tr", { onclick }, ...columns.map((name) => cell(name, row)));
  });
  byId("rows").tBodies[0].replaceChildren(...lines);
  const { size, total } = data.tabs[view.tab];
  const place = lines.length ? `${shown(first + 1)}–${shown(first + lines.length)} of ${shown(view.rows.length)}` : "No rows";
  byId("status").textContent = place + (size < total ? `. The other ${shown(total - size)} are not in this report.` : "");
  byId("previous").ariaDisabled = first === 0;
  byId("next").ariaDisabled = first + PAGE_ROWS >= view.rows.length;
}

function drawCharts() {
  const charts = [...data.charts];
  if (table.examples) {
    const measure = [view.sortedBy, data.measure, "count"].find((name) => name !== "rank" && data.layout[name]?.numbers);
    const top = [...view.rows].sort((one, other) => table[measure](other) - table[measure](one)).slice(0, CHART_BARS);
    const query = byId("search").value.trim();
    charts.unshift({
      title: `Top ${data.tabs[view.tab].title.toLowerCase()}`,
      caption: `By ${measure.replaceAll("_", " ")}${query && `, among those with “${query}”`}`,
      bars: top.map((row) => [labelOf(row), table[measure](row)]),
      decimals: DECIMALS[measure],
    });
  }
  byId("charts").replaceChildren(...charts.map(chartCard));
}

function sortBy(name, header) {
  view.descending = view.sortedBy === name ? !view.descending : isNumber(name) && name !== "rank";
  view.sortedBy = name;
  for (const other of header.parentElement.children) other.ariaSort = null;
  header.ariaSort = view.descending ? "descending" : "ascending";
  chooseRows();
}

function drawHeader() {
  const headers = columns.map((name) => {
    const button = element("button", { title: MEANINGS[name] ?? "", onclick: () => sortBy(name, header) }, heading(name));
    const className = name === data.label ? "" : isNumber(name) ? `number ${name}` : name;
    const header = element("th", { scope: "col", className }, button);
    return header;
  });
  byId("rows").tHead.append(element("tr", {}, ...headers));
}

function showTab(number) {
  view.tab = number;
  tabButtons.forEach((button, at) => {
    button.ariaSelected = at === number;
    button.tabIndex = at === number ? 0 : -1;
  });
  byId("panel").setAttribute("aria-labelledby", tabButtons[number].id);
  chooseRows();
}

function turnPage(button, step) {
  if (button.ariaDisabled === "true") return;
  view.page += step;
  drawRows();
}

function download() {
  const file = new Blob([toCsv(table, data.columns, view.rows, data.formula)], { type: "text/csv" });
  const link = element("a", { href: URL.createObjectURL(file), download: data.tabs[view.tab].file.replace(".csv", "-view.csv") });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

tabButtons.forEach((button, number) => {
  button.onclick = () => showTab(number);
  button.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    showTab((number + step + tabButtons.length) % tabButtons.length);
    tabButtons[view.tab].focus();
  };
});
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
};
byId("search").oninput = chooseRows;
byId("download").onclick = download;
byId("previous").onclick = ({ target }) => turnPage(target, -1);
byId("next").onclick = ({ target }) => turnPage(target, 1);
drawHeader();
showTab(0);
