// Section 8: from the records of some files to one verdict for each game.
import { enc, hash, isSigned, isSound, utf8 } from "./bytes.mjs";
import { outcomeOf } from "./outcome.mjs";
import { advance, begin, isResignation } from "./referee.mjs";
import { fitsSchema } from "./schema.mjs";

const NO_GAME = {
  verdict: null,
  game: null,
  entries: 0,
  winner: null,
  money: { tony: 0, tino: 0 },
  next: null,
  cheat: null,
  outcome: null,
  line: null,
};

const hashOf = (entry) => hash("entry", utf8(enc(entry.body)));
const isCount = (value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
const gameNamed = (record) => (record.body?.number === 0 ? hashOf(record) : (record.body ?? record).game);

function isUnsupported(value) {
  const actions = value.body?.actions;
  if (!Array.isArray(actions)) return false;
  const { version, rules_version: rulesVersion, requires } = actions[0] ?? {};
  if (!isCount(version) || !isCount(rulesVersion)) return false;
  if (!Array.isArray(requires) || requires.some((name) => typeof name !== "string")) return false;
  return version !== 1 || rulesVersion !== 1 || requires.length > 0;
}

function startsAGame(entry) {
  const { number, previous, game, seat, actions } = entry.body;
  if (number !== 0 || previous !== null || game !== null || seat !== "host") return false;
  if (actions.length !== 1 || actions[0].type !== "offer" || isUnsupported(entry)) return false;
  const { host, guest } = actions[0];
  return isSound(host.key) && isSound(guest.key) && isSigned(host.key, "sign-entry", hashOf(entry), entry.signature);
}

class Chain {
  offence = null;
  notes = new Set();
  waiting = [];

  constructor(offer) {
    const id = hashOf(offer);
    this.links = [{ id, seat: "host", state: begin(id, offer.body.actions[0]) }];
  }

  get state() {
    return this.links.at(-1).state;
  }

  /** One row of the table in section 8. Changes nothing, because evidence is judged by it too. */
  judge(entry) {
    const { body } = entry;
    const { game, offer } = this.state;
    const id = hashOf(entry);
    if ((body.game ?? game) !== game) return { is: "damage" };
    if (!isSigned(offer[body.seat].key, "sign-entry", id, entry.signature)) return { is: "damage" };
    if (this.links.some((link) => link.id === id)) return { is: "repeat" };
    if (body.game === null) return { is: "damage" };
    const place = this.links.findIndex((link) => link.id === body.previous) + 1;
    if (place === 0) return { is: "waiting" };
    const state = place === this.links.length && body.number === place && advance(this.state, body);
    return state ? { is: "accepted", id, state } : { is: "offence", place };
  }

  blame(seat, place, where) {
    if (!this.offence || place < this.offence.place) this.offence = { seat, place, where };
  }

  /** Like `takeNote`, this gives false for damage. */
  takeEntry(entry, where) {
    const { is, id, state, place } = this.judge(entry);
    const { seat } = entry.body;
    if (is === "offence") this.blame(seat, place, where);
    if (is === "waiting") this.waiting.push({ entry, where });
    if (is === "accepted") {
      this.links.push({ id, seat, state });
      const followers = this.waiting.filter((next) => next.entry.body.previous === id);
      for (const next of followers) this.takeEntry(next.entry, next.where);
    }
    return is !== "damage" && is !== "waiting";
  }

  takeNote({ game, seat, signature }) {
    const valid = game === this.state.game && isResignation(this.state, seat, signature);
    if (valid) this.notes.add(seat);
    return valid;
  }

  takeEvidence({ entry }, where) {
    const { is, place } = this.judge(entry);
    if (is === "offence") this.blame(entry.body.seat, place, where);
  }

  result(damage) {
    const { game, table, players, author, over } = this.state;
    const money = table ? { tony: table.tony.money, tino: table.tino.money } : NO_GAME.money;
    const outcome = outcomeOf(this.links, this.notes, this.offence);
    const base = { ...NO_GAME, game, entries: this.links.length, money, outcome };
    if (this.offence) {
      const { seat, place, where } = this.offence;
      return { ...base, verdict: "cheated", cheat: { by: players[seat], entry: place }, ...where };
    }
    if (damage) return { ...base, verdict: "damaged", ...damage };
    if (over) return { ...base, verdict: "finished", winner: outcome.winner };
    return { ...base, verdict: "unfinished", next: players[author] };
  }
}

/** Gives each item that was read its `where`, and its `record` unless that is malformed or of a later format. */
function asCopy({ name, records }) {
  const first = records.find(({ value }) => value);
  const later = !first.flawed && isUnsupported(first.value) ? first : null;
  const items = records.map((item) => ({
    where: { file: name, line: item.line },
    record: item.value && !item.flawed && item !== later && fitsSchema(item.value) ? item.value : null,
  }));
  return { name, items, game: gameOf(items), unsupported: later && { file: name, line: later.line } };
}

function gameOf(items) {
  const names = items.map(({ record }) => record && gameNamed(record)).filter(Boolean);
  return names.find((name, at) => names.indexOf(name) < at) ?? names[0];
}

function judgeCopies(copies) {
  const items = copies.flatMap((copy) => copy.items);
  const ofType = (type) => items.filter(({ record }) => record?.type === type);
  const offer = ofType("entry").find(({ record }) => gameNamed(record) === copies[0].game && startsAGame(record));
  if (!offer) {
    const where = copies.find(({ unsupported }) => unsupported)?.unsupported;
    return { ...NO_GAME, verdict: where ? "unsupported" : "damaged", ...(where ?? items[0].where) };
  }

  const chain = new Chain(offer.record);
  const sound = new Set();
  for (const copy of copies) {
    const held = new Set([null]); // entry 0's `previous`, then this file's hashes, and the seats of its notes
    for (const item of copy.items) {
      const { record, where } = item;
      if (!record || record.type === "evidence") continue;
      const isNote = record.type === "note";
      const id = isNote ? record.seat : hashOf(record);
      const taken = isNote ? chain.takeNote(record) : chain.takeEntry(record, where);
      if (taken && !held.has(id) && (isNote || held.has(record.body.previous))) sound.add(item);
      held.add(id);
    }
  }
  // No evidence is sound: it is damage, unless it is an offence, which outranks damage.
  for (const { record, where } of ofType("evidence")) chain.takeEvidence(record, where);
  return chain.result(items.find((item) => !sound.has(item))?.where);
}

/** Takes a list of {name, records}, and gives the games in the order of their first files. */
export function judgeFiles(files) {
  const games = new Map();
  for (const copy of files.map(asCopy)) {
    const key = copy.game ?? copy; // a file that names no game is judged alone
    games.set(key, [...(games.get(key) ?? []), copy]);
  }
  return [...games.values()].map((copies) => ({ ...judgeCopies(copies), files: copies.map(({ name }) => name) }));
}
