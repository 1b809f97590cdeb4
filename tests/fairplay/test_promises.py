"""Secrecy, fairness, and that an honest player cannot be framed."""

import random
import re
from collections import Counter
from itertools import permutations, product

import pytest
from hypothesis import given, settings

from p2p_chicago.fairplay.dice_and_coin import dice, toss
from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.piles import Pile, commitment
from p2p_chicago.fairplay.records import SEATS, Evidence, Open, Seal
from p2p_chicago.fairplay.refusals import Foul
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.rules import SONS, STANDARD, Discard, Game
from tests.pair import IDENTITIES, Pair, derived, ended, entries
from tests.strategies import rulesets, seeds

GAME = "11" * 32


@settings(max_examples=25, derandomize=True, deadline=None)
@given(rulesets, seeds)
def test_the_protocol_deals_the_game_that_the_rules_play(ruleset, seed):
    pair, views = Pair(seed, ruleset), []
    while pair.ledger.turn:
        if pair.author.must_decide():
            views.append(pair.author.view())
        pair.send(pair.next_entry())
    recap = pair.ledger.recap()
    assert pair.referees["guest"].entries == pair.entries
    again = Game(ruleset, recap.layout, recap.cards, recap.tiles)
    for view, played in zip(views, recap.history, strict=True):
        seen = again.view()
        assert (sorted(seen.hand), seen.position, seen.history) == (
            sorted(view.hand),
            view.position,
            view.history,
        )
        again.play(played.move)
    assert again.over and again.position == recap.last


def test_no_splice_of_honest_games_blames_anybody():
    swapped = {"host": IDENTITIES["guest"], "guest": IDENTITIES["host"]}
    alone = dict.fromkeys(SEATS, IDENTITIES["host"])
    pairs = [Pair(0), Pair(1), Pair(0, identities=swapped), Pair(0, identities=alone)]
    pool = []
    for pair in pairs:
        notes = [signer.resign() for signer in pair.play(entries(10)).signers.values()]
        pair.send(notes[0])
        pool += [*pair.play().entries, *notes, *map(Evidence, pair.entries)]
    verdicts, splice = Counter(), random.Random(0)
    for pair in pairs:
        for length in range(1, len(pair.entries) + 1):
            for _ in range(2):
                tail = splice.sample(pool, len(pool))
                copies = [dump([*pair.entries[:length], *tail]), dump([pair.entries[0], *tail[::-1]])]
                verdicts[Audit(("splice", data) for data in copies).verdict] += 1
    assert verdicts.keys() == {"damaged"}


class Swapped(Secret):
    """The same secret, with the cards in some slots moved round."""

    def __init__(self, secret, pile, slots):
        super().__init__(secret.raw)
        self._pile, self._slots = pile, slots

    def shuffle(self, pile, size):
        items = super().shuffle(pile, size)
        moved = dict(zip(self._slots, self._slots[1:] + self._slots[:1], strict=True))
        return [items[moved.get(slot, slot)] for slot in range(size)] if pile == self._pile else items


def masked(records):
    return re.sub(rb'"(by_slot|by_item)":\[.*?\]|"(previous|signature)":"\w+"', b"", dump(records))


@pytest.mark.parametrize("seed, seat", list(product(range(3), SEATS)))
def test_unopened_cards_leave_no_trace_until_the_close(seed, seat, monkeypatch):
    """The same choices, slot for slot, are made with other cards in every slot that stays shut."""
    first, deck = Pair(seed).play(ended), f"{seat}-deck"
    shut = [slot for slot in range(18) if slot not in first.ledger.piles[deck].opened]
    second = Pair(seed, secrets={seat: Swapped(first.secrets[seat], deck, shut)})
    for entry in first.entries[1:]:
        author, lead = second.author, entry.body.actions[0]
        if not author.must_decide():
            second.send(author.routine())
            continue
        move = first.ledger.history[len(second.ledger.history)].move
        if hasattr(lead, "slot"):
            monkeypatch.setattr(Secret, "pick", lambda self, copies, number, slot=lead.slot: slot)
        if isinstance(move, Discard):
            move = Discard(
                author.view().hand[second.ledger.piles[f"{author.seat}-deck"].held.index(lead.slot)]
            )
        second.send(author.decide(move))
    hands = [pair.signers[seat].view().hand for pair in (first, second)]
    assert hands[0] != hands[1]
    assert masked(second.entries) == masked(first.entries)
    assert masked(second.play().entries) != masked(first.play().entries)


