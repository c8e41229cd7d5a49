// The two cards of a grouped run: chosen rows over time, and the groups side by side.

const CHARTED_AT_FIRST = 3;
const ROWS_OF_A_GROUP = 6;

const seriesOf = (tab, row) => (row < tab.listed ? tab.table.series(row) : null);

function seriesCalled(tabs, label) {
  for (const tab of tabs) {
    for (let row = 0; row < tab.listed; row++) if (tab.table[tab.label](row) === label) return seriesOf(tab, row);
  }
}

function seriesCell(groups, tab, row, charted, toggle) {
  const [series, label] = [seriesOf(tab, row), tab.table[tab.label](row)];
  let content = series && smallChart(groups, series);
  if (series && groups.by_time) {
    const ariaLabel = `Chart “${label}”. ${content.ariaLabel}`;
    content = element("button", { ariaLabel, ariaPressed: charted.includes(label), onclick: () => toggle(label) }, content);
    content.dataset.label = label;
  }
  return element("td", { className: "column-series" }, content);
}

function drawOverTime(groups, tabs, { tab, charted }, onPage, toggle) {
  const chosen = charted.map((label) => [label, seriesCalled(tabs, label)]).filter(([, series]) => series);
  const first = new Map(onPage.map((row) => [tab.table[tab.label](row), seriesOf(tab, row)]).filter(([, series]) => series));
  const lines = chosen.length ? chosen : [...first].slice(0, CHARTED_AT_FIRST);
  const remove = (label) => (toggle(label), byId("over-time").focus());
  byId("charted").textContent = `${chosen.length ? "The rows that you chose" : "The table's first rows"}. Press a row's small chart to choose it, up to ${MOST_CHARTED}.`;
  const room = (2 * byId("lines").clientWidth) / parseFloat(getComputedStyle(byId("lines")).fontSize);
  byId("lines").replaceChildren(...timeChart(groups, lines, chosen.length ? remove : null, room));
  for (const button of document.querySelectorAll(".column-series button")) button.ariaPressed = charted.includes(button.dataset.label);
}

// Many groups that are not periods are easier to find with the largest first.
function rowsByGroup(groups, { table, listed }) {
  const found = new Map();
  for (let row = 0; row < listed; row++) found.get(table.group(row))?.push(row) ?? found.set(table.group(row), [row]);
  const size = ([, [row]]) => table.group_pages(row);
  return groups.by_time || found.size <= 12 ? [...found] : [...found].sort((one, other) => size(other) - size(one));
}

function drawSideBySide(groups, tab, view, change, showRow) {
  const { table } = tab;
  groups.rows ??= rowsByGroup(groups, tab);
  const found = groups.rows.filter(([name]) => folded(name).includes(folded(view.group.trim())));
  const atOnce = Math.max(2 * Math.floor(byId("sides").clientWidth / 220), 3);
  const page = Math.floor(Math.max(Math.min(view.firstGroup, found.length - 1), 0) / atOnce);
  const sides = found.slice(page * atOnce, (page + 1) * atOnce).map(([name, rows]) => {
    const link = (row) => element("button", { onclick: () => showRow(tab, row) }, table.phrase(row));
    const bars = rows.slice(0, ROWS_OF_A_GROUP).map((row) => [link(row), table.share(row)]);
    const size = element("small", {}, counted(table.group_pages(rows[0]), "page"));
    const title = groups.by_time || Number.isNaN(Number(name)) ? name : `${groups.noun} ${name}`;
    return element("div", {}, element("h3", {}, title, " ", size), barList(bars, undefined, finePercent));
  });
  byId("sides").replaceChildren(...sides);
  const place = `${shown(page * atOnce + 1)}–${shown(page * atOnce + sides.length)} of ${shown(found.length)}`;
  const others = groups.size - groups.rows.length;
  const rest = others ? `. ${counted(others, "more group")}, smaller or with nothing typical: see groups.csv` : "";
  byId("sides-status").textContent = (sides.length ? place : "No groups") + rest;
  byId("find-group").hidden = groups.rows.length <= atOnce;
  if (byId("find-group").value !== view.group) byId("find-group").value = view.group;
  byId("find-group").oninput = ({ target }) => change({ group: target.value, firstGroup: 0 }, true);
  const buttons = [byId("earlier-groups"), byId("more-groups")];
  for (const button of buttons) button.hidden = groups.rows.length <= atOnce;
  setPager(...buttons, page, found.length / atOnce, (to) => (change({ firstGroup: to * atOnce }), showTopOf(byId("side-by-side"))));
}
