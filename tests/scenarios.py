"""Honest games, dishonest peers and damaged files, each with the verdict that it deserves.

They are the test vectors too: `tests/vectors.py` writes them to `protocol/vectors/`.
"""

import io
import random
import tarfile
import zipfile
from dataclasses import dataclass
from functools import cache
from itertools import count

from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.encoding import encode, sign_entry, sign_note
from p2p_chicago.fairplay.outcome import outcome_of
from p2p_chicago.fairplay.piles import DECK, TILES, commitment
from p2p_chicago.fairplay.records import (
    OTHER,
    Claim,
    Close,
    Cut,
    DiscardAction,
    Evidence,
    MoveAction,
    Open,
    Play,
    ResignAction,
    Reveal,
    Seal,
)
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.rules import PRESETS, STANDARD, Deck
from tests.pair import IDENTITIES, Pair, derived, ended, entries, phase

SCENARIOS = {}
ZERO = "00" * 32
NO_CARDS = replace(STANDARD, deck=Deck(0, 0, 0, 0, 0, 0, 0))


@dataclass
class Case:
    verdict: str
    copies: list[bytes]
    #: Words of the reason, and the line that it names.
    reason: str = ""
    line: int | None = None
    #: The seat to blame, and the place of its entry in the chain.
    cheat: tuple[str, int] | None = None
    extension: str = "jsonl"


def scenario(build):
    SCENARIOS[build.__name__.replace("_", "-")] = build
    return build


def honest(verdict, pair, *more):
    return Case(verdict, [dump([*pair.entries, *more])])


def cheat(pair, entry, reason, at=None):
    line = len(pair.entries) + 1
    blamed = (entry.body.seat, line - 1 if at is None else at)
    return Case("cheated", [dump([*pair.entries, Evidence(entry)])], reason, line, blamed)


def damage(lines, reason, line):
    data = b"".join(item if isinstance(item, bytes) else dump([item]) for item in lines)
    return Case("damaged", [data], reason, line)


def altered(entry, **changes):
    """The entry with another body, signed by the seat that it then names."""
    body = replace(entry.body, **changes)
    return sign_entry(IDENTITIES[body.seat], body)


def forged(pair, kind, **changes):
    """The next entry, with its first action of that kind changed."""
    entry = pair.next_entry()
    actions = list(entry.body.actions)
    index = next(index for index, action in enumerate(actions) if isinstance(action, kind))
    actions[index] = replace(actions[index], **changes)
    return altered(entry, actions=tuple(actions))


def with_offer(**changes):
    first = Pair().entries[0]
    return altered(first, actions=(replace(first.body.actions[0], **changes),))


def first_pair(until, **options):
    """The first seed that comes to the moment wanted."""
    pairs = (Pair(seed, **options).play(lambda pair: ended(pair) or until(pair)) for seed in count())
    return next(pair for pair in pairs if not ended(pair))


def own_openings(pair, seat):
    return pair.secrets[seat].openings(DECK[seat], len(pair.ledger.cards))


def guest_is_asked(pair):
    return phase("reaction")(pair) and pair.author.seat == "guest"


def raid_with(pair, opening):
    refill = pair.author.decide(rules.Allow()).body.actions[1:]
    return pair.author.sign([Play("raid", opening.slot, opening.item, opening.salt), *refill])


# Honest games


@scenario
def whole_game():
    """The default rules, played out and closed."""
    return honest("finished", Pair(1).play())


@scenario
def short_deck():
    """The preset `short`, whose hands run out, with overtime played."""
    pair = first_pair(
        lambda pair: pair.ledger.position and pair.ledger.position.overtime, ruleset=PRESETS["short"]
    )
    return honest("finished", pair.play())


@scenario
def chosen_start_without_cards():
    """The players post their henchmen, and have no deck."""
    return honest("finished", Pair(2, replace(NO_CARDS, start="chosen")).play())


@scenario
def drawn_game():
    """Equal money."""
    games = (Pair(seed, NO_CARDS).play() for seed in count())
    return honest("finished", next(pair for pair in games if pair.ledger.position.leader is None))


@scenario
def street_full_at_the_deal():
    """Six start marks fall on one street, which is settled before the first turn."""
    deals = (Pair(seed, NO_CARDS).play(entries(5)) for seed in count())
    return honest("unfinished", next(pair for pair in deals if pair.ledger.position.settled))


