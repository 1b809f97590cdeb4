// Section 6: who writes each entry, and what it must hold.
import { Dice, byte, hash, isSigned, utf8 } from "./bytes.mjs";
import * as piles from "./piles.mjs";
import * as rules from "./rules.mjs";

const { need } = rules;
export const SEATS = ["host", "guest"];
export const other = (seat) => (seat === "host" ? "guest" : "host");

/** The state after entry 0. It is plain data, so that `advance` can work on a copy. */
export function begin(game, offer) {
  return {
    game,
    offer,
    author: "guest",
    task: "accept",
    players: { host: "tony", guest: "tino" }, // until the reveal
    guestSeed: null,
    table: null,
    piles: {},
    over: false,
    resigned: null, // the seat that lost by a `resign` or a `claim`
    closed: [],
  };
}

export function isResignation({ game, offer }, seat, signature) {
  return isSigned(offer[seat].key, "sign-note", game + byte(seat === "host" ? 0 : 1) + utf8("resign"), signature);
}

/** The state after this entry, or null if the entry breaks section 6. `before` is left as it was. */
export function advance(before, { seat, actions }) {
  if (seat !== before.author) return null;
  const state = structuredClone(before);
  const rest = [...actions];
  try {
    perform(state, rest);
    need(rest.length === 0, "an action too many");
  } catch (error) {
    if (error instanceof rules.Illegal) return null;
    throw error;
  }
  return Object.assign(state, nextEntry(state));
}

function take(actions, type, pile) {
  const action = actions.shift();
  need(action?.type === type && (!pile || action.pile === pile), `expected ${type}`);
  return action;
}

function perform(state, actions) {
  if (state.task === "accept") return accept(state, actions);
  if (state.task === "close") return close(state, actions);
  if (["resign", "claim"].includes(actions[0]?.type)) return giveUp(state, actions.shift());
  if (state.task === "reveal") reveal(state, actions);
  if (state.task === "decide") decide(state, actions.shift());
  return deal(state, actions);
}

function sealBoth(state, actions) {
  const sizes = {
    [`${state.author}-deck`]: rules.deckItems(state.offer.ruleset).length,
    [`${other(state.author)}-tiles`]: rules.TILES.length,
  };
  for (const [name, size] of Object.entries(sizes)) {
    state.piles[name] = piles.seal(state.game, take(actions, "seal", name), size);
  }
}

function accept(state, actions) {
  state.guestSeed = take(actions, "accept").seed;
  sealBoth(state, actions);
}

function reveal(state, actions) {
  const { seed } = take(actions, "reveal");
  need(hash("seed-commitment", seed) === state.offer.seed_commitment, "a false seed");
  sealBoth(state, actions);
  const dice = new Dice(hash("joint-seed", state.game + seed + state.guestSeed));
  if (dice.below(2) === 1) state.players = { host: "tino", guest: "tony" };
  state.table = rules.setUp(state.offer.ruleset, dice);
}

function decide(state, action) {
  const { table } = state;
  const deck = state.piles[`${state.author}-deck`];
  if (action?.type === "play") {
    piles.release(deck, action.slot);
    piles.open(deck, action);
    need(rules.deckItems(state.offer.ruleset)[action.item] === action.move.split(" ")[0], "another card was shown");
    rules.playCard(table, action.move);
  } else if (action?.type === "discard") {
    piles.release(deck, action.slot);
    rules.discardCard(table);
  } else {
    need(action?.type === "move", "expected a decision");
    rules.makeMove(table, action.move);
  }
  if (table.phase === "over") state.over = true;
}

/** The pile of each cut that this seat owes, in the order due. */
function cutsOwed(state, seat) {
  const owed = (name, total) => Array(total - state.piles[name].cut.length).fill(name);
  const player = (whose) => state.table[state.players[whose]];
  return [...owed(`${other(seat)}-deck`, player(other(seat)).drawn), ...owed(`${seat}-tiles`, player(seat).called)];
}

function deal(state, actions) {
  for (const name of cutsOwed(state, state.author)) piles.cut(state.piles[name], take(actions, "cut", name).slot);
  const opponent = other(state.author);
  const name = `${opponent}-tiles`;
  const tiles = state.piles[name];
  while (tiles.held.length > 0) {
    const action = take(actions, "open", name);
    need(action.slot === tiles.held.shift(), "not the tile that was cut");
    piles.open(tiles, action);
    state.table[state.players[opponent]].faceUp.push(rules.TILES[action.item]);
  }
}

function giveUp(state, action) {
  const loser = action.type === "resign" ? state.author : other(state.author);
  if (action.type === "claim") need(isResignation(state, loser, action.signature), "a false claim");
  Object.assign(state, { over: true, resigned: loser });
}

function close(state, actions) {
  take(actions, "close");
  while (actions.length > 0) {
    const action = take(actions, "open");
    need(piles.KEEPERS[action.pile] === state.author && state.piles[action.pile], "not a pile that the author sealed");
    piles.open(state.piles[action.pile], action);
  }
  state.closed.push(state.author);
}

function nextEntry(state) {
  const author = other(state.author);
  if (state.closed.length === 2) return { author: null, task: null };
  if (state.over) return { author, task: "close" };
  if (state.task === "accept") return { author, task: "reveal" };
  const decider = state.players.host === rules.decider(state.table) ? "host" : "guest";
  const mustOpen = state.piles[`${state.author}-tiles`].held.length > 0;
  const mustCut = cutsOwed(state, author).length > 0 && decider !== author;
  return mustOpen || mustCut ? { author, task: "deal" } : { author: decider, task: "decide" };
}
