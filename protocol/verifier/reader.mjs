// Section 7: from a file's bytes to JSON values and their lines.
// JSON.parse will not do: it hides repeated keys, reads 1.0 as 1, and cannot say where a value ends.

export const MAX_BYTES = 2 * 1024 * 1024;
const MAX_VALUES = 1000;
const MAX_DEPTH = 32;

const OTHER_FORMAT = /^[ \t\n\r]*(?:<|PK\x03\x04|\{\\rtf|\[[ \t\n\r]*\{[ \t\n\r]*")/; // HTML, zip, RTF, a list
const PACKED = /^[ \t\n\r]*(?:\x1f\ufffd|BZh[1-9]1AY|\ufffd7zXZ|7z\ufffd|Rar!\x1a)|\0ustar/;
const QUOTED = /(?<![^\n])[ \t]*>[^\n]*(?:"signature"|"seed_commitment"|x-chicago-transcript)/;
const MAIL = /(?<![^\n])Content-Transfer-Encoding: (?:quoted-printable|base64)/;
const PAGE = /^[ \t\n\r]*</;
const CARRIED = /<script type="application\/x-chicago-transcript">([A-Za-z0-9+/= \t\n\r]*)<\/script>/g;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const LANDMARK = /"(?:signature|seed_commitment)"[ \t\n\r]*:[ \t\n\r]*"[0-9a-f]{16}/;
const TRACE = /((?<![^\n])[ \t]*\{|\{[ \t\n\r]*")|"[a-z_]+"[ \t\n\r]*:|"\}|\0/g;
const SPACE = /[ \t\n\r]*/y;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const SCALAR = /true|false|null|-?(?:0|[1-9][0-9]{0,99}(?![0-9]))(?![.eE])/y;
const LONE_SURROGATE = /\p{Surrogate}/u;

function decode(bytes) {
  const [a, b] = bytes;
  if (a === 0 || (a === 0xfe && b === 0xff)) return new TextDecoder("utf-16be").decode(bytes);
  if (b === 0 || (a === 0xff && b === 0xfe)) return new TextDecoder("utf-16le").decode(bytes);
  return new TextDecoder("utf-8").decode(bytes);
}

/** The text of the transcript that a web page carries. Any other text stays as it is. */
function unwrap(text) {
  const found = PAGE.test(text) || !LANDMARK.test(text) ? [...text.matchAll(CARRIED)] : [];
  if (found.length !== 1) return text;
  const digits = found[0][1].replace(/\s/g, "");
  return digits.length % 4 === 0 && BASE64.test(digits) ? decode(Buffer.from(digits, "base64")) : text;
}

/** Throws SyntaxError on an unreadable value. */
class Parser {
  at = 0;

  constructor(text) {
    this.text = text;
  }

  match(pattern) {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (!found) throw new SyntaxError("unexpected text");
    this.at = pattern.lastIndex;
    return found[0];
  }

  /** The next character that is not white space; undefined at the end. */
  peek() {
    this.match(SPACE);
    return this.text[this.at];
  }

  take(mark) {
    if (this.peek() !== mark) return false;
    this.at++;
    return true;
  }

  expect(mark) {
    if (!this.take(mark)) throw new SyntaxError(`expected ${mark}`);
  }

  string() {
    this.match(SPACE);
    const string = JSON.parse(this.match(STRING));
    if (LONE_SURROGATE.test(string)) throw new SyntaxError("lone surrogate");
    return string;
  }

  members(closer, depth, readOne) {
    if (depth >= MAX_DEPTH) throw new SyntaxError("nested too deeply");
    if (this.take(closer)) return;
    do readOne();
    while (this.take(","));
    this.expect(closer);
  }

  value(depth = 0) {
    if (this.take("[")) {
      const list = [];
      this.members("]", depth, () => list.push(this.value(depth + 1)));
      return list;
    }
    if (this.take("{")) {
      const object = Object.create(null); // so that "__proto__" is a key like any other
      this.members("}", depth, () => {
        const key = this.string();
        if (key in object) throw new SyntaxError("repeated key");
        this.expect(":");
        object[key] = this.value(depth + 1);
      });
      return object;
    }
    return this.peek() === '"' ? this.string() : JSON.parse(this.match(SCALAR));
  }
}

function traceFrom(text, at) {
  TRACE.lastIndex = at;
  return TRACE.exec(text);
}

/** A list of {line, value}, where an unreadable value is undefined and comes last; or null for no transcript. */
export function readRecords(bytes) {
  if (bytes.length > MAX_BYTES) return null;
  const text = unwrap(decode(bytes));
  if ([OTHER_FORMAT, PACKED, QUOTED, MAIL].some((form) => form.test(text)) || !LANDMARK.test(text)) return null;

  const parser = new Parser(text);
  const records = [];
  let line = 1;
  let counted = 0;
  let trace = traceFrom(text, 0);
  parser.at = trace[1] ? trace.index : text.lastIndexOf("\n", trace.index) + 1;
  for (let end = parser.at; parser.peek() !== undefined; end = parser.at) {
    if (trace && trace.index < end) trace = traceFrom(text, end);
    const apart = parser.peek() === "`" || text.slice(end, parser.at).includes("\n");
    if (!trace && apart && parser.peek() !== "{") break; // text after the game
    for (; counted < parser.at; counted++) if (text[counted] === "\n") line++;
    try {
      if (records.length === MAX_VALUES) throw new SyntaxError("too many values");
      records.push({ line, value: parser.value() });
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      records.push({ line, value: undefined });
      break;
    }
  }
  return records;
}