@scenario
def resigned_in_turn():
    """An entry resigns, and both close."""
    pair = Pair().play(phase("place"))
    pair.send(pair.author.sign([ResignAction()]))
    return honest("finished", pair.play())


@scenario
def resigned_by_note():
    """The next writer claims the other's note."""
    pair = Pair().play(phase("card"))
    pair.send(pair.signers[OTHER[pair.author.seat]].resign())
    return honest("finished", pair.play())


@scenario
def resigned_before_the_coin():
    """The host resigns instead of revealing, and stands for Tony."""
    pair = Pair().play(entries(2))
    pair.send(pair.author.resign())
    return honest("finished", pair.play())


@scenario
def closes_missing():
    """The ending alone decides the result."""
    return honest("finished", Pair(3, NO_CARDS).play(ended))


@scenario
def close_opens_nothing():
    """A close may leave slots unopened."""
    pair = Pair().play(entries(12))
    pair.send(pair.author.resign())
    pair.play(ended).send(pair.author.sign([Close()]))
    return honest("finished", pair.play())


@scenario
def note_after_the_ending():
    """A note is void once the other seat has closed."""
    pair = Pair(3, NO_CARDS).play()
    return honest("finished", pair, pair.signers[seats_by_result(pair)[0]].resign())


@scenario
def practice_with_odd_names():
    """One key in both seats, names that need escapes, and an `ext`."""
    names = {"host": 'Zoé "Z" \\ \n\x1b\x7f\u2028', "guest": "🎩" * 32}
    pair = Pair(names=names, identities=dict.fromkeys(names, IDENTITIES["host"])).play(entries(5))
    body = replace(pair.next_entry().body, ext={"clock": 1200, "mood": "gai", "ok": True})
    return honest("unfinished", pair, sign_entry(IDENTITIES["host"], body))


@scenario
def offer_alone():
    """The guest has signed nothing."""
    return honest("unfinished", Pair())


@scenario
def note_never_claimed():
    """A note leaves the chain unfinished, and gives the outcome."""
    pair = Pair().play(entries(9))
    return honest("unfinished", pair, pair.signers["guest"].resign())


@scenario
def copy_cut_short():
    """The longer of two copies counts."""
    pair = Pair().play(entries(7))
    short = pair.transcript()
    pair.send(pair.author.resign())
    return Case("finished", [short, pair.play().transcript()])


# Dishonest peers


class AllRaids(Secret):
    def shuffle(self, pile, size):
        return [size - 1] * size if pile == "guest-deck" else super().shuffle(pile, size)


@scenario
def deck_of_all_raids():
    """The guest seals the last raid into every slot. The table by item ties it to one of them."""
    for seed in count():
        pair = Pair(seed, secrets={"guest": AllRaids(derived("raids"))}).play(entries(5))
        if pair.author.seat == "host" and (
            tricks := [m for m in pair.author.view().legal_moves() if m.plays]
        ):
            break
    pair.send(pair.author.decide(tricks[0]))
    slot = min(pair.ledger.piles["guest-deck"].held)
    return cheat(pair, raid_with(pair, own_openings(pair, "guest")[slot]), "not the one sealed")


@scenario
def two_items_in_one_slot():
    """The guest's table by item puts a raid in a drawn slot too. The table by slot has room for one item."""
    slot = Pair().secrets["host"].cuts("guest-deck", 18)[0]
    pair = Pair()
    raid = Open("guest-deck", slot, 17 if own_openings(pair, "guest")[slot].item != 17 else 16, ZERO)
    by_item = list(pair.next_entry().body.actions[1].by_item)
    by_item[raid.item] = commitment("by-item", pair.ledger.game, raid)
    pair.send(forged(pair, Seal, by_item=tuple(by_item)))
    while not guest_is_asked(pair):
        if pair.author.seat == "guest" and phase("card")(pair):
            pair.send(pair.author.sign([DiscardAction(pair.ledger.piles["guest-deck"].held[-1])]))
        else:
            pair.send(pair.next_entry())
    return cheat(pair, raid_with(pair, raid), "not the one sealed")


@scenario
def card_not_drawn():
    """A true opening of a raid that is still in the deck."""
    pair = first_pair(guest_is_asked)
    drawn = pair.ledger.piles["guest-deck"].drawn
    raid = next(card for card in own_openings(pair, "guest") if card.item >= 15 and card.slot not in drawn)
    return cheat(pair, raid_with(pair, raid), "never drawn")


