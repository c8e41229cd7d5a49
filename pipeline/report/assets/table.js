// The packed rows (see packing.py), as one function for each column: from a row's number to its value.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array, float64: Float64Array };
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

function readColumn(buffer, place) {
  const view = ([type, start, length]) => new ARRAYS[type](buffer, start, length);
  if (place.numbers) {
    const numbers = view(place.numbers);
    return (row) => numbers[row];
  }
  if (place.fields) {
    const fields = mapValues(place.fields, (field) => readColumn(buffer, field));
    return (row) => mapValues(fields, (field) => field(row));
  }
  const offsets = view(place.offsets);
  if (place.entries) {
    const entries = readColumn(buffer, place.entries);
    return (row) => range(offsets[row], offsets[row + 1]).map(entries);
  }
  const [codes, bytes, decoded] = [view(place.codes), view(place.bytes), new Array(offsets.length)];
  decoded[offsets.length - 1] = ""; // The code of a null.
  return (row) => (decoded[codes[row]] ??= utf8.decode(bytes.subarray(offsets[codes[row]], offsets[codes[row] + 1])));
}

async function readTable(layout, base64) {
  const buffer = await inflate(base64);
  const table = mapValues(layout, (place) => readColumn(buffer, place));
  table.example = (row) => table.examples(row)[0]?.text ?? "";
  table.example_url = (row) => table.examples(row)[0]?.url ?? "";
  return table;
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
