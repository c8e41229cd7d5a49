// The tables as the reader has chosen to see them: tab, search, order, page, open rows, chart and download.

const PAGE_ROWS = 20;

const { tabs, layouts, charts, groups, marked, formula } = JSON.parse(byId("data").textContent);
await readTables(tabs, layouts, byId("packed").textContent);
if (groups) layOut(groups);
const hasSmallCharts = groups && groups.slots.length > 1 && (groups.by_time || groups.size <= 24);
const tabButtons = [...document.querySelectorAll("[role=tab]")];
const view = readView(tabs);
let [rows, drawnTab, isTyping] = [[], null, false];

// A whole search is one step of the browser's history, not one for each letter.
function change(changes, typed = false) {
  Object.assign(view, changes);
  draw();
  writeView(tabs, view, typed && isTyping);
  isTyping = typed;
}

const rowsOnPage = () => rows.slice(view.page * PAGE_ROWS, (view.page + 1) * PAGE_ROWS);

function draw() {
  const { tab, sort, descending } = view;
  const found = search(tab, view.search).rows;
  rows = sort ? sorted(tab, found, sort, descending) : found;
  view.page = Math.max(Math.min(view.page, Math.ceil(rows.length / PAGE_ROWS) - 1), 0);
  const onPage = rowsOnPage();
  if (byId("search").value !== view.search) byId("search").value = view.search;
  drawTabs();
  drawRows(onPage);
  drawStatus(onPage);
  drawHints();
  drawChart(onPage);
  drawGroups();
  fitTable(tab !== drawnTab);
  drawnTab = tab;
}

function drawGroups() {
  if (groups?.by_time) drawOverTime(groups, tabs, view, rowsOnPage(), toggleCharted);
  if (groups) drawSideBySide(groups, tabs.find(({ title }) => title === groups.tab), view, change, showRow);
}

function drawTabs() {
  tabs.forEach((tab, at) => {
    const [button, chosen] = [tabButtons[at], tab === view.tab];
    Object.assign(button, { ariaSelected: chosen, tabIndex: chosen ? 0 : -1 });
    button.lastElementChild.textContent = view.search.trim() ? `${shown(search(tab, view.search).rows.length)} found` : shown(tab.total);
    if (chosen) byId("panel").setAttribute("aria-labelledby", button.id);
  });
}

function drawRows(onPage) {
  const { tab, sort, descending } = view;
  const { tHead, tBodies } = byId("rows");
  if (tab !== drawnTab) {
    tHead.replaceChildren(headerLine(tab, sortBy));
    if (hasSmallCharts) tHead.rows[0].append(element("th", { scope: "col", className: "column-series" }, `By ${groups.noun}`));
    byId("meanings").replaceChildren(...meaningsOf(tab));
    byId("opening").hidden = !canOpen(tab);
  }
  tab.shown.forEach(({ name }, at) => (tHead.rows[0].cells[at].ariaSort = name !== sort ? null : descending ? "descending" : "ascending"));
  tBodies[0].replaceChildren();
  for (const row of onPage) {
    const line = tBodies[0].appendChild(element("tr", {}, ...tab.shown.map((column) => cell(tab, column, row))));
    if (hasSmallCharts) line.append(seriesCell(groups, tab, row, view.charted, toggleCharted));
    if (!canOpen(tab)) continue;
    setOpen(line, view.open.includes(row) && rowDetails(tab, row, marked, groups));
    line.onclick = ({ target }) => target.closest("a, .column-series button") || toggle(line, row);
  }
}

function drawStatus(onPage) {
  const { tab, page } = view;
  const first = page * PAGE_ROWS;
  const place = `${shown(first + 1)}–${shown(first + onPage.length)} of ${shown(rows.length)}`;
  byId("status").textContent = onPage.length ? place : tab.size < tab.total ? "None among the rows that this report holds" : "No rows";
  byId("extent").textContent = tab.extent;
  setPager(byId("previous"), byId("next"), page, rows.length / PAGE_ROWS, turnTo);
}

