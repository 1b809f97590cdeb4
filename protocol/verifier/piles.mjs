// Section 5: a sealed pile, and what may be cut from it and opened in it.
import { byte, hash } from "./bytes.mjs";
import { need } from "./rules.mjs";

const CODES = { "host-deck": 0, "guest-deck": 1, "host-tiles": 2, "guest-tiles": 3 };
export const KEEPERS = { "host-deck": "host", "guest-deck": "guest", "host-tiles": "guest", "guest-tiles": "host" };

export function seal(game, action, size) {
  const { pile, by_slot: bySlot, by_item: byItem } = action;
  need(bySlot.length === size && byItem.length === size, "a table of the wrong size");
  return { prefix: game + byte(CODES[pile]), size, bySlot, byItem, cut: [], held: [], opened: [] };
}

export function cut(pile, slot) {
  need(slot < pile.size && !pile.cut.includes(slot), "that slot cannot be cut");
  pile.cut.push(slot);
  pile.held.push(slot);
}

export function release(pile, slot) {
  need(pile.held.includes(slot), "that slot is not held");
  pile.held.splice(pile.held.indexOf(slot), 1);
}

export function open(pile, { slot, item, salt }) {
  need(slot < pile.size && item < pile.size && !pile.opened.includes(slot), "that slot cannot be opened");
  const x = pile.prefix + byte(slot) + byte(item) + salt;
  need(pile.bySlot[slot] === hash("by-slot", x) && pile.byItem[item] === hash("by-item", x), "a false opening");
  pile.opened.push(slot);
}
