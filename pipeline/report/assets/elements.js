// Small pieces of the page. Strings only ever become text nodes, so page text is never read as markup.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function shown(number, decimals = Number.isInteger(number) ? 0 : 2) {
  if (Number.isNaN(number)) return "";
  return number.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

function barList(bars, longest = Math.max(...bars.map(([, value]) => Math.abs(value))), decimals = undefined) {
  const items = bars.map(([label, value]) => {
    const bar = element("i", { className: value < 0 ? "below" : "" });
    bar.style.setProperty("--size", Math.abs(value) / (longest || 1));
    return element("li", {}, element("span", { title: label }, label), element("b", {}, shown(value, decimals)), bar);
  });
  return element("ul", { className: bars.some(([, value]) => value < 0) ? "bars both-ways" : "bars" }, ...items);
}

function chartCard({ title, caption, bars, decimals }) {
  const drawn = bars.length ? barList(bars, undefined, decimals) : element("p", { className: "caption" }, "No rows.");
  const captioned = caption && element("p", { className: "caption" }, caption);
  return element("section", { className: "card chart" }, element("h2", {}, title), captioned, drawn);
}

// Only a web address is a link.
function address(url) {
  if (!/^https?:\/\//i.test(url)) return element("cite", {}, url);
  const link = element("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url.replace(/^.*?\/\//, ""));
  return element("cite", {}, link);
}
