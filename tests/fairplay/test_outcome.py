"""A loser cannot take a win away, nor make one up."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from p2p_chicago.fairplay.encoding import sign_note
from p2p_chicago.fairplay.outcome import is_complete, on_the_board, outcome_of
from p2p_chicago.fairplay.records import OTHER, SEATS, Claim, Close, Entry, Evidence, ResignAction
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.signer import Signer
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.fairplay.verifier import Audit, game_of
from p2p_chicago.rules import PRESETS
from tests.pair import IDENTITIES, Pair, ended, entries
from tests.scenarios import (
    NO_CARDS,
    SCENARIOS,
    altered,
    before_last_tile,
    forced_result,
    gap_less_rackets,
    lead_with_cards,
    spoil,
)

LATER_FORMAT = SCENARIOS["later-format"]().copies[0]


def audit(*copies):
    return Audit((str(number), data) for number, data in enumerate(copies))


def by_seat(found):
    return found.outcome and (found.outcome.seat, found.outcome.by)


def by_son(found):
    return found.outcome and (found.outcome.winner, found.outcome.by)


@pytest.mark.parametrize(
    "name, outcome",
    [
        ("whole-game", ("tony", "play")),
        ("drawn-game", (None, "play")),
        ("resigned-before-the-coin", ("tino", "resignation")),
        ("false-seed", ("tino", "forfeit")),
        ("seal-of-the-wrong-size", ("tony", "forfeit")),
        ("offer-alone", None),
        ("note-on-an-offer", None),
        ("offence-on-an-offer", None),
        ("forged-note", None),
        ("two-notes", (None, "resignation")),
        ("lead-beside-two-notes", (None, "resignation")),
        ("resign-entry-beside-a-note", (None, "resignation")),
        ("claim-beside-the-claimers-note", (None, "resignation")),
        ("lead-for-tony", ("tony", "lead")),
        ("lead-for-tino-in-a-torn-file", ("tino", "lead")),
        ("lead-one-short", None),
        ("last-card-withheld", None),
        ("drawing-tile-withheld", (None, "play")),
        ("later-format", None),
    ],
)
def test_the_outcome_of_a_scenario(name, outcome):
    assert by_son(audit(*SCENARIOS[name]().copies)) == outcome


@pytest.mark.parametrize(
    "name, by",
    [
        ("loser-signs-again-after-the-close", "forfeit"),
        ("loser-closes-falsely", "forfeit"),
        ("loser-spoils-a-copy", "play"),
        ("note-after-the-ending", "play"),
        ("lead-out-of-reach", "lead"),
    ],
)
def test_the_richer_player_keeps_the_win(name, by):
    copies = SCENARIOS[name]().copies
    for found in (audit(*copies), audit(*copies[::-1])):
        assert by_son(found) == (found.referee.ledger.position.leader, by)


def test_a_second_ending_is_a_forfeit_whichever_copy_comes_first():
    case = SCENARIOS["two-signed-endings"]()
    for copies in (case.copies, case.copies[::-1]):
        assert by_seat(audit(*copies)) == (OTHER[case.cheat[0]], "forfeit")


def test_a_copy_that_claims_a_later_format_takes_nothing_away():
    whole = SCENARIOS["whole-game"]().copies[0]
    for copies in ([LATER_FORMAT + whole, whole], [whole, LATER_FORMAT + whole]):
        assert by_son(audit(*copies)) == ("tony", "play")


def test_the_winning_seat_does_not_depend_on_the_order_of_the_copies():
    first, last = (
        audit(*SCENARIOS[f"accepted-twice-coin-{at}"]().copies).outcome for at in ("first", "last")
    )
    assert (first.winner, last.winner) == ("tino", "tony")
    assert (first.seat, last.seat) == ("host", "host")


@pytest.mark.parametrize("result", [-1, 0, 1])
def test_a_withheld_last_tile_gives_the_outcome_that_placing_it_gives(result):
    pair = before_last_tile(result)
    withheld = audit(pair.transcript())
    assert withheld.verdict == "unfinished"
    assert withheld.outcome == audit(pair.play().transcript()).outcome


@pytest.mark.parametrize("result", [-1, 0, 1])
def test_a_note_stands_whatever_the_last_tile_brings(result):
    pair = before_last_tile(result)
    other = OTHER[pair.author.seat]
    note = pair.author.resign()
    referee = audit(dump([*pair.play(ended).entries, note])).referee
    assert (outcome_of(referee).seat, outcome_of(referee).by) == (other, "resignation")
    assert is_complete(referee)


def test_only_the_other_seats_close_makes_a_note_void():
    pair = before_last_tile(1)
    winner = pair.author.seat
    pair.play(ended).send(pair.next_entry())
    for seat, by in ((winner, "play"), (OTHER[winner], "resignation")):
        assert by_seat(audit(dump([*pair.entries, pair.signers[seat].resign()]))) == (winner, by)


@pytest.mark.parametrize(
    "name, confirmed",
    [
        ("whole-game", True),
        ("drawn-game", True),
        ("closes-missing", True),
        ("lead-out-of-reach", True),
        ("note-never-claimed", True),
        ("false-seed", True),
        ("late-move-signed-again", False),
        ("late-move-signed-again-to-draw", False),
        ("losing-tile-withheld", False),
    ],
)
def test_an_outcome_is_confirmed_by_the_losers_signatures(name, confirmed):
    assert audit(*SCENARIOS[name]().copies).confirmed == confirmed


def test_a_lead_is_confirmed_by_the_losers_next_entry():
    pair = lead_with_cards("tony")
    assert not audit(pair.transcript()).confirmed
    pair.play(lambda pair: pair.entries[-1].body.seat == pair.ledger.seat_of("tino"))
    assert audit(pair.transcript()).confirmed


def test_a_note_outranks_a_lead():
    found = audit(*SCENARIOS["leader-resigns"]().copies)
    assert found.outcome.by == "resignation" and found.outcome.winner != found.referee.ledger.position.leader


def test_whoever_has_a_lead_wins_however_the_game_goes_on():
    """With nothing but Launders and Raids, so that rackets move and cards are pending."""
    ruleset = replace(NO_CARDS, deck=replace(NO_CARDS.deck, launder=12, raid=3))
    leads = 0
    for seed in range(12):
        pair = Pair(seed, ruleset).play(lambda pair: ended(pair) or gap_less_rackets(pair) > 0)
        early = audit(pair.transcript()).outcome
        leads += early.by == "lead"
        assert early.winner == pair.play(ended).ledger.position.leader
    assert leads >= 4


class Cheat:
    """Holds one seat's key and secret, and all that the honest seat has signed. Makes copies of a game."""

    def __init__(self, seed):
        self.random = dice = random.Random(seed)
        self.seat, self.honest = dice.sample(SEATS, 2)
        self.pair = pair = Pair(seed, dice.choice([NO_CARDS, NO_CARDS, PRESETS["short"]]))
        stop = dice.choice([entries(dice.randint(1, 9)), lambda pair: gap_less_rackets(pair) > 0, ended])
        pair.play(lambda pair: ended(pair) or stop(pair))
        self.notes = [] if ended(pair) else [pair.signers[s].resign() for s in SEATS if dice.random() < 0.25]
        for note in self.notes:
            pair.send(note)
        pair.play(entries(len(pair.entries) + dice.choice([0, 0, 3])))
        self.honest_copy = dump([*pair.entries, *self.notes])
        self.elsewhere = Pair(seed + 1).play(entries(4))
        #: The ways in which the honest seat's own signatures let it lose.
        self.earned = {"resignation"} if any(note.seat == self.honest for note in self.notes) else set()
        self._note_earned(pair.ledger)

    def _note_earned(self, ledger):
        forced = forced_result(SimpleNamespace(ledger=ledger))
        if forced and (forced > 0) == (ledger.position.mover == ledger.sons[self.seat]):
            self.earned.add("play")
        if ledger.position and ledger.position.leader == ledger.sons[self.seat]:
            if ledger.position.phase == "over":
                self.earned.add("play")
            poorer, richer = sorted(ledger.position.money.values())
            if richer > poorer + sum(ledger.position.rackets.values()):
                self.earned.add("lead")

    def branch(self):
        """The game up to some point, then whatever this seat can sign alone."""
        dice, real = self.random, self.pair.entries
        length = dice.choice([dice.randint(1, len(real)), max(1, len(real) - dice.randint(0, 3))])
        referee = Referee(real[0])
        for entry in real[1:length]:
            referee.take(entry)
        signer = Signer(IDENTITIES[self.seat], self.seat, self.pair.secrets[self.seat], referee)
        while referee.ledger.turn and referee.ledger.turn[0] == self.seat and dice.random() < 0.7:
            referee.take(signer.routine() or signer.decide(dice.choice(signer.view().legal_moves())))
            self._note_earned(referee.ledger)
        claimed = dice.choice([*self.notes, signer.resign(), self.elsewhere.signers[self.honest].resign()])
        last = signer.sign([dice.choice([ResignAction(), Claim(claimed.signature), Close()])])
        return [*referee.entries, *dice.choice([[], [], [last], [Evidence(last)]])]

    def copy(self):
        dice, records = self.random, self.branch()
        for _ in range(dice.choice([0, 1, 1, 3])):
            at, real = dice.randrange(len(records)), dice.choice(self.pair.entries)
            own = altered(real, seat=self.seat, ext={})
            framed = Entry(replace(own.body, seat=self.honest), own.signature)
            records[at : at + dice.choice([0, 0, 1])] = [
                dice.choice(
                    [
                        *(real, spoil(real), Evidence(real), own, framed, Evidence(framed)),
                        *(*self.notes, self.pair.signers[self.seat].resign()),
                        sign_note(IDENTITIES[self.seat], self.pair.ledger.game, self.honest),
                        dice.choice(self.elsewhere.entries[1:]),
                        self.elsewhere.signers[self.honest].resign(),
                    ]
                )
            ]
        lines = dump([*records, *dice.choice([[], self.notes[:1], self.notes[1:]])]).splitlines(keepends=True)
        if dice.random() < 0.3:
            junk = dice.choice([b"junk\n", b"{}\n", b'{"body":\n', LATER_FORMAT])
            lines.insert(dice.choice([0, 1, dice.randint(0, len(lines))]), junk)
        return b"".join(lines)


