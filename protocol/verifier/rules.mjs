// Section 3: the game as an onlooker sees it, who knows how many cards a hand holds but not which.
// A table is plain data, so that the referee can try an entry on a copy.

const CARDS = ["bribe", "tipoff", "detour", "trade", "launder", "overtime", "raid"];
export const TILES = [3, 2, 2, 2, 1, 1, 1, 1, 1, 0, 0, 0];
const STREETS = [..."abcdef123456"];
const CORNERS = [..."123456"].flatMap((row) => [..."abcdef"].map((column) => column + row));
const NUMBERS = [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 6, 7, 7, 8, 8, 9, 10];
const HAND = 3;

export class Illegal extends Error {}

export function need(condition, what) {
  if (!condition) throw new Illegal(what);
}

export const rival = (player) => (player === "tony" ? "tino" : "tony");
export const deckItems = (ruleset) => CARDS.flatMap((card) => Array(ruleset.deck[card]).fill(card));

// A corner is {number} while free, {owner, value} under a tile, and {} as an empty start corner.
const isFree = (corner) => "number" in corner;
const isTile = (corner) => "owner" in corner;
const isEmpty = (corner) => !isFree(corner) && !isTile(corner);
const tilesLeft = (table, player) => TILES.length - table[player].placed;

export function setUp(ruleset, dice) {
  const tokens = dice.shuffled([...NUMBERS, ...Array(6).fill("tony"), ...Array(6).fill("tino")]);
  const rackets = dice.shuffled(ruleset.rackets);
  const chosen = ruleset.start === "chosen";
  const lay = (token) => (typeof token === "number" ? { number: token } : chosen ? {} : { owner: token, value: 1 });
  // `drawn` and `called` are running totals, which the referee compares with the cuts made.
  const player = () => ({ hand: 0, drawn: 0, raids: 0, called: 2, faceUp: [], placed: 0, money: 0 });
  const table = {
    board: new Map(CORNERS.map((name, i) => [name, lay(tokens[i])])),
    rackets: new Map(STREETS.map((name, i) => [name, rackets[i]])), // of the unsettled streets only
    deckSize: deckItems(ruleset).length,
    raidsInDeck: ruleset.deck.raid,
    tony: player(),
    tino: player(),
    phase: "start", // then card, reaction, place and at last over
    mover: "tino",
    pending: null, // the played move that awaits a reaction
    overtime: false,
  };
  refill(table);
  if (!chosen) beginPlay(table);
  return table;
}

export const decider = (table) => (table.phase === "reaction" ? rival(table.mover) : table.mover);

export function richer({ tony, tino }) {
  if (tony.money === tino.money) return null;
  return tony.money > tino.money ? "tony" : "tino";
}

function refill(table) {
  for (const player of [table.tony, table.tino]) {
    const count = Math.min(HAND - player.hand, table.deckSize - player.drawn);
    player.hand += count;
    player.drawn += count;
  }
}

function settle(table) {
  for (const [street, racket] of table.rackets) {
    const corners = CORNERS.filter((name) => name.includes(street)).map((name) => table.board.get(name));
    if (!corners.every(isTile)) continue;
    const lead = corners.reduce((sum, { owner, value }) => sum + (owner === "tony" ? value : -value), 0);
    if (lead !== 0) table[lead > 0 ? "tony" : "tino"].money += racket;
    table.rackets.delete(street);
  }
}

function beginPlay(table) {
  settle(table);
  beginTurn(table, "tony");
}

function beginTurn(table, mover) {
  Object.assign(table, { mover, overtime: false, phase: table[mover].hand > 0 ? "card" : "place" });
}

function beginPlacing(table) {
  refill(table);
  Object.assign(table, { pending: null, phase: "place" });
}

function corner(table, name) {
  need(table.board.has(name), "no such corner");
  return table.board.get(name);
}

