// A row's share of each group's pages: as a small chart in its line, as bars when it is open, and as lines over time.

const MOST_CHARTED = 6;
const WIDEST_GAP = 3;

const slotName = ({ first, last }) => (first === last ? first : `${first} to ${last}`);

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Give each slot its place `x`. A long gap is drawn short, so that one stray date does not squeeze all the others.
function layOut(groups) {
  const mean = groups.slots.reduce((sum, { pages }) => sum + pages, 0) / groups.slots.length;
  let x = -1;
  for (const slot of groups.slots) {
    slot.x = x += 1 + Math.min(slot.gap, WIDEST_GAP);
    slot.isThin = slot.pages < Math.min(mean / 4, 30);
  }
  groups.width = x + 1;
}

function pointsOf({ slots }, series) {
  const held = new Map(series.map(({ slot, pages }) => [slot, pages]));
  return slots.map((slot, at) => ({ ...slot, held: held.get(at) ?? 0, share: (held.get(at) ?? 0) / slot.pages }));
}

// One page of two must not set the scale for all the rest.
const highest = (points) => Math.max(...points.map(({ share, isThin }) => (isThin ? 0 : share)), 0) || Math.max(...points.map(({ share }) => share), 0);

function smallChart(groups, series) {
  const points = pointsOf(groups, series);
  const [top, width] = [highest(points), groups.width > 40 ? 1 : 0.8];
  const bar = ({ x }, height) => `M${x} 20h${width}v${-height}h${-width}z`;
  const bars = (thin) => points.filter(({ isThin, held }) => held && isThin === thin).map((point) => bar(point, 1 + 19 * Math.min(point.share / top, 1)));
  const peak = points.find(({ share }) => share === top);
  const said = top ? `Highest in ${slotName(peak)}: ${finePercent(top)} of pages` : "On none of their pages";
  const parts = { base: points.map((point) => bar(point, 1)), thin: bars(true), held: bars(false) };
  const paths = Object.entries(parts).map(([name, steps]) => drawing("path", { class: name, d: steps.join("") }));
  const size = { viewBox: `0 0 ${groups.width} 20`, preserveAspectRatio: "none" };
  return drawing("svg", { class: "small-chart", role: "img", "aria-label": said, ...size }, drawing("title", {}, said), ...paths);
}

function sharesByGroup(groups, series) {
  let points = pointsOf(groups, series);
  const isAll = points.length <= 12;
  if (!isAll) points = points.filter(({ held }) => held).sort((one, other) => other.held - one.held).slice(0, 8);
  const bars = points.map((point) => [element("span", {}, slotName(point), " ", element("small", {}, `${shown(point.held)} of ${counted(point.pages, "page")}`)), point.share]);
  const title = isAll ? `Share of pages, by ${groups.noun}` : `On most pages, by ${groups.noun}`;
  return bars.length > 0 && element("div", {}, element("h3", {}, title), barList(bars, undefined, finePercent));
}

function lineOf(points, top, number) {
  const at = ({ x, share }) => `${x + 0.5} ${100 - (100 * Math.min(share, top)) / top}`;
  const joins = (point, before) => before && !before.isThin && point.x === before.x + 1;
  const line = points.map((point, step) => (point.isThin ? "" : `${joins(point, points[step - 1]) ? "L" : `M${at(point)}L`}${at(point)}`));
  const dots = (wanted) => points.filter(wanted).map((point) => `M${at(point)}h0`).join("");
  const isAlone = (point, step) => !joins(point, points[step - 1]) && !(points[step + 1] && !points[step + 1].isThin && joins(points[step + 1], point));
  return drawing(
    "g",
    { class: `line-${number}` },
    drawing("path", { d: line.join("") }),
    drawing("path", { class: "dots", d: dots((point, step) => !point.isThin && (points.length <= 12 || isAlone(point, step))) }),
    drawing("path", { class: "dots thin", d: dots(({ isThin }) => isThin) }),
  );
}

function roundedUp(share) {
  const unit = 10 ** Math.floor(Math.log10(share));
  return unit * [1, 2, 3, 4, 6, 8, 10].find((steps) => steps * unit >= share * 0.9999);
}

// The slots whose names fit under their own points, with no name over another or beyond the ends.
function namedOnAxis({ slots, width }, room) {
  const apart = width / Math.max(Math.floor(room / (slots[0].first.length + 6)), 2);
  const named = [];
  for (const slot of slots) {
    const isInside = Math.min(slot.x + 0.5, width - slot.x - 0.5) >= apart / 3;
    if (isInside && !(slot.x - named.at(-1)?.x < apart)) named.push(slot);
  }
  return named.length ? named : slots.slice(0, 1);
}

// `lines` are labels with their series. With `remove`, the reader chose them. `room` is the width in characters.
function timeChart(groups, lines, remove, room) {
  const all = lines.map(([, series]) => pointsOf(groups, series));
  const [top, { slots }] = [roundedUp(highest(all.flat()) || 0.01), groups];
  const cursor = drawing("path", { class: "cursor" });
  const size = { viewBox: `0 0 ${groups.width} 100`, preserveAspectRatio: "none" };
  const plot = drawing("svg", { "aria-hidden": true, ...size }, cursor, ...all.map((points, number) => lineOf(points, top, number)));
  const [values, when] = [lines.map(() => element("b", {})), element("p", { className: "when" })];
  const keys = lines.map(([label], number) => {
    const swatch = drawing("svg", { class: `line-${number}`, viewBox: "0 0 24 4", "aria-hidden": true }, drawing("path", { d: "M0 2h24" }));
    const cross = remove && element("button", { ariaLabel: `Take “${label}” off the chart`, onclick: () => remove(label) }, "×");
    return element("li", {}, swatch, element("span", {}, label), values[number], cross);
  });
  const slider = element("input", { type: "range", min: 0, max: slots.length - 1, ariaLabel: `The ${groups.noun} to read off` });
  const readOff = (at) => {
    slider.value = at;
    cursor.setAttribute("d", `M${slots[at].x + 0.5} 0v100`);
    when.textContent = `${slotName(slots[at])}, ${counted(slots[at].pages, "page")}`;
    all.forEach((points, number) => (values[number].textContent = `${finePercent(points[at].share)} (${shown(points[at].held)})`));
    slider.ariaValueText = [when.textContent, ...keys.map((key, number) => `${lines[number][0]} ${values[number].textContent}`)].join("; ");
  };
  const slotAt = (x) => Math.max(slots.findLastIndex((slot) => slot.x <= x), 0);
  slider.oninput = () => readOff(Number(slider.value));
  plot.onpointermove = plot.onpointerdown = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    readOff(slotAt(((clientX - left) / width) * groups.width));
  };
  readOff(slots.length - 1);
  const ticks = (className, texts) => element("div", { className, ariaHidden: true }, ...texts.map((text) => element("span", {}, text)));
  const named = namedOnAxis(groups, room);
  const across = ticks("across", named.map(({ first }) => first));
  named.forEach(({ x }, at) => (across.children[at].style.left = `${(100 * (x + 0.5)) / groups.width}%`));
  const notes = [
    slots.some(({ gap }) => gap) && "A break is a time without pages.",
    slots.some(({ isThin }) => isThin) && "A faint dot rests on very few pages, and is drawn no higher than the top.",
  ];
  return [
    element("div", { className: "plot" }, ticks("up", [top, top / 2, 0].map(finePercent)), plot, across, slider),
    when,
    element("ul", { className: "keys" }, ...keys),
    notes.some(Boolean) && caption(notes.filter(Boolean).join(" ")),
  ].filter(Boolean);
}