def test_no_copy_gives_an_honest_player_a_loss_that_they_did_not_earn():
    seen = Counter()
    for seed in range(105):
        cheat = Cheat(seed)
        held, honest = by_seat(audit(cheat.honest_copy)), cheat.honest
        for _ in range(2):
            forged = [cheat.copy() for _ in range(cheat.random.randint(1, 2))]
            alone = audit(*forged)
            # A copy that begins with another offer is another game.
            forged = [data for data in forged if game_of(data) in (None, cheat.pair.ledger.game)]
            merged = [audit(*forged, cheat.honest_copy), audit(cheat.honest_copy, *forged[::-1])]
            for found in (alone, *merged):
                winner, by = by_seat(found) or (None, None)
                assert winner != cheat.seat or by in cheat.earned, seed
                if winner == cheat.seat and found.confirmed and by != "resignation":
                    assert on_the_board(cheat.pair.ledger).seat == cheat.seat, seed
                seen["honest" if winner == honest else winner and "cheat", by] += 1
            for found, honest_source in zip(merged, (str(len(forged)), "0"), strict=True):
                assert honest_source not in found.bad_copies, seed
                now = by_seat(found)
                if held and held[0] != cheat.seat and "resignation" not in cheat.earned:
                    assert now[0] in (honest, held[0]), seed
    ways = ("play", "resignation", "lead")
    assert seen.keys() >= {("honest", "forfeit"), *((who, by) for who in ("honest", "cheat") for by in ways)}
