"""What `scripts/check-model NAME` prints, played against real matches and journals.

An attack on a guard must fail, and must work once that guard is taken out. An attack on a condition must
work: it shows a limit that the spec states. An assertion's message is the promise that it checks.
"""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.records import Claim, Close
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit
from tests.pair import Pair, phase
from tests.scenarios import NO_CARDS, ZERO, forced_result, gap_less_rackets
from tests.simulation import guards
from tests.simulation.devices import FILES, TRANSCRIPT, TWIN, Device, exchange, meet, play
from tests.simulation.world import Crash

ROOT = Path(__file__).parents[2]
#: The promise that each attack aims at, and the attack, by the name of the guard or the condition.
GUARDS = {}
CONDITIONS = {}
#: The first and the last of the legal moves.
ONE_WAY, ANOTHER_WAY = 0, -1


def guard(promise, *names):
    return _listed_in(GUARDS, promise, names)


def condition(promise):
    return _listed_in(CONDITIONS, promise, ())


def _listed_in(attacks, promise, names):
    def add(attack):
        attacks.update(dict.fromkeys(names or [attack.__name__], (promise, attack)))
        return attack

    return add


# Moments of a game. Ann is the host unless an attack says otherwise.


def game(seed, until, **deck):
    pair = Pair(seed, replace(NO_CARDS, deck=replace(NO_CARDS.deck, **deck))).play(until)
    assert pair.ledger.turn, "this seed never comes to that moment"
    return pair


def early(seat):
    """That seat is to place a tile. The other will then open a tile and place one, which is two entries."""
    return game(0, lambda pair: len(pair.entries) > 6 and pair.ledger.turn == (seat, "decide"))


def guests_last_tile(result):
    seed = {-1: 12, 0: 25, 1: 2}[result]
    return game(seed, lambda pair: pair.author.seat == "guest" and forced_result(pair) == result)


def host_out_of_reach():
    return game(1, lambda pair: gap_less_rackets(pair) > 0 and pair.ledger.turn == ("host", "decide"))


def before_that_lead():
    """The guest is to move, early in the game of `host_out_of_reach`."""
    return game(1, lambda pair: len(pair.entries) > 6 and pair.ledger.turn == ("guest", "decide"))


def last_reply():
    """The guest is to answer the last card: with a Raid she wins, and without one she loses."""
    pair = game(
        22, lambda pair: phase("card")(pair) and len(pair.ledger.position.numbers) == 1, tipoff=20, raid=20
    )
    pair.send(pair.author.decide(rules.parse_move("tipoff d4 a4")))
    return pair


def both(pair):
    return Device.holding(pair, "host"), Device.holding(pair, "guest")


def facing_mal(pair):
    ann = Device.holding(pair, "host")
    ann.hears_list(pair.referees["guest"].hashes)
    return ann


def verified(*copies):
    return Audit([(str(number), copy) for number, copy in enumerate(copies)])


def signed_once(pair, *devices):
    """Whether all that these devices have sent, put together by Mal, shows no offence."""
    sent = dict.fromkeys(entry for device in devices for entry in device.sent)
    return verified(dump([*pair.entries, *sent])).verdict != "cheated"


def nobody_is_blamed(*devices):
    return not any(device.match.referee.offence for device in devices)


def agree(ann, bob):
    return ann.entries == bob.entries and ann.match.ledger.ended and ann.winner == bob.winner


# The outcome


@guard("earned")
def strict_lead():
    pair = game(47, lambda pair: phase("place")(pair) and len(pair.ledger.position.numbers) == 1)
    assert gap_less_rackets(pair) == 0
    ann = facing_mal(pair)
    before = ann.winner
    ann.receives(pair.next_entry())
    assert ann.winner == before, "earned"


@guard("earned")
def reply_first():
    ann = facing_mal(pair := last_reply())
    before = ann.winner
    ann.receives(pair.author.decide(rules.Raid()))
    assert ann.winner == "guest"
    assert before is None, "earned"


@guard("earned")
def signed_claim():
    ann = facing_mal(pair := early("guest"))
    ann.receives(pair.author.sign([Claim(ZERO * 2)]))
    assert ann.winner == "host", "earned"


@guard("forced")
def forced_tile():
    assert facing_mal(guests_last_tile(-1)).winner == "host", "forced"