/** Checks a card's move and returns its effect, which has to wait for the reaction. */
function effectOf(table, move) {
  const [card, a, b, ...rest] = move.split(" ");
  const { board, rackets, mover } = table;
  const swap = (map) => () => {
    const first = map.get(a);
    map.set(a, map.get(b)).set(b, first);
  };
  const inOrder = (names) => names.indexOf(a) < names.indexOf(b);
  need(rest.length === 0, "too many words");

  if (move === "overtime") {
    need(tilesLeft(table, mover) >= 2, "no tile for another turn");
    return () => (table.overtime = true);
  }
  if (card === "launder") {
    need(rackets.has(a) && rackets.has(b) && rackets.get(a) !== rackets.get(b) && inOrder(STREETS), "illegal launder");
    return swap(rackets);
  }
  const A = corner(table, a);
  if (card === "bribe") {
    need(isFree(A) && /^(?:[1-9]|10)$/.test(b) && Number(b) !== A.number, "illegal bribe");
    return () => board.set(a, { number: Number(b) });
  }
  const B = corner(table, b);
  const isOwnZero = ({ owner, value }) => owner === mover && value === 0;
  need(
    (card === "tipoff" && isOwnZero(A) && isTile(B) && !isOwnZero(B)) ||
      (card === "detour" && isFree(A) && isFree(B) && A.number !== B.number && inOrder(CORNERS)) ||
      (card === "trade" && A.owner === mover && B.owner === rival(mover) && A.value === B.value),
    "illegal swap",
  );
  return swap(board);
}

export function playCard(table, move) {
  const player = table[decider(table)];
  player.hand--;
  if (table.phase === "reaction") {
    need(move === "raid", "only a raid answers a card");
    player.raids++;
    beginPlacing(table);
    return;
  }
  need(table.phase === "card", "no card is due");
  const effect = effectOf(table, move);
  const opponent = table[rival(table.mover)];
  if (move === "overtime" || opponent.hand === 0 || opponent.raids >= table.raidsInDeck) {
    effect();
    beginPlacing(table);
  } else {
    Object.assign(table, { pending: move, phase: "reaction" });
  }
}

export function discardCard(table) {
  need(table.phase === "card", "no card is due");
  table[table.mover].hand--;
  beginPlacing(table);
}

/** A move that takes no card. */
export function makeMove(table, move) {
  if (table.phase === "reaction") {
    need(move === "allow", "a reaction is due");
    effectOf(table, table.pending)();
    beginPlacing(table);
  } else if (table.phase === "start") {
    start(table, move);
  } else {
    need(table.phase === "place", "a card is due");
    place(table, move);
  }
}

function start(table, move) {
  const [, name] = /^start (..)$/.exec(move) ?? [];
  need(isEmpty(corner(table, name)), "not an empty start corner");
  table.board.set(name, { owner: table.mover, value: 1 });
  if ([...table.board.values()].some(isEmpty)) table.mover = rival(table.mover);
  else beginPlay(table);
}

function place(table, move) {
  const [, digit, name] = /^place ([0-3]) (..)$/.exec(move) ?? [];
  const { mover } = table;
  const player = table[mover];
  const value = Number(digit);
  const numbers = [...table.board.values()].filter(isFree).map(({ number }) => number);
  need(corner(table, name).number === Math.min(...numbers), "not a lowest corner");
  need(player.faceUp.includes(value), "no such tile is face up");

  player.faceUp.splice(player.faceUp.indexOf(value), 1);
  player.placed++;
  table.board.set(name, { owner: mover, value });
  settle(table);
  player.called = Math.min(player.called + 1, TILES.length);
  if (numbers.length === 1) table.phase = "over";
  else beginTurn(table, table.overtime || tilesLeft(table, rival(mover)) === 0 ? mover : rival(mover));
}

/** The player who is ahead by more than all the rackets left, or null. */
export function outOfReach(table) {
  const left = [...table.rackets.values()].reduce((sum, racket) => sum + racket, 0);
  return Math.abs(table.tony.money - table.tino.money) > left ? richer(table) : null;
}

/** The table at the end, if the next move puts the last tile on the last corner; otherwise null. */
export function afterForcedPlacement(table) {
  const free = CORNERS.filter((name) => isFree(table.board.get(name)));
  if (table.phase !== "place" || free.length !== 1) return null;
  const last = structuredClone(table);
  place(last, `place ${table[table.mover].faceUp[0]} ${free[0]}`);
  return last;
}