@scenario
def slot_spent_twice():
    """A discard of a slot that was already played."""
    pair = first_pair(lambda pair: phase("card")(pair) and pair.ledger.piles[DECK[pair.author.seat]].opened)
    slot = next(iter(pair.ledger.piles[DECK[pair.author.seat]].opened))
    return cheat(pair, pair.author.sign([DiscardAction(slot)]), "already spent")


@scenario
def another_card_shown():
    """A raid, with a true opening of a card that is no raid."""
    pair = first_pair(guest_is_asked)
    held = pair.ledger.piles["guest-deck"].held
    card = next(card for card in own_openings(pair, "guest") if card.item < 15 and card.slot in held)
    return cheat(pair, raid_with(pair, card), "without showing the card")


@scenario
def no_card_shown():
    """A card's move in an action that opens nothing."""
    pair = Pair().play(phase("card"))
    return cheat(pair, pair.author.sign([MoveAction("overtime")]), "without showing the card")


@scenario
def cut_of_a_drawn_slot():
    """The mover cuts a tile that is already turned up."""
    pair = Pair().play(phase("place"))
    slot = pair.ledger.piles[TILES[pair.author.seat]].drawn[0]
    return cheat(pair, forged(pair, Cut, slot=slot), "already drawn")


@scenario
def cut_beyond_the_pile():
    """Slot 18 of an 18-card deck."""
    pair = Pair().play(entries(2))
    return cheat(pair, forged(pair, Cut, slot=18), "does not have")


@scenario
def cut_withheld():
    """A placement without the cut that it earns."""
    pair = Pair().play(phase("place"))
    return cheat(pair, pair.author.sign(pair.next_entry().body.actions[:1]), "lacks an action")


@scenario
def cut_too_many():
    """One more cut than is due."""
    pair = Pair().play(entries(2))
    extra = Cut("host-tiles", pair.secrets["host"].cuts("host-tiles", 12)[2])
    return cheat(pair, pair.author.sign([*pair.next_entry().body.actions, extra]), "more actions")


@scenario
def cut_of_ones_own_deck():
    """The keeper names the slot."""
    pair = Pair().play(entries(2))
    return cheat(pair, forged(pair, Cut, pile="host-deck"), "does not call for")


@scenario
def seal_of_the_wrong_size():
    """An empty table by item."""
    pair = Pair()
    return cheat(pair, forged(pair, Seal, by_item=()), "wrong size")


@scenario
def resigning_instead_of_accepting():
    """There is no game to resign."""
    pair = Pair()
    return cheat(pair, pair.author.sign([ResignAction()]), "does not call for")


@scenario
def false_seed():
    """The host reveals another seed."""
    pair = Pair().play(entries(2))
    return cheat(pair, forged(pair, Reveal, seed=ZERO), "not the one committed")


@scenario
def false_tile():
    """The keeper turns up the right slot as another tile."""
    pair = Pair().play(entries(4))
    item = pair.next_entry().body.actions[0].item
    return cheat(pair, forged(pair, Open, item=(item + 6) % 12), "not the one sealed")


@scenario
def tile_that_was_not_cut():
    """The keeper turns up another slot, truly."""
    pair = Pair().play(entries(4))
    drawn = pair.ledger.piles["guest-tiles"].drawn
    other = next(tile for tile in pair.secrets["host"].openings("guest-tiles", 12) if tile.slot not in drawn)
    return cheat(pair, forged(pair, Open, slot=other.slot, item=other.item, salt=other.salt), "another tile")


@scenario
def false_closing_opening():
    """Cheating outranks the ending."""
    pair = Pair().play(entries(8))
    pair.send(pair.author.sign([ResignAction()]))
    return cheat(pair, forged(pair, Open, salt=ZERO), "not the one sealed")


@scenario
def wrong_corner():
    """A tile on the highest number."""
    pair = Pair().play(phase("place"))
    position = pair.ledger.position
    corner = max(position.numbers, key=position.numbers.get)
    move = f"place {position.sides[position.mover].face_up[0]} {corner}"
    return cheat(pair, forged(pair, MoveAction, move=move), "lowest number")


@scenario
def move_misspelt():
    """A legal move in capitals."""
    pair = Pair().play(phase("place"))
    move = str(pair.author.view().legal_moves()[0]).upper()
    return cheat(pair, forged(pair, MoveAction, move=move), "as the protocol spells it")


@scenario
def out_of_turn():
    """A resignation that takes a number out of turn."""
    pair = Pair().play(phase("card"))
    return cheat(pair, pair.signers[OTHER[pair.author.seat]].sign([ResignAction()]), "out of turn")