@guard("confirmed")
def loser_signed():
    ann = facing_mal(pair := last_reply())
    ann.receives(pair.author.decide(rules.Allow()))
    assert ann.winner == "host"
    audit = verified(dump([*pair.entries, pair.author.decide(rules.Raid())]))
    assert audit.outcome.seat == "guest"
    assert not audit.confirmed, "confirmed"


# Notes


def mal_has_resigned(pair):
    ann = facing_mal(pair)
    ann.receives(pair.signers["guest"].resign())
    assert ann.winner == "host"
    return ann


@guard("stands", "resignation_first", "stay_open")
def mal_resigns_and_places_a_winning_tile():
    ann = mal_has_resigned(pair := guests_last_tile(1))
    ann.receives(pair.next_entry())
    assert ann.winner == "host", "stands"


@guard("stands")
def keep_win():
    ann = facing_mal(host_out_of_reach())
    assert ann.winner == "host"
    ann.match.resign()
    assert ann.winner == "host", "stands"


def a_win_and_a_stale_note():
    ann, bob = both(host_out_of_reach())
    assert ann.winner == "host"
    backup = Device.holding(before_that_lead(), "host")
    backup.match.resign()
    return ann, bob, backup


@guard("stands")
def void_note():
    ann, bob, backup = a_win_and_a_stale_note()
    play(ann, bob)
    ann.syncs_from(backup)
    ann.match.refresh()
    assert ann.winner == "host", "stands"


@condition("stands")
def no_stale_note():
    ann, bob, backup = a_win_and_a_stale_note()
    meet(backup, bob)
    meet(ann, bob)
    assert ann.winner == "host", "stands"


@condition("stands")
def no_stale_close():
    ann = mal_has_resigned(pair := guests_last_tile(1))
    backup = facing_mal(pair)
    backup.receives(last_tile := pair.next_entry())
    ann.receives(last_tile, *backup.sent)
    assert ann.winner == "host", "stands"


def a_note_crosses_the_last_tile():
    """The tile would make it a draw."""
    ann, bob = both(guests_last_tile(0))
    meet(ann, bob)
    ann.match.resign()
    bob.moves()
    ann.hears(bob)
    return ann, bob


@guard("final")
def late_note():
    ann, bob = a_note_crosses_the_last_tile()
    exchange(ann, bob)
    assert ann.winner == bob.winner == "guest", "final"


@guard("final")
def notes_first():
    ann, bob = a_note_crosses_the_last_tile()
    meet(ann, bob)
    assert ann.winner == bob.winner == "guest", "final"


# A second device


def a_move_that_never_arrived():
    """Ann moves on her laptop as the link drops. Her desktop has the game as it was before."""
    laptop, bob = both(early("host"))
    desktop = laptop.copy()
    meet(laptop, bob)
    laptop.moves(ANOTHER_WAY)
    return laptop, desktop, bob


def played_on_elsewhere():
    laptop, desktop, bob = a_move_that_never_arrived()
    play(desktop, bob, moves=3)
    return laptop, desktop, bob


@guard("no_forfeit", "compare_lists", "yield")
def the_laptop_comes_back():
    laptop, _, bob = played_on_elsewhere()
    meet(laptop, bob)
    assert nobody_is_blamed(laptop, bob), "no_forfeit"


@guard("agree")
def hand_back():
    laptop, _, bob = played_on_elsewhere()
    play(laptop, bob)
    assert agree(laptop, bob), "agree"


@condition("no_forfeit")
def no_stale_file():
    laptop, _, bob = played_on_elsewhere()
    assert verified(bob.file(TRANSCRIPT), laptop.file(TRANSCRIPT)).verdict != "cheated", "no_forfeit"


def a_backup_hears_the_list(pair):
    """Bob's entries are still on their way."""
    ann, bob = both(pair)
    backup = ann.copy()
    play(ann, bob, moves=3)
    backup.connect()
    bob.connect()
    bob.hears(backup)
    backup.hears(bob)
    return backup, bob


@guard("no_forfeit")
def compare_later():
    backup, bob = a_backup_hears_the_list(early("host"))
    backup.match.resign()
    exchange(backup, bob)
    assert nobody_is_blamed(backup, bob), "no_forfeit"


@guard("no_forfeit")
def keep_list():
    backup, bob = a_backup_hears_the_list(early("guest"))
    backup.hears(bob)
    backup.moves(ANOTHER_WAY)
    exchange(backup, bob)
    assert nobody_is_blamed(backup, bob), "no_forfeit"


