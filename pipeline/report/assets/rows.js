// The table's header, its lines and what its columns mean.

const canOpen = (tab) => Boolean(tab.table.examples || tab.table.variants || tab.further.length);

function classOf(tab, name) {
  return `${name === tab.label ? "label" : tab.isNumber(name) ? "number" : "text"} column-${name}`;
}

function headerLine(tab, sortBy) {
  const headers = tab.shown.map(({ name, heading }) => {
    const button = element("button", { onclick: () => sortBy(name) }, heading);
    return element("th", { scope: "col", className: classOf(tab, name) }, button);
  });
  return element("tr", {}, ...headers);
}

// From the counts, since the column `top_site_share` is rounded already.
function topSiteShare({ table }, row) {
  const count = table.top_sites?.(row)[0]?.count;
  return percent(count ? count / table.count(row) : (table.top_site_share?.(row) ?? NaN));
}

function cell(tab, column, row) {
  const [{ name, heading }, value] = [column, tab.table[column.name](row)];
  const className = classOf(tab, name);
  if (name === tab.label) {
    return element("th", { scope: "row", className }, canOpen(tab) ? element("button", { className: "opener" }, value) : value);
  }
  const share = name === "top_site" && value && element("small", {}, topSiteShare(tab, row));
  const text = tab.isNumber(name) ? figure(column, value) : name === "page" ? pageName(value) : value;
  const made = element("td", { className }, text, share && " ", share);
  made.dataset.heading = heading;
  return made;
}

function setOpen(line, details) {
  line.querySelector(".opener").ariaExpanded = line.classList.toggle("open", Boolean(details));
  if (line.nextElementSibling?.className === "opened") line.nextElementSibling.remove();
  if (details) line.after(element("tr", { className: "opened" }, element("td", { colSpan: line.cells.length }, details)));
}

function meaningsOf(tab) {
  const explained = [...tab.shown, ...tab.further].filter(({ meaning }) => meaning);
  return explained.map(({ heading, meaning }) => element("div", {}, element("dt", {}, heading), element("dd", {}, meaning)));
}

// Whether the columns fit depends on the job, the font and the text's size, so no fixed width can decide it.
function fitTable(afresh) {
  const [table, room] = [byId("rows"), byId("rows").parentElement];
  if (afresh) table.classList.remove("stacked");
  if (table.offsetWidth > room.clientWidth) table.classList.add("stacked");
}