@scenario
def wrong_number():
    """The right previous hash under another number."""
    pair = Pair().play(entries(5))
    return cheat(pair, altered(pair.next_entry(), number=6), "wrong number")


@scenario
def false_claim():
    """A claim with the opponent's note from another game."""
    pair = Pair().play(entries(5))
    note = Pair(1).signers[OTHER[pair.author.seat]].resign()
    return cheat(pair, pair.author.sign([Claim(note.signature)]), "never signed")


@scenario
def entry_after_both_closes():
    """Nobody is to write any more."""
    pair = Pair().play(entries(2))
    pair.send(pair.author.resign())
    return cheat(pair.play(), pair.signers["host"].sign([Close()]), "out of turn")


@scenario
def move_taken_back():
    """A second, legal entry for an earlier number."""
    pair = Pair().play(phase("card"))
    second = pair.author.sign([ResignAction()])
    return cheat(pair.play(entries(10)), second, "second, different entry", at=5)


@scenario
def two_signed_endings():
    """Each copy is finished by itself. Together they show that the last mover signed twice."""
    pair = Pair(3, NO_CARDS).play(
        lambda pair: phase("place")(pair) and len(pair.ledger.position.numbers) == 1
    )
    endings = [
        dump([*pair.entries, last]) for last in (pair.next_entry(), pair.author.sign([ResignAction()]))
    ]
    at = len(pair.entries)
    return Case("cheated", endings, "second, different entry", at + 1, (pair.author.seat, at))


@scenario
def earliest_offence_counts():
    """Both cheat, and the evidence of the earlier offence comes last."""
    pair = Pair().play(entries(2))
    early = forged(pair, Reveal, seed=ZERO)
    late = pair.play(entries(4)).signers["guest"].sign([ResignAction()])
    data = dump([*pair.entries, Evidence(late), Evidence(early)])
    return Case("cheated", [data], "second, different entry", 6, ("host", 2))


@scenario
def offence_in_the_chain():
    """An offending entry counts whether or not it is wrapped as evidence, and outranks later damage."""
    pair = Pair().play(entries(2))
    data = dump([*pair.entries, forged(pair, Reveal, seed=ZERO)]) + b"{}\n"
    return Case("cheated", [data], "not the one committed", 3, ("host", 2))


@scenario
def offence_in_a_spoilt_copy():
    """The other copy's entry 0 gives the game, and both are then read whole."""
    pair = Pair().play(entries(2))
    first, second = pair.entries
    spoilt = dump([spoil(first), second, forged(pair, Reveal, seed=ZERO)])
    return Case("cheated", [spoilt, pair.transcript()], "not the one committed", 3, ("host", 2))


# Damage, which blames nobody


@scenario
def entry_from_another_game():
    """The same two keys, and a sound signature."""
    return damage([*Pair().play(entries(5)).entries, Pair(1).play(entries(6)).entries[5]], "another game", 6)


@scenario
def offer_from_another_game():
    """Two entries 0 are two games, and no offence."""
    return damage([*Pair().play(entries(2)).entries, Pair(1).entries[0]], "another game", 3)


@scenario
def note_from_another_game():
    """A note names its game."""
    return damage([*Pair().play(entries(2)).entries, Pair(1).signers["guest"].resign()], "another game", 3)


@scenario
def forged_note():
    """The host signs a note for the guest's seat."""
    pair = Pair().play(entries(2))
    return damage(
        [*pair.entries, sign_note(IDENTITIES["host"], pair.ledger.game, "guest")], "does not fit", 3
    )


@scenario
def forged_evidence():
    """The guest signs an offence in the host's name."""
    pair = Pair().play(entries(2))
    entry = sign_entry(IDENTITIES["guest"], forged(pair, Reveal, seed=ZERO).body)
    return damage([*pair.entries, Evidence(entry)], "does not fit", 3)


@scenario
def honest_entry_as_evidence():
    """The verifier checks evidence itself."""
    pair = Pair().play(entries(2))
    return damage([*pair.entries, Evidence(pair.next_entry())], "shows no offence", 3)


@scenario
def small_order_key():
    """The guest's key is the neutral point, under which one signature fits every message."""
    guest = Pair().ledger.offer.guest
    return damage([with_offer(guest=replace(guest, key="01" + "00" * 31))], "anybody can sign", 1)


