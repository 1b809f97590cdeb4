// node verify.mjs FILE...
// Prints one JSON object a line for each game: the fields of `expected` in section 8 of SPEC.md, the game's `files`,
// and the `file` that `line` is in, if any.
import { closeSync, openSync, readSync } from "node:fs";
import { MAX_BYTES, readRecords } from "./reader.mjs";
import { judgeFiles } from "./verdict.mjs";

const WRONG_INPUT = 2;
const EXIT_CODES = { finished: 0, unfinished: 3, cheated: 4, damaged: 5, unsupported: 6 };
const buffer = Buffer.alloc(MAX_BYTES + 1);

/** Reads one byte past the limit and no more, so that a huge or endless file costs nothing. */
function readStart(name) {
  const descriptor = openSync(name, "r");
  try {
    let length = 0;
    for (let count = 1; count > 0 && length < buffer.length; length += count) {
      count = readSync(descriptor, buffer, length, buffer.length - length, null);
    }
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}

function raiseExitCode(code) {
  process.exitCode = Math.max(process.exitCode ?? 0, code);
}

function complain(message) {
  console.error(message);
  raiseExitCode(WRONG_INPUT);
}

const names = process.argv.slice(2);
if (names.length === 0) complain("usage: node verify.mjs FILE...");

const files = [];
for (const name of names) {
  try {
    const records = readRecords(readStart(name));
    if (records) files.push({ name, records });
    else complain(`${name}: not a transcript`);
  } catch (error) {
    if (!error.syscall) throw error;
    complain(`${name}: cannot be read (${error.code})`);
  }
}
for (const result of judgeFiles(files)) {
  console.log(JSON.stringify(result));
  raiseExitCode(EXIT_CODES[result.verdict]);
}