def test_no_secret_is_sent():
    pair = Pair().play(ended)
    sent = pair.transcript().decode()
    for seat, secret in pair.secrets.items():
        assert secret.raw.hex() not in sent and IDENTITIES[seat].seed().hex() not in sent
        for opening in secret.openings(f"{seat}-deck", 18):
            assert (opening.salt in sent) == (opening.slot in pair.ledger.piles[f"{seat}-deck"].opened)


def is_uniform(samples, kinds):
    """A chi-squared test, failing both above and far below what chance gives."""
    counts, expected = Counter(samples), len(samples) / kinds
    statistic = sum((count - expected) ** 2 / expected for count in counts.values())
    return len(counts) == kinds and abs(statistic - (kinds - 1)) < 4.5 * (2 * (kinds - 1)) ** 0.5


class StacksTheDeck(Secret):
    def shuffle(self, pile, size):
        return list(range(size))


class CutsFromTheTop(Secret):
    def cuts(self, pile, size):
        return list(range(size))


def first_cards(sealer, cutter, games=2500):
    for seed in range(games):
        items = sealer(derived("sealer", seed)).shuffle("host-deck", 18)
        yield [items[slot] for slot in cutter(derived("cutter", seed)).cuts("host-deck", 18)]


@pytest.mark.parametrize("sealer, cutter", [(StacksTheDeck, Secret), (Secret, CutsFromTheTop)])
def test_draws_are_uniform_when_one_side_plays_a_pattern(sealer, cutter):
    deals = list(first_cards(sealer, cutter))
    assert all(is_uniform([deal[draw] for deal in deals], 18) for draw in range(18))
    assert is_uniform([tuple(deal[:2]) for deal in deals], 18 * 17)


@pytest.mark.parametrize("cheat, pattern", [("host", StacksTheDeck), ("guest", CutsFromTheTop)])
def test_the_first_card_of_a_real_deal_is_uniform_too(cheat, pattern):
    deals = [Pair(seed, secrets={cheat: pattern(derived("same"))}).play(entries(4)) for seed in range(150)]
    cards = [
        pair.secrets["host"].shuffle("host-deck", 18)[pair.ledger.piles["host-deck"].drawn[0]]
        for pair in deals
    ]
    assert is_uniform([item // 3 for item in cards], 6)


def test_the_fairness_test_notices_two_patterns():
    assert not is_uniform([deal[0] for deal in first_cards(StacksTheDeck, CutsFromTheTop, 100)], 18)


@pytest.mark.parametrize("fixed", SEATS)
def test_the_coin_and_the_board_are_uniform_when_one_seed_is_fixed(fixed):
    shares = [("00" * 32, derived(seed).hex())[:: 1 if fixed == "host" else -1] for seed in range(1500)]
    tosses = [toss(GAME, *pair, STANDARD) for pair in shares]
    assert is_uniform([tony for tony, _ in tosses], 2)
    assert is_uniform([max(layout.numbers, key=layout.numbers.get) for _, layout in tosses], 36)
    assert is_uniform([max(layout.rackets, key=layout.rackets.get) for _, layout in tosses], 12)
    assert all(len(layout.starts[son]) == 6 for _, layout in tosses for son in SONS)


def test_the_dice_reject_the_bytes_that_would_favour_low_numbers():
    below = dice(bytes(32))
    assert is_uniform([below(200) for _ in range(20_000)], 200)


def test_copies_of_a_card_are_picked_at_random():
    assert is_uniform([Secret(derived(seed)).pick([4, 9, 2], 7) for seed in range(600)], 3)


def test_whatever_is_sealed_what_opens_is_part_of_one_shuffle():
    """Every pair of tables for three items, each place holding any pair that could open there."""
    size = range(3)
    pair = {(slot, item): Open("host-deck", slot, item, "00" * 32) for slot, item in product(size, size)}
    shuffles = [set(enumerate(order)) for order in permutations(size)]

    def opens(pile, opening):
        try:
            return bool(pile.open(opening))
        except Foul:
            return False

    whole = 0
    for items, slots in product(product(size, repeat=3), repeat=2):
        by_slot = tuple(commitment("by-slot", GAME, pair[slot, items[slot]]) for slot in size)
        by_item = tuple(commitment("by-item", GAME, pair[slots[item], item]) for item in size)
        pile = Pile(GAME, Seal("host-deck", by_slot, by_item))
        live = {where for where, opening in pair.items() if opens(pile, opening)}
        assert any(live <= shuffle for shuffle in shuffles)
        whole += len(live) == 3
    assert whole == len(shuffles)


def test_a_game_fits_in_80_kb():
    pair = Pair().play()
    assert len(pair.transcript()) < 80_000 and max(len(encode(entry)) for entry in pair.entries) < 8_000