@scenario
def non_canonical_key():
    """A key whose y is p + 3."""
    guest = Pair().ledger.offer.guest
    key = (2**255 - 16).to_bytes(32, "little").hex()
    return damage([with_offer(guest=replace(guest, key=key))], "anybody can sign", 1)


@scenario
def signature_plus_the_order():
    """S + L satisfies the same equation as S, and is refused."""
    *lines, last = Pair().play(entries(3)).entries
    order = 2**252 + 27742317777372353535851937790883648493
    bigger = int.from_bytes(bytes.fromhex(last.signature[64:]), "little") + order
    signature = last.signature[:64] + bigger.to_bytes(32, "little").hex()
    return damage([*lines, replace(last, signature=signature)], "does not fit", 3)


@scenario
def name_changed():
    """One character of entry 0."""
    return damage([Pair().play(entries(3)).transcript().replace(b'"Tom"', b'"Tim"')], "does not fit", 1)


@scenario
def line_dropped():
    """Entry 3 is missing."""
    lines = Pair().play(entries(6)).entries
    return damage([*lines[:3], *lines[4:]], "does not follow", 4)


@scenario
def line_repeated():
    """Within one copy a repeat is damage."""
    lines = Pair().play(entries(6)).entries
    return damage([*lines[:4], *lines[3:]], "twice", 5)


@scenario
def first_line_dropped():
    """No entry 0."""
    return damage(Pair().play(entries(4)).entries[1:], "does not begin", 1)


def edited(old, new, reason):
    *lines, last = Pair().play(entries(5)).entries
    return damage([*lines, encode(last).replace(old, new, 1) + b"\n"], reason, 5)


@scenario
def duplicate_key():
    """Even with the same value."""
    return edited(b'"number":4', b'"number":4,"number":4', "twice")


@scenario
def number_as_a_float():
    """4.0 is not 4."""
    return edited(b'"number":4', b'"number":4.0', "whole number")


@scenario
def unknown_field():
    """Only `ext` has room for more."""
    return edited(b'"number":4', b'"number":4,"note":"x"', "malformed")


@scenario
def torn_line():
    """The file stops within a record."""
    return damage([Pair().play(entries(5)).transcript()[:-50]], "cut short", 5)


def with_intruder(value, reason):
    first, *rest = Pair().play(entries(3)).entries
    return damage([first, value + b"\n", *rest], reason, 2)


@scenario
def nested_32_deep():
    """JSON that is no record is stepped over."""
    return with_intruder(b"[" * 32 + b"9" * 100 + b"]" * 32, "cannot be read")


@scenario
def nested_33_deep():
    """The reading goes on, however deep the line is."""
    return with_intruder(b"[" * 33 + b"]" * 33, "cannot be read")


@scenario
def number_of_101_digits():
    """The reading goes on, however long the number is."""
    return with_intruder(b"9" * 101, "cannot be read")


@scenario
def oversized_deck():
    """41 cards."""
    return damage([Pair().transcript().replace(b'"raid":3', b'"raid":26')], "malformed", 1)


# Ways out of losing


def seats_by_result(pair):
    """The winner's seat, then the loser's."""
    winner = pair.ledger.seat_of(pair.ledger.position.leader)
    return winner, OTHER[winner]


def gap_less_rackets(pair):
    position = pair.ledger.position
    if position is None:
        return -1
    return abs(position.money["tony"] - position.money["tino"]) - sum(position.rackets.values())


def loser_is_to_close(pair):
    return ended(pair) and pair.author.seat == seats_by_result(pair)[1]


def spoil(entry):
    return replace(entry, signature=ZERO * 2)


@scenario
def loser_closes_falsely():
    """A false salt after the last placement is a forfeit."""
    pair = Pair(1).play(loser_is_to_close)
    return cheat(pair, forged(pair, Open, salt=ZERO), "not the one sealed")


@scenario
def loser_signs_again_after_the_close():
    """A second close, in a game that both have closed, is a forfeit."""
    pair = Pair(3, NO_CARDS).play(loser_is_to_close)
    again = altered(pair.next_entry(), ext={})
    return cheat(pair.play(), again, "second, different entry", at=again.body.number)


@scenario
def loser_spoils_a_copy():
    """The other copy proves the outcome."""
    pair = Pair(3, NO_CARDS).play()
    spoilt = dump([*pair.entries[:6], spoil(pair.entries[6]), *pair.entries[7:]])
    return Case("damaged", [spoilt, pair.transcript()], "does not fit", 7)