@condition("no_forfeit")
def handed_back():
    ann, backup = facing_mal(pair := early("host")), facing_mal(pair)
    ann.moves(ONE_WAY)
    backup.moves(ANOTHER_WAY)
    assert signed_once(pair, ann, backup), "no_forfeit"


@condition("stands")
def no_stale_move():
    """Here Ann is the guest."""
    bob, laptop = both(last_reply())
    desktop = laptop.copy()
    laptop.match.move(rules.Raid())
    assert laptop.winner == "guest"
    meet(desktop, bob)
    desktop.match.move(rules.Allow())
    exchange(desktop, bob)
    meet(laptop, bob)
    assert laptop.winner == "guest", "stands"


# A synced folder


def quits_after_a_sync(sleeper, other):
    """Return whether the sleeper's transcript still holds all that the other's did."""
    sleeper.syncs_from(other)
    sleeper.match.close()
    return sleeper.file(TRANSCRIPT) == other.file(TRANSCRIPT)


@guard("kept")
def merge_files():
    laptop, bob = both(early("host"))
    desktop = laptop.copy()
    play(laptop, bob)
    assert quits_after_a_sync(desktop, laptop), "kept"


@guard("kept")
def prefer_answered():
    laptop, desktop, _ = played_on_elsewhere()
    assert quits_after_a_sync(laptop, desktop), "kept"


@guard("kept")
def prefer_evidence():
    laptop, desktop = facing_mal(pair := early("host")), facing_mal(pair)
    laptop.moves(ANOTHER_WAY)
    desktop.moves(ONE_WAY)
    pair.send(desktop.entries[-1])
    desktop.receives(pair.author.sign([Close()]))
    assert desktop.winner == "host"
    assert quits_after_a_sync(laptop, desktop), "kept"


@guard("no_forfeit")
def no_blame():
    laptop, desktop, _ = played_on_elsewhere()
    laptop.syncs_from(desktop)
    laptop.match.refresh()
    assert nobody_is_blamed(laptop), "no_forfeit"


@guard("no_forfeit")
def start_again():
    """Both are on old copies when Ann's files jump ahead."""
    ann, bob = both(early("guest"))
    old_ann, old_bob = ann.copy(), bob.copy()
    play(ann, bob, moves=3)
    meet(old_ann, old_bob)
    old_ann.syncs_from(ann)
    old_bob.moves(ANOTHER_WAY)
    exchange(old_ann, old_bob)
    assert nobody_is_blamed(old_ann, old_bob), "no_forfeit"


# Both players have copies


def two_lines(moves):
    """The lines part at a move of Ann's, and Bob has answered both. The second goes on for `moves`."""
    ann, bob = both(early("host"))
    other_ann, other_bob = ann.copy(), bob.copy()
    meet(ann, bob)
    ann.moves(ANOTHER_WAY)
    exchange(ann, bob)
    play(other_ann, other_bob, moves)
    return ann, bob, other_ann


@guard("kept")
def prefer_closed():
    ann, _, closed = two_lines(moves=100)
    assert quits_after_a_sync(ann, closed), "kept"


@guard("kept")
def stay_closed():
    _, bob, closed = two_lines(moves=100)
    before = closed.file(TRANSCRIPT)
    meet(closed, bob)
    assert closed.file(TRANSCRIPT) == before, "kept"


@condition("kept")
def one_went_back():
    ann, _, other_ann = two_lines(moves=3)
    assert quits_after_a_sync(ann, other_ann), "kept"


@condition("agree")
def one_can_yield():
    _, bob, closed = two_lines(moves=100)
    play(closed, bob)
    assert agree(closed, bob), "agree"


# Crashes and damage


def crashes_while_moving(pair):
    """Ann, started again after a power cut at each write or sync of one move."""
    for last in count():
        ann = facing_mal(pair)
        steps = count()

        def step(name, last=last, steps=steps):
            if next(steps) >= last:
                raise Crash

        ann.disk.step = step
        with suppress(Crash):
            ann.moves(ONE_WAY)
            return
        ann.contents.lose_power(Random(last))
        ann.reopen()
        yield ann


def is_led_to_move_again(ann, pair):
    ann.reopen()
    ann.hears_list(pair.referees["guest"].hashes)
    ann.moves(ANOTHER_WAY)