// Links to what the reader may be looking for, and cannot see from here.
function drawHints() {
  const { tab, page } = view;
  const link = (text, onclick) => element("button", { className: "link", onclick: () => (onclick(), byId("rows").focus()) }, text);
  const hints = tabs.filter((other) => other !== tab && view.search.trim()).map((other) => {
    const found = search(other, view.search);
    if (found.exact && !search(tab, view.search).exact) {
      return link(`“${other.table[other.label](found.rows[0])}” is in ${other.title}`, () => showTab(other));
    }
    return !rows.length && found.rows.length && link(`${shown(found.rows.length)} found in ${other.title}`, () => showTab(other));
  });
  const open = view.open.at(-1);
  const pageOfOpen = Math.floor(rows.indexOf(open) / PAGE_ROWS);
  if (pageOfOpen >= 0 && pageOfOpen !== page) {
    hints.push(link(`“${tab.table[tab.label](open)}” is open on page ${shown(pageOfOpen + 1)}`, () => turnTo(pageOfOpen)));
  }
  byId("hints").replaceChildren(...hints.filter(Boolean));
}

function drawChart(onPage) {
  const { tab, sort, page } = view;
  const name = tab.isNumber(sort) && sort !== "rank" ? sort : tab.measure;
  const column = tab.measure && tab.shown.find((each) => each.name === name);
  if (!column) return byId("chart").replaceChildren();
  const which = page ? `page ${shown(page + 1)} of the table` : "the table's first rows";
  const chart = {
    title: tab.title,
    caption: `${column.heading}, for ${which}${view.search.trim() && ` with “${view.search.trim()}”`}`,
    bars: onPage.map((row) => [tab.table[tab.label](row), tab.table[name](row)]),
  };
  byId("chart").replaceChildren(chartCard(chart, (value) => figure(column, value)));
}

// Only this row is drawn again, so that the focus stays on it.
function toggle(line, row) {
  if (!getSelection().isCollapsed && line.contains(getSelection().anchorNode)) return;
  const opening = !view.open.includes(row);
  view.open = opening ? [...view.open, row] : view.open.filter((other) => other !== row);
  setOpen(line, opening && rowDetails(view.tab, row, marked, groups));
  fitTable();
  writeView(tabs, view);
  isTyping = false;
}

// The table is left as it is, so that the focus stays on the row.
function toggleCharted(label) {
  const others = view.charted.filter((other) => other !== label);
  view.charted = others.length < view.charted.length ? others : [...others, label].slice(-MOST_CHARTED);
  drawGroups();
  writeView(tabs, view);
  isTyping = false;
}

function showRow(tab, row) {
  change({ tab, search: "", sort: "", page: Math.floor(row / PAGE_ROWS), open: [row] });
  document.querySelector(".open").scrollIntoView({ block: "center" });
  document.querySelector(".open .opener").focus();
}

function sortBy(name) {
  const descending = view.sort === name ? !view.descending : view.tab.isNumber(name) && name !== "rank";
  change({ sort: name, descending, page: 0 });
}

function showTab(tab) {
  if (tab !== view.tab) change({ tab, sort: tab.shown.find(({ name }) => name === view.sort)?.name ?? "", page: 0, open: [] });
}

function turnTo(page) {
  change({ page });
  showTopOf(byId("tables"));
}

function download() {
  const { table, columns, file } = view.tab;
  const href = URL.createObjectURL(new Blob([toCsv(table, columns, rows, formula)], { type: "text/csv" }));
  element("a", { href, download: file.replace(".csv", "-view.csv") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

tabButtons.forEach((button, number) => {
  button.onclick = () => showTab(tabs[number]);
  button.onkeydown = (event) => {
    const to = { ArrowLeft: number - 1, ArrowRight: (number + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    showTab(tabs.at(to));
    tabButtons.at(to).focus();
  };
});
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
};
byId("search").oninput = ({ target }) => change({ search: target.value, page: 0 }, true);
byId("download").onclick = download;
onpopstate = () => {
  Object.assign(view, readView(tabs));
  isTyping = false;
  draw();
};
new ResizeObserver(() => (fitTable(true), drawGroups())).observe(byId("search")); // It grows with the window, and with the text.
byId("about").prepend(...charts.map((chart) => chartCard(chart)));
draw();
document.querySelector(".open")?.scrollIntoView({ block: "center" });