@scenario
def lead_out_of_reach():
    """One player is ahead by more than all the rackets left."""
    return honest("unfinished", first_pair(lambda pair: gap_less_rackets(pair) > 0, ruleset=NO_CARDS))


@scenario
def lead_within_reach():
    """Ahead by exactly the rackets left, which is no lead. But the last placement is forced."""
    return honest("unfinished", first_pair(lambda pair: gap_less_rackets(pair) == 0, ruleset=NO_CARDS))


def lead_with_cards(son):
    """Two corners or more are free, so that no placement is forced."""

    def leads(pair):
        position = pair.ledger.position
        return gap_less_rackets(pair) > 0 and position.leader == son and len(position.numbers) > 1

    return first_pair(leads, ruleset=replace(NO_CARDS, deck=replace(NO_CARDS.deck, launder=3)))


@scenario
def lead_for_tony():
    """Tony is out of reach, after rackets were laundered."""
    return honest("unfinished", lead_with_cards("tony"))


@scenario
def lead_for_tino_in_a_torn_file():
    """Damage takes no lead away."""
    pair = lead_with_cards("tino")
    return damage([*pair.entries, encode(pair.next_entry())[:40]], "cannot be read", len(pair.entries) + 1)


@scenario
def lead_beside_two_notes():
    """Two resignations are a draw, whoever leads."""
    pair = first_pair(lambda pair: gap_less_rackets(pair) > 0, ruleset=NO_CARDS)
    return honest("unfinished", pair, *(signer.resign() for signer in pair.signers.values()))


@scenario
def lead_one_short():
    """Ahead by exactly the rackets left, with two corners or more to play: no outcome."""

    def level(pair):
        return gap_less_rackets(pair) == 0 and len(pair.ledger.position.numbers) > 1

    return honest("unfinished", first_pair(level, ruleset=NO_CARDS))


@scenario
def leader_resigns():
    """A note outranks a lead."""
    pair = first_pair(lambda pair: gap_less_rackets(pair) > 0, ruleset=NO_CARDS)
    return honest("unfinished", pair, pair.signers[seats_by_result(pair)[0]].resign())


@scenario
def two_notes():
    """Both have resigned, which is a draw."""
    pair = Pair().play(entries(5))
    return honest("unfinished", pair, *(signer.resign() for signer in pair.signers.values()))


@scenario
def note_on_an_offer():
    """The host resigns to a guest who has signed nothing: there is no game to win."""
    pair = Pair()
    return honest("unfinished", pair, pair.signers["host"].resign())


@scenario
def offence_on_an_offer():
    """The host cheats a guest who has signed nothing: there is no game to win."""
    pair = Pair()
    return cheat(pair, pair.signers["host"].sign([ResignAction()]), "out of turn")


def forced_result(pair):
    """For the player who must place the last tile: 1 if it wins, 0 if it draws, -1 if it loses.

    None at any other moment, or when a lead has decided the game.
    """
    position = pair.ledger.position
    if not position or (position.phase, len(position.numbers)) != ("place", 1) or position.out_of_reach:
        return None
    (corner,), (value,) = position.numbers, position.sides[position.mover].face_up
    leader = rules.play(position, rules.Place(value, corner))[0].leader
    return 0 if leader is None else 1 if leader == position.mover else -1


def before_last_tile(result):
    return first_pair(lambda pair: forced_result(pair) == result, ruleset=NO_CARDS)


@scenario
def losing_tile_withheld():
    """The only move left is a placement that loses, and it counts."""
    return honest("unfinished", before_last_tile(-1))


@scenario
def drawing_tile_withheld():
    """The only move left is a placement that draws."""
    return honest("unfinished", before_last_tile(0))


@scenario
def last_card_withheld():
    """One corner is free, but a card comes first: nothing is forced."""

    def last_card(pair):
        return phase("card")(pair) and len(pair.ledger.position.numbers) == 1 and gap_less_rackets(pair) <= 0

    return honest("unfinished", first_pair(last_card))


@scenario
def note_before_a_winning_tile():
    """A note outranks a forced placement."""
    pair = before_last_tile(1)
    return honest("unfinished", pair, pair.author.resign())


@scenario
def last_tile_after_a_note():
    """One copy ends with a note, and the other with its signer's last tile. The note stands."""
    pair = before_last_tile(0)
    resigned = dump([*pair.entries, pair.author.resign()])
    return Case("finished", [resigned, pair.play(ended).transcript()])