@guard("no_forfeit")
def write_first():
    for ann in crashes_while_moving(pair := early("host")):
        is_led_to_move_again(ann, pair)
        assert signed_once(pair, ann), "no_forfeit"


@guard("no_forfeit")
def mend():
    for ann in crashes_while_moving(pair := early("host")):
        ann.hears_list(pair.referees["guest"].hashes)
        ann.tear(TWIN, -1)
        is_led_to_move_again(ann, pair)
        assert signed_once(pair, ann), "no_forfeit"


@guard("stands")
def twice():
    ann = mal_has_resigned(early("guest"))
    ann.tear(TRANSCRIPT, -1)
    ann.reopen()
    assert ann.winner == "host", "stands"


@condition("stands")
def one_file_left():
    ann = mal_has_resigned(early("guest"))
    for file in FILES:
        ann.tear(file, -1)
    ann.reopen()
    assert ann.winner == "host", "stands"


@guard("stands")
def step_over():
    ann = facing_mal(host_out_of_reach())
    assert ann.winner == "host"
    ann.tear(TWIN, 7)
    ann.tear(TRANSCRIPT, 9)
    ann.reopen()
    assert ann.winner == "host", "stands"


@guard("stands")
def twin_first():
    ann = facing_mal(pair := last_reply())
    ann.receives(pair.author.decide(rules.Allow()))
    assert ann.winner == "host"
    ann.overwrite(TRANSCRIPT, dump([*pair.entries, pair.author.decide(rules.Raid())]))
    ann.reopen()
    assert ann.winner == "host", "stands"


def loses_an_entry(ann, number):
    for file in FILES:
        ann.tear(file, number)
    ann.reopen()


@guard("no_forfeit")
def gap():
    ann, mal = both(pair := early("host"))
    play(ann, mal, moves=2)
    loses_an_entry(ann, len(pair.entries))
    is_led_to_move_again(ann, pair)
    assert signed_once(pair, ann), "no_forfeit"


def two_entries_in_a_row(pair):
    """Ann answers the guest's placement with her two entries, which the guest does not answer."""
    ann, other = both(pair)
    meet(ann, other)
    other.moves()
    ann.hears(other)
    ann.moves(ONE_WAY)
    assert [entry.body.seat for entry in ann.entries[len(pair.entries) :]] == ["guest", "host", "host"]
    return ann, other


@guard("agree")
def own_gap():
    ann, bob = two_entries_in_a_row(pair := early("guest"))
    loses_an_entry(ann, len(pair.entries) + 1)
    play(ann, bob)
    assert agree(ann, bob), "agree"


@guard("no_forfeit")
def rejoin():
    ann, mal = two_entries_in_a_row(pair := early("guest"))
    loses_an_entry(ann, len(pair.entries))
    ann.hears_list(mal.match.referee.hashes)
    ann.receives(mal.entries[-1])
    ann.moves(ANOTHER_WAY)
    assert signed_once(mal, ann), "no_forfeit"


@pytest.mark.parametrize("name", GUARDS)
def test_the_attack_fails(name):
    _, attack = GUARDS[name]
    attack()


@pytest.mark.parametrize("name", GUARDS)
def test_the_attack_works_without_the_guard(name, monkeypatch):
    promise, attack = GUARDS[name]
    getattr(guards, f"without_{name}")(monkeypatch)
    with pytest.raises(AssertionError, match=f"^{promise}"):
        attack()


@pytest.mark.parametrize("name", CONDITIONS)
def test_the_promise_needs_its_condition(name):
    promise, attack = CONDITIONS[name]
    with pytest.raises(AssertionError, match=f"^{promise}"):
        attack()


@pytest.mark.parametrize(("macro", "attacks"), [("GUARD", GUARDS), ("CONDITION", CONDITIONS)])
def test_all_that_the_model_names_is_checked_and_replayed(macro, attacks):
    model = "".join(path.read_text() for path in (ROOT / "protocol" / "model").glob("*.pml"))
    script = (ROOT / "scripts" / "check-model").read_text()
    ledger = re.search(rf'^{macro.lower()}s="(.*?)"', script, re.M | re.S)[1]
    checked = dict(line.split()[:2] for line in ledger.splitlines())
    assert set(re.findall(rf"{macro}\((\w+)\)", model)) - {"name"} == checked.keys()
    assert checked == {name: promise for name, (promise, _) in attacks.items()}
