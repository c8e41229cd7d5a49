// Small pieces of the page. Strings only ever become text nodes, so page text is never read as markup.

const byId = (id) => document.getElementById(id);
const caption = (...children) => element("p", { className: "caption" }, ...children);
const counted = (number, noun) => `${shown(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (Number.isNaN(share) ? "" : share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const finePercent = (share) => `${(100 * share).toLocaleString("en", { maximumSignificantDigits: 2 })}%`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function shown(number, whole = Number.isInteger(number)) {
  if (Number.isNaN(number)) return "";
  if (number && Math.abs(number) < 0.1) return number.toLocaleString("en", { maximumSignificantDigits: 2 });
  return number.toLocaleString("en", { minimumFractionDigits: whole ? 0 : 2, maximumFractionDigits: 2 });
}

function figure({ name, whole }, number) {
  return name === "share" ? finePercent(number) : name.endsWith("share") ? percent(number) : shown(number, whole);
}

function barList(bars, longest = Math.max(...bars.map(([, value]) => Math.abs(value) || 0)), written = shown) {
  const items = bars.map(([label, value]) => {
    const bar = element("i", { className: value < 0 ? "below" : "" });
    bar.style.setProperty("--size", Math.abs(value) / longest || 0);
    return element("li", {}, element("span", {}, label), element("b", {}, written(value)), bar);
  });
  return element("ul", { className: bars.some(([, value]) => value < 0) ? "bars both-ways" : "bars" }, ...items);
}

function chartCard(chart, written) {
  const drawn = chart.bars.length ? barList(chart.bars, undefined, written) : caption("No rows.");
  return element("section", { className: "card chart" }, element("h2", {}, chart.title), chart.caption && caption(chart.caption), drawn);
}

// A page's name. Only a web address is a link.
function pageName(name) {
  if (!/^https?:\/\//i.test(name)) return name;
  return element("a", { href: name, target: "_blank", rel: "noopener noreferrer" }, name.replace(/^.*?\/\//, ""));
}

// Previous and Next stay in the order of the Tab key when they lead nowhere, so that the focus is never lost.
function setPager(previous, next, page, pages, turnTo) {
  for (const [button, to] of [[previous, page - 1], [next, page + 1]]) {
    const leads = to >= 0 && to < pages;
    button.ariaDisabled = !leads;
    button.onclick = () => leads && turnTo(to);
  }
}

function showTopOf(target) {
  if (target.getBoundingClientRect().top < 0) target.scrollIntoView();
}