@scenario
def winning_tile_after_a_note():
    """A player resigns, then places a last tile that wins on the board. The other has won."""
    pair = before_last_tile(1)
    note = pair.author.resign()
    return honest("finished", pair.play(ended), note)


@scenario
def note_beside_its_signers_close():
    """Only the other seat's close makes a note void."""
    pair = before_last_tile(-1).play(ended)
    note = pair.author.resign()
    pair.send(pair.next_entry())
    return honest("finished", pair, note)


@scenario
def resign_entry_beside_a_note():
    """One seat resigns in the chain and the other by a note, which is a draw."""
    pair = Pair().play(entries(5))
    note = pair.signers[OTHER[pair.author.seat]].resign()
    pair.send(pair.author.sign([ResignAction()]))
    return honest("finished", pair, note)


@scenario
def claim_beside_the_claimers_note():
    """Claiming the other's note does not take back one's own."""
    pair = Pair().play(entries(5))
    own, theirs = (pair.signers[seat].resign() for seat in (pair.author.seat, OTHER[pair.author.seat]))
    pair.send(pair.author.sign([Claim(theirs.signature)]))
    return honest("finished", pair, own)


def games_signed_again():
    """Real games whose loser wrote the last run of entries, each with that run signed another way."""
    ruleset = replace(NO_CARDS, deck=replace(NO_CARDS.deck, overtime=13))
    for seed in count():
        real = Pair(seed, ruleset).play(ended)
        loser = real.entries[-1].body.seat
        answered = max(entry.body.number for entry in real.entries if entry.body.seat != loser) + 1
        if real.ledger.position.leader != real.ledger.sons[OTHER[loser]] or len(real.entries) - answered < 3:
            continue
        for attempt in range(4):
            forgery = Pair(seed, ruleset).play(entries(answered))
            forgery.random = random.Random(attempt)
            yield real, forgery.play(lambda pair, loser=loser: pair.author.seat != loser), loser


@cache
def signed_again(wanted):
    """The first such game, closed, and a copy that ends in the "win" or "draw" that its loser wanted."""
    return next(
        (real.play(), forgery)
        for real, forgery, loser in games_signed_again()
        if ended(forgery) and outcome_of(forgery.referees[loser]).seat == (loser if wanted == "win" else None)
    )


@scenario
def late_move_signed_again():
    """The loser signs the last moves again, and shows that copy alone. Its win is not confirmed."""
    return honest("finished", signed_again("win")[1])


@scenario
def late_move_signed_again_to_draw():
    """A draw is not confirmed either, until it holds at the last entry of each seat."""
    return honest("finished", signed_again("draw")[1])


@scenario
def late_move_signed_again_beside_the_game():
    """The winner's copy turns that claim into a forfeit."""
    real, forgery = signed_again("win")
    at, second = next((n, entry) for n, entry in enumerate(forgery.entries) if entry != real.entries[n])
    copies = [forgery.transcript(), real.transcript()]
    return Case("cheated", copies, "second, different entry", at + 1, (second.body.seat, at))


def accepted_twice(reverse):
    """Which copy comes first decides whether the coin is tossed."""
    pairs = (Pair(seed).play(entries(3)) for seed in count())
    pair = next(pair for pair in pairs if pair.ledger.sons["host"] == "tino")
    copies = [pair.transcript(), dump([pair.entries[0], altered(pair.entries[1], ext={})])]
    return Case("cheated", copies[::-1] if reverse else copies, "second, different entry", 2, ("guest", 1))


@scenario
def accepted_twice_coin_first():
    """The guest signs entry 1 twice. The host wins, as Tino."""
    return accepted_twice(reverse=False)


@scenario
def accepted_twice_coin_last():
    """The same copies in the other order, so the chain has no reveal. The same seat wins, as Tony."""
    return accepted_twice(reverse=True)


# Games in a message

GREETING = b'Salut Tom,\n\nvoici la partie d\'hier ("la revanche") :\n```json\n'
SIGN_OFF = "```\n-- \nLéa :-}\n".encode()


def short_game():
    pair = Pair().play(entries(2))
    pair.send(pair.author.resign())
    return pair.play().transcript()


@scenario
def text_around_the_game():
    """A greeting, a code fence and a sign-off are passed over."""
    return Case("finished", [GREETING + short_game() + SIGN_OFF])


@scenario
def fence_on_the_same_lines():
    """As a chat program leaves it."""
    return Case("finished", [b"Here: ```" + short_game().rstrip() + b"``` bye"])


