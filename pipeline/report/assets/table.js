// The packed rows (see packing.py), as one function for each column: from a row's number to its value.

const INTEGERS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array };
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

async function inflate(base64) {
  let bytes = Uint8Array.fromBase64?.(base64);
  if (!bytes) {
    const characters = atob(base64);
    bytes = new Uint8Array(characters.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  }
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

function range(first, end) {
  return Array.from({ length: end - first }, (_, step) => first + step);
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}

function readArray(buffer, [type, start, length]) {
  if (type === "float64") return new Float64Array(buffer, start, length);
  if (type === "uint8") return new Uint8Array(buffer, start, length);
  const numbers = new INTEGERS[type](length);
  for (let byte = 0; byte < numbers.BYTES_PER_ELEMENT; byte++) {
    const plane = new Uint8Array(buffer, start + byte * length, length);
    for (let at = 0; at < length; at++) numbers[at] |= plane[at] << (8 * byte);
  }
  return numbers;
}

function runningTotals(sizes) {
  const totals = new Uint32Array(sizes.length + 1);
  for (let at = 0; at < sizes.length; at++) totals[at + 1] = totals[at] + sizes[at];
  return totals;
}

function readColumn(buffer, place) {
  if (place.numbers) {
    const numbers = readArray(buffer, place.numbers);
    return (row) => numbers[row];
  }
  if (place.fields) {
    const fields = mapValues(place.fields, (field) => readColumn(buffer, field));
    return (row) => mapValues(fields, (field) => field(row));
  }
  const offsets = runningTotals(readArray(buffer, place.sizes));
  if (place.entries) {
    const entries = readColumn(buffer, place.entries);
    return (row) => (offsets[row] < offsets[row + 1] ? range(offsets[row], offsets[row + 1]).map(entries) : []);
  }
  const [bytes, decoded] = [readArray(buffer, place.bytes), new Array(offsets.length)];
  const text = (code) => (decoded[code] ??= utf8.decode(bytes.subarray(offsets[code], offsets[code + 1])));
  const codes = place.codes && readArray(buffer, place.codes);
  return codes ? (row) => text(codes[row]) : text;
}

// Give each tab its `table`. Its rows are numbered from 0: first those that are listed in full, then the further ones.
async function readTables(tabs, layouts, base64) {
  const buffer = await inflate(base64);
  const [listed, further] = layouts.map((layout) => mapValues(layout, (place) => readColumn(buffer, place)));
  for (const tab of tabs) {
    const table = (tab.table = {});
    tab.isNumber = (name) => tab.stored.includes(name) && Boolean(layouts[0][name].numbers);
    for (const name of tab.stored) {
      const blank = tab.isNumber(name) ? NaN : layouts[0][name].entries ? [] : "";
      const beyond = further[name] ?? (() => blank);
      table[name] = (row) => (row < tab.listed ? listed[name](tab.starts[0] + row) : beyond(tab.starts[1] + row - tab.listed));
    }
    for (const [name, field] of Object.entries(tab.derived)) table[name] = (row) => table.examples(row)[0]?.[field] ?? "";
  }
}

// The same file as the pipeline writes: RFC 4180, and no cell that a spreadsheet would run.
function toCsv(table, columns, rows, formula) {
  const risky = new RegExp(formula, "g");
  const cell = (value) => {
    if (typeof value === "number") return Number.isNaN(value) ? "" : value;
    return value && `"${value.replace(risky, "$1'$2$3").replaceAll('"', '""')}"`;
  };
  const lines = rows.map((row) => columns.map((name) => cell(table[name](row))));
  return `\ufeff${[columns, ...lines].map((cells) => `${cells.join(",")}\r\n`).join("")}`;
}
