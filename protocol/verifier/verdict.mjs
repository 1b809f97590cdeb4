// Section 8: from the records of some files to one verdict for each game.
import { enc, hash, isSigned, isSound, utf8 } from "./bytes.mjs";
import { advance, begin, isResignation, other } from "./referee.mjs";
import { afterForcedPlacement, outOfReach, richer } from "./rules.mjs";
import { isRecord } from "./schema.mjs";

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
const isEntryZero = (value) => isRecord(value) && value.type === "entry" && value.body.number === 0;

function isUnsupported(value) {
  const actions = value?.body?.actions;
  if (!Array.isArray(actions)) return false;
  const { version, rules_version: rulesVersion, requires } = actions[0] ?? {};
  if (!isCount(version) || !isCount(rulesVersion)) return false;
  if (!Array.isArray(requires) || requires.some((name) => typeof name !== "string")) return false;
  return version !== 1 || rulesVersion !== 1 || requires.length > 0;
}

function startsAGame(entry) {
  if (!isEntryZero(entry)) return false;
  const { previous, game, seat, actions } = entry.body;
  if (previous !== null || game !== null || seat !== "host") return false;
  if (actions.length !== 1 || actions[0].type !== "offer") return false;
  const { host, guest } = actions[0];
  return isSound(host.key) && isSound(guest.key) && isSigned(host.key, "sign-entry", hashOf(entry), entry.signature);
}

class Chain {
  offence = null;
  damage = null;
  notes = new Set();

  constructor(first) {
    this.hashes = [hashOf(first)];
    this.state = begin(this.hashes[0], first.body.actions[0]);
  }

  /** One row of the table in section 8. Changes nothing, because evidence is judged by it too. */
  judge(entry) {
    const { body } = entry;
    const { game, offer } = this.state;
    const id = hashOf(entry);
    if (body.game !== null && body.game !== game) return { is: "damage" };
    if (!isSigned(offer[body.seat].key, "sign-entry", id, entry.signature)) return { is: "damage" };
    if (this.hashes.includes(id)) return { is: "repeat", id };
    const place = this.hashes.indexOf(body.previous) + 1;
    if (body.game === null || place === 0) return { is: "damage" };
    const state = place === this.hashes.length && body.number === place && advance(this.state, body);
    return state ? { is: "accepted", id, state } : { is: "offence", seat: body.seat, place };
  }

  judgeRecord(record) {
    if (!isRecord(record)) return { is: "damage" };
    if (record.type === "entry") return this.judge(record);
    if (record.type === "evidence") {
      const finding = this.judge(record.entry);
      return finding.is === "offence" ? finding : { is: "damage" };
    }
    const valid = record.game === this.state.game && isResignation(this.state, record.seat, record.signature);
    return valid ? { is: "note", id: record.seat } : { is: "damage" };
  }

  read({ name, records }) {
    const held = new Set(); // what this file has held, as only a repeat within one file is damage
    for (const { line, value } of records) {
      const { is, id, state, seat, place } = this.judgeRecord(value);
      if (is === "damage" || held.has(id)) {
        this.damage ??= { file: name, line };
      } else if (is === "offence") {
        if (!this.offence || place < this.offence.place) this.offence = { file: name, line, seat, place };
      } else {
        held.add(id);
      }
      if (is === "note") this.notes.add(id);
      if (is === "accepted") {
        this.hashes.push(id);
        this.state = state;
      }
    }
  }

  outcome() {
    const { table, players, over, winner, resigned } = this.state;
    const wonBy = (player, by) => ({ winner: player, by, seat: player && (players.host === player ? "host" : "guest") });
    const lostBy = (seat, by) => wonBy(players[other(seat)], by);
    if (this.hashes.length === 1 && this.offence?.seat !== "guest") return null;
    if (this.offence) return lostBy(this.offence.seat, "forfeit");
    if (over) return wonBy(winner, resigned ? "resignation" : "play");
    if (this.notes.size === 1) return lostBy([...this.notes][0], "resignation");
    const leader = table && outOfReach(table);
    if (leader) return wonBy(leader, "lead");
    const last = table && afterForcedPlacement(table);
    return last ? wonBy(richer(last), "play") : null;
  }

  result() {
    const { game, table, players, author, over, winner } = this.state;
    const money = table ? { tony: table.tony.money, tino: table.tino.money } : NO_GAME.money;
    const base = { ...NO_GAME, game, entries: this.hashes.length, money, outcome: this.outcome() };
    if (this.offence) {
      const { seat, place, line, file } = this.offence;
      return { ...base, verdict: "cheated", cheat: { by: players[seat], entry: place }, line, file };
    }
    if (this.damage) return { ...base, verdict: "damaged", ...this.damage };
    if (over) return { ...base, verdict: "finished", winner };
    return { ...base, verdict: "unfinished", next: players[author] };
  }
}

function judgeCopies(copies) {
  const { name: file, records: [{ line, value }] } = copies[0];
  if (isUnsupported(value)) return { ...NO_GAME, verdict: "unsupported", line, file };
  // Any copy will do, or one with a spoilt signature could hide the others by coming first.
  if (!copies.some(({ records }) => startsAGame(records[0].value))) return { ...NO_GAME, verdict: "damaged", line, file };
  const chain = new Chain(value);
  for (const copy of copies) chain.read(copy);
  return chain.result();
}

/** Takes a list of {name, records}, and gives the games in the order of their first files. */
export function judgeFiles(files) {
  const games = new Map();
  for (const file of files) {
    const first = file.records[0].value;
    const key = isEntryZero(first) ? hashOf(first) : file; // a file that has no entry 0 is a copy of nothing
    games.set(key, [...(games.get(key) ?? []), file]);
  }
  return [...games.values()].map((copies) => ({ ...judgeCopies(copies), files: copies.map(({ name }) => name) }));
}
