// JSON.parse will not do for section 7: it hides repeated keys, reads 1.0 as 1, and cannot say where a value ends.

const MAX_DEPTH = 100;
const SPACE = /[ \t\n\r]*/y;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/y;
const WORD = /true|false|null/y;
const NUMBER = /-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/y;
const LONE_SURROGATE = /\p{Surrogate}/u;

class Parser {
  flawed = false;

  constructor(text, at) {
    this.text = text;
    this.at = at;
  }

  match(pattern) {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (!found) throw new SyntaxError("unexpected text");
    this.at = pattern.lastIndex;
    return found[0];
  }

  take(mark) {
    this.match(SPACE);
    if (this.text[this.at] !== mark) return false;
    this.at++;
    return true;
  }

  expect(mark) {
    if (!this.take(mark)) throw new SyntaxError(`expected ${mark}`);
  }

  string() {
    this.match(SPACE);
    const string = JSON.parse(this.match(STRING));
    this.flawed ||= LONE_SURROGATE.test(string);
    return string;
  }

  number() {
    const digits = this.match(NUMBER);
    this.flawed ||= /[.eE]/.test(digits);
    return Number(digits);
  }

  members(closer, depth, readOne) {
    if (depth >= MAX_DEPTH) throw new RangeError("nested too deeply");
    if (this.take(closer)) return;
    do readOne();
    while (this.take(","));
    this.expect(closer);
  }

  value(depth) {
    if (this.take("[")) {
      const list = [];
      this.members("]", depth, () => list.push(this.value(depth + 1)));
      return list;
    }
    if (this.take("{")) {
      const object = Object.create(null); // so that "__proto__" is a key like any other
      this.members("}", depth, () => {
        const key = this.string();
        this.flawed ||= key in object;
        this.expect(":");
        object[key] = this.value(depth + 1);
      });
      return object;
    }
    const first = this.text[this.at];
    if (first === '"') return this.string();
    return "tfn".includes(first) ? JSON.parse(this.match(WORD)) : this.number();
  }
}

/**
 * The `value` that starts here, if any, and the `end` of what was read. It is `flawed` if it holds a repeated key,
 * a lone surrogate, a fraction or an exponent.
 */
export function parseAt(text, start) {
  const parser = new Parser(text, start);
  try {
    const value = parser.value(0);
    return { value, flawed: parser.flawed, end: parser.at };
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    return { tooDeep: error instanceof RangeError, end: parser.at };
  }
}
