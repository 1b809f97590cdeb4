// Section 7: from a file's bytes to its records and its damage, each with its line.
import { parseAt } from "./json.mjs";

export const MAX_BYTES = 2 * 1024 * 1024;
const MAX_RECORDS = 1000;
const MAX_PLACES = 2000;
const TYPES = ["entry", "note", "evidence"];

const ENCODINGS = [
  [/^0000/, "utf-32be"],
  [/^(fffe|..00)0000/, "utf-32le"],
  [/^(feff|00)/, "utf-16be"],
  [/^(fffe|..00)/, "utf-16le"],
  [/^/, "utf-8"],
];
const PLACE = /(?:\[[ \t\n\r]*)?\{[ \t\n\r]*"/g;
const TRACE = /\n[ \t]*\{|\{"|"\}|"[a-z_]+"[ \t\n\r]*:/;
const NOT_SPACE = /[^ \t\n\r]/;
const CARRIED = /<script type="application\/x-chicago-transcript">([A-Za-z0-9+/= \t\n\r]*)<\/script>/g;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

function decode(bytes) {
  const [, encoding] = ENCODINGS.find(([start]) => start.test(bytes.toString("hex", 0, 4)));
  if (!encoding.startsWith("utf-32")) return new TextDecoder(encoding).decode(bytes);
  const unitAt = (at) => (encoding === "utf-32le" ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at));
  let text = ""; // TextDecoder has no UTF-32
  for (let at = 0; at < bytes.length; at += 4) {
    const code = at + 4 > bytes.length ? 0xfffd : unitAt(at);
    text += code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? "\ufffd" : String.fromCodePoint(code);
  }
  return text.replace(/^\ufeff/, "");
}

/** Yields {start, end, value, flawed} for each record. */
function* findRecords(text) {
  let searched = 0;
  for (let at = 0, places = 0; places < MAX_PLACES && searched <= 2 * MAX_BYTES; places++) {
    PLACE.lastIndex = at;
    const start = PLACE.exec(text)?.index;
    if (start === undefined) return;
    const { value, flawed, tooDeep, end } = parseAt(text, start);
    searched += end - start;
    if (TYPES.includes(value?.type)) yield { start, end, value, flawed };
    if (tooDeep) at = text.indexOf("\n", end) + 1 || text.length;
    else at = value ? end : start + 1;
  }
}

/** Where this stray text is damage, or -1. */
function damageIn(stray, isBetweenRecords) {
  const trace = TRACE.exec(stray);
  if (trace) return trace.index + trace[0].length - trace[0].trimStart().length;
  return isBetweenRecords ? stray.search(NOT_SPACE) : -1;
}

function readText(decoded) {
  const text = `\n${decoded}`; // so that line 1 begins as any other does
  const items = [];
  let line = 0;
  let counted = 0;
  let end = 0;
  let records = 0;
  let isTranscript = false;

  function add(at, record) {
    for (; counted < at; counted++) if (text[counted] === "\n") line++;
    items.push({ line, ...record });
  }

  function addStray(stray, isBetweenRecords) {
    const at = damageIn(stray, isBetweenRecords);
    if (at >= 0) add(end + at);
  }

  for (const record of findRecords(text)) {
    const stray = text.slice(end, record.start);
    addStray(stray, records > 0);
    if (++records > MAX_RECORDS) {
      add(record.start);
      return isTranscript ? items : null;
    }
    isTranscript ||= !NOT_SPACE.test(stray.slice(stray.lastIndexOf("\n") + 1));
    add(record.start, { value: record.value, flawed: record.flawed });
    end = record.end;
  }
  addStray(text.slice(end), false);
  return isTranscript ? items : null;
}

function readPage(text) {
  const runs = [...text.matchAll(CARRIED)];
  if (runs.length !== 1) return null;
  const digits = runs[0][1].replace(/\s/g, "");
  return digits.length % 4 === 0 && BASE64.test(digits) ? readText(decode(Buffer.from(digits, "base64"))) : null;
}

/** A list of {line, value, flawed}, where damage that is no record has no value; or null for no transcript. */
export function readRecords(bytes) {
  if (bytes.length > MAX_BYTES) return null;
  const text = decode(bytes);
  return readText(text) ?? readPage(text);
}
