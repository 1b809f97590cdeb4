// Section 8, "The outcome": who has won, and whether the loser's own signatures say so.
import { SEATS, other } from "./referee.mjs";
import { afterForcedPlacement, outOfReach, richer } from "./rules.mjs";

/** The rows for `play` and `lead`. */
function onTheBoard({ table }) {
  if (!table) return null;
  if (table.phase === "over") return { winner: richer(table), by: "play" };
  const leader = outOfReach(table);
  if (leader) return { winner: leader, by: "lead" };
  const last = afterForcedPlacement(table);
  return last && { winner: richer(last), by: "play" };
}

/** `links` has the `seat` of each entry of the chain and the `state` after it; `notes` is a set of seats. */
export function outcomeOf(links, notes, offence) {
  const { state } = links.at(-1);
  const { players } = state;
  const wonBy = (seat, by, confirmed) => ({ winner: seat && players[seat], by, seat, confirmed });
  if (links.length === 1 && offence?.seat !== "guest") return null;
  if (offence) return wonBy(other(offence.seat), "forfeit", true);

  const hasResigned = (seat) => state.resigned === seat || (notes.has(seat) && !state.closed.includes(other(seat)));
  if (SEATS.some(hasResigned)) return wonBy(SEATS.find((seat) => !hasResigned(seat)) ?? null, "resignation", true);

  const result = onTheBoard(state);
  if (!result) return null;
  const winner = SEATS.find((seat) => players[seat] === result.winner) ?? null;
  const concedes = (seat) => onTheBoard(links.findLast((link) => link.seat === seat).state)?.winner === result.winner;
  return wonBy(winner, result.by, SEATS.filter((seat) => seat !== winner).every(concedes));
}