@scenario
def text_between_records():
    """Only text around the game is passed over."""
    return damage([short_game().replace(b"\n", b"\nand then\n", 1)], "cannot be read", 2)


@scenario
def first_record_torn_under_a_greeting():
    """What is left of a record is not a greeting."""
    return damage([GREETING, short_game()[1:]], "cannot be read", 5)


@scenario
def last_record_torn_above_a_sign_off():
    """Nor is it a sign-off."""
    *whole, last = short_game().splitlines(keepends=True)
    return damage([*whole, last[-20:], SIGN_OFF], "cannot be read", 5)


@scenario
def lines_run_together():
    """A lost line feed loses nothing."""
    return Case("finished", [short_game().replace(b"\n", b"", 2)])


@scenario
def record_written_after_a_torn_one():
    """A record is found in the middle of a line."""
    lines = short_game().splitlines(keepends=True)
    return damage([*lines[:2], lines[2][:40], *lines[2:]], "cannot be read", 3)


@scenario
def copies_damaged_at_different_places():
    """Neither copy has the whole chain, and together they do."""
    lines = short_game().splitlines(keepends=True)
    first = b"".join([*lines[:2], lines[2][:-30], b"\n", *lines[3:]])
    second = b"".join([*lines[:2], b"Bonjour\n", lines[2], b"\0" * 200 + b"\n", lines[4]])
    return Case("damaged", [first, second], "cannot be read", 3)


@scenario
def offer_altered_in_the_longer_copy():
    """Its later entries say which game it is a copy of, and the other copy has the offer."""
    offer, *rest = short_game().splitlines(keepends=True)
    return Case("damaged", [b"".join([offer.replace(b'"Tom"', b'"Tim"'), *rest]), offer], "does not fit", 1)


@scenario
def line_dropped_beside_a_whole_copy():
    """The copy with the gap is damaged, whichever comes first."""
    lines = short_game().splitlines(keepends=True)
    return Case("damaged", [short_game(), b"".join([*lines[:2], *lines[3:]])], "missing", 3)


@scenario
def evidence_beyond_a_gap():
    """Evidence is weighed last, once the other copy has given the entry that it contradicts."""
    pair = Pair().play(entries(2))
    second = pair.author.sign([ResignAction()])
    copies = [dump([*pair.entries, Evidence(second)]), pair.play(entries(3)).transcript()]
    return Case("cheated", copies, "second, different entry", 3, ("host", 2))


@scenario
def game_in_a_tar():
    """An archive that does not compress is only text around the game."""
    tar, member = io.BytesIO(), tarfile.TarInfo("game.jsonl")
    member.size = len(short_game())
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as folder:
        folder.addfile(member, io.BytesIO(short_game()))
    return Case("finished", [tar.getvalue()], extension="tar")


@scenario
def game_in_a_stored_zip():
    """The same holds for a zip that does not compress."""
    archive, member = io.BytesIO(), zipfile.ZipInfo("game.jsonl")
    member.create_system = 0  # the same bytes on every system
    with zipfile.ZipFile(archive, "w") as folder:
        folder.writestr(member, short_game())
    return Case("finished", [archive.getvalue()], extension="zip")


def no_transcripts():
    """Files that hold a game and get no verdict, by name."""
    escaped = short_game().replace(b"{", b"\\{").replace(b"}", b"\\}").replace(b"\n", b"\\par\n")
    lines = short_game().splitlines(keepends=True)
    return {
        "reply.txt": b"Tom wrote:\n" + b"".join(b"> " + line for line in lines),
        "margin.txt": b"".join(b"| " + line for line in lines),
        "game.rtf": b"{\\rtf1\\ansi " + escaped + b"}",
        "list.json": b"[" + b",\n".join(short_game().splitlines()) + b"]\n",
    }


# Games from the future


@scenario
def later_format():
    """The version is read before anything else, unknown fields included."""
    data = dump([with_offer(version=2)]).replace(b'"number":0', b'"number":0,"clock":[1,2]')
    return Case("unsupported", [data], "format 2", 1)


@scenario
def later_rules():
    """Rules version 2."""
    return Case("unsupported", [dump([with_offer(rules_version=2)])], "rules 2", 1)


@scenario
def unknown_feature():
    """A name in `requires`."""
    return Case("unsupported", [dump([with_offer(requires=("clock",))])], '"clock"', 1)
