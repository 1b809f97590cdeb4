"""What `scripts/check-model GUARD` prints, played against the real program: Léa is Ann, and Tom is Mal.

Each attack must fail, and must work once that guard is taken out.
"""

import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.records import Claim, Entry, ResignAction
from p2p_chicago.fairplay.transcript import dump
from p2p_chicago.session.events import Decided, Resign
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Head
from p2p_chicago.storage.disk import DamagedJournal
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Journal
from tests.pair import IDENTITIES, Pair, phase
from tests.scenarios import NO_CARDS, ZERO, forced_result, gap_less_rackets
from tests.session.harness import ScriptedPlayer, notices, settle
from tests.session.test_cheats import calling_back, resumed
from tests.simulation import guards
from tests.simulation.disk import DiskContents, ForgetfulDisk
from tests.simulation.world import FOLDER, Crash
from tests.stored import store

ROOT = Path(__file__).parents[2]
#: The promise that each attack aims at, and the attack, by the name of the guard.
ATTACKS = {}


def attack(promise):
    return lambda play: ATTACKS.setdefault(play.__name__, (promise, play))[1]


def game(seed, until, **deck):
    pair = Pair(seed, replace(NO_CARDS, deck=replace(NO_CARDS.deck, **deck))).play(until)
    assert pair.table.turn, "this seed never comes to that moment"
    return pair


def early(seat, task):
    return game(0, lambda pair: len(pair.entries) > 6 and pair.table.turn == (seat, task))


def toms_last_tile(seed, result):
    return game(seed, lambda pair: pair.author.seat == "guest" and forced_result(pair) == result)


class Lea:
    """Her side of one game, and the best that she has been shown of it."""

    def __init__(self, harness, pair):
        self.harness, self.pair, self.player = harness, pair, None
        self.journal, self.shown_a_win = Journal(harness.homes["host"], pair.table.game, "host"), False

    async def resumes(self):
        """Returns Tom, who is connected."""
        self.player, tom = await resumed(self.harness, self.pair)
        return tom

    async def takes_copy(self, records):
        """She hosts again afterwards. Returns Tom, who has asked for this game."""
        await self.harness.leave(self.player)
        self.harness.homes["host"].disk.put(self.journal.path, dump(records))
        self.player = self.harness.seat("host")
        return await calling_back(self.harness, self.pair, sum(isinstance(each, Entry) for each in records))

    async def looks(self):
        """The winner in her list, "open" or "damaged", once there was time to tell her."""
        await settle(4)
        (summary,) = (past.summary for past in self.harness.games("host") if past.id == self.journal.game)
        listed = summary.outcome.winner if summary.outcome else "open"
        told = any(decided.outcome.seat == "host" for decided in self.player.saw(Decided))
        self.shown_a_win |= listed == "you" or told
        return "damaged" if summary.result == "damaged" else listed

    async def keeps_any_win(self):
        now = await self.looks()
        assert not self.shown_a_win or now in ("you", "damaged"), "stands"

    def beside(self, copy):
        return Audit([("his", dump(copy)), ("hers", self.journal.data())])


@attack("signs_once")
async def mark(harness):
    lea = Lea(harness, pair := early("host", "decide").play())
    await lea.resumes()
    tom = await lea.takes_copy(early("host", "decide").entries)
    await tom.send(pair.signers["guest"].resign())
    await settle()
    assert lea.beside(pair.entries).verdict == "finished", "signs_once"
    assert "whole copy" in notices(lea.player)


@attack("stands")
async def mark_chain(harness):
    lea = Lea(harness, pair := early("guest", "deal"))
    tom = await lea.resumes()
    await tom.send(pair.author.sign([ResignAction()]))
    assert await lea.looks() == "you"
    await lea.takes_copy(pair.play(lambda pair: pair.author.seat == "host").entries)
    await lea.keeps_any_win()


@attack("stands")
async def mark_note(harness):
    lea = Lea(harness, pair := early("guest", "decide"))
    await lea.resumes()
    lea.player.asks(Resign())
    assert await lea.looks() == "opponent"
    tom = await lea.takes_copy([*pair.entries, pair.author.resign()])
    await lea.looks()
    await tom.send(pair.author.sign([Claim(pair.signers["host"].resign().signature)]))
    await lea.keeps_any_win()


def crashes_while_moving(pair):
    """For each write of one move: Léa's folder after a power cut there, and all that she had sent."""
    for last in count():
        contents, sent, steps = DiskContents(), [], count()
        home = Home(FOLDER, ForgetfulDisk(contents))
        match = reconnected(store(home, pair), sent)

        def step(name, last=last, steps=steps):
            if next(steps) >= last:
                raise Crash

        home.disk.step = step
        with suppress(Crash):
            match.move(match.signer.view().legal_moves()[0])
        contents.lose_power(Random(last))
        yield Journal(Home(FOLDER, ForgetfulDisk(contents)), match.game, "host"), sent
        if next(steps) <= last:
            return


def reconnected(journal, sent):
    match = Match.resume(journal, IDENTITIES["host"])
    match.connect(sent.append)
    match.receive(Head(match.game, 1, match.game))
    return match


@attack("signs_once")
async def mark_before_send(harness):
    pair = early("host", "decide")
    for resumes_first in (False, True):
        for journal, sent in crashes_while_moving(pair):
            if resumes_first:
                reconnected(journal, sent).close()
            journal.rewrite([*pair.entries, pair.signers["guest"].resign()])
            with suppress(DamagedJournal):
                reconnected(journal, sent)
            entries = dict.fromkeys(dump([each]) for each in sent if isinstance(each, Entry))
            assert Audit([("", dump(pair.entries[:1]) + b"".join(entries))]).verdict != "cheated", (
                "signs_once"
            )


@attack("reopens")
async def mark_entries(harness):
    pair = early("host", "decide")
    for journal, _ in crashes_while_moving(pair):
        journal.replay()
        journal.rewrite(pair.entries)  # Tom's honest copy: her move never reached him
        try:
            journal.replay()
        except DamagedJournal:
            raise AssertionError("reopens") from None


async def after_a_backup(harness, *, handed_back):
    """Both copies, once Léa has gone back to before a move that she would now make otherwise."""
    lea, later = Lea(harness, pair := early("host", "decide")), early("host", "decide")
    later.send(later.author.decide(later.author.view().legal_moves()[-1]))
    _, tom = await resumed(harness, pair, count=len((later if handed_back else pair).entries))
    await tom.send(*later.entries[len(pair.entries) :] if handed_back else ())
    await settle()
    return lea.beside(later.entries)


@attack("signs_once")
async def catch_up(harness):
    assert (await after_a_backup(harness, handed_back=True)).verdict == "unfinished", "signs_once"


async def test_an_old_backup_is_not_safe_from_a_liar(harness, autojump_clock):
    """The model's `honest_peer` is a condition, which the spec states. No guard stands for it."""
    outcome = (await after_a_backup(harness, handed_back=False)).outcome
    assert (outcome.seat, outcome.by) == ("guest", "forfeit")


@attack("earned")
async def signed_claim(harness):
    lea = Lea(harness, pair := early("guest", "decide"))
    tom = await lea.resumes()
    await tom.send(pair.author.sign([Claim(ZERO * 2)]))
    assert await lea.looks() == "you", "earned"


@attack("earned")
async def strict_lead(harness):
    lea = Lea(
        harness, pair := game(47, lambda pair: phase("place")(pair) and len(pair.table.position.numbers) == 1)
    )
    assert gap_less_rackets(pair) == 0
    tom = await lea.resumes()
    before = await lea.looks()
    await tom.send(pair.next_entry())
    assert before == await lea.looks(), "earned"


@attack("earned")
async def reply_first(harness):
    pair = game(
        22, lambda pair: phase("card")(pair) and len(pair.table.position.numbers) == 1, tipoff=20, raid=20
    )
    pair.send(pair.author.decide(rules.parse_move("tipoff d4 a4")))
    lea = Lea(harness, pair)
    tom = await lea.resumes()
    before = await lea.looks()
    await tom.send(pair.author.decide(rules.Raid()))
    assert await lea.looks() == "opponent"
    assert before == "open", "earned"


@attack("forced_loss")
async def forced_tile(harness):
    lea = Lea(harness, toms_last_tile(12, -1))
    tom = await lea.resumes()
    await tom.link.aclose()
    assert await lea.looks() == "you", "forced_loss"
    assert [told.outcome.seat for told in lea.player.saw(Decided)] == ["host"]


@attack("stands")
async def keep_win(harness):
    lea = Lea(
        harness,
        pair := game(1, lambda pair: gap_less_rackets(pair) > 0 and pair.table.turn == ("host", "decide")),
    )
    harness.store(pair)
    lea.player = harness.seat("host", ScriptedPlayer(0), resume=True)
    assert await lea.looks() == "you"
    lea.player.asks(Resign())
    await calling_back(harness, pair)
    await lea.keeps_any_win()
    assert "already won" in notices(lea.player)
    assert lea.player.thinking


async def test_a_resignation_that_settles_nothing_leaves_a_game_to_resume(harness, autojump_clock):
    lea = Lea(harness, pair := toms_last_tile(25, 0))
    tom = await lea.resumes()
    await tom.send(pair.author.resign())
    await settle(5)
    await harness.leave(lea.player)
    assert (lea.player.result.verdict, lea.player.result.resigned) == ("unfinished", False)


async def test_resigning_after_a_resignation_that_settles_nothing_is_answered(harness, autojump_clock):
    lea = Lea(harness, pair := toms_last_tile(25, 0))
    tom = await lea.resumes()
    await tom.send(pair.author.resign())
    await settle(5)
    lea.player.asks(Resign())
    await settle()
    assert notices(lea.player).count("not a win yet") == 2


async def test_a_player_who_resigned_is_not_told_to_resume_though_both_have(harness, autojump_clock):
    pair = game(4, lambda pair: phase("card")(pair) and len(pair.table.position.numbers) == 1, raid=12)
    lea = Lea(harness, pair)
    tom = await lea.resumes()
    lea.player.asks(Resign())
    await settle()
    pair.send(discard := pair.next_entry())
    await tom.send(discard, pair.author.resign())
    await settle(5)
    await harness.leave(lea.player)
    assert (lea.player.result.verdict, lea.player.result.resigned) == ("unfinished", True)


@attack("stands")
async def open_note(harness):
    lea = Lea(harness, pair := toms_last_tile(25, 0))
    tom = await lea.resumes()
    await tom.send(pair.author.resign())
    await lea.looks()
    await tom.send(pair.next_entry())
    await lea.keeps_any_win()
    assert "not a win yet" in notices(lea.player)
    assert await lea.looks() is None
    pair.send(pair.author.decide(*pair.author.view().legal_moves()))
    await tom.send(pair.play().entries[-1])
    await settle()
    assert lea.journal.data() == dump([*pair.entries, pair.signers["guest"].resign()])


@attack("stands")
async def own_note(harness):
    pair = game(4, lambda pair: phase("card")(pair) and len(pair.table.position.numbers) == 1, raid=12)
    lea = Lea(harness, pair)
    tom = await lea.resumes()
    lea.player.asks(Resign())
    await settle()
    pair.send(discard := pair.next_entry())
    assert forced_result(pair) == -1
    await tom.send(discard, pair.author.resign())
    await lea.looks()
    await tom.send(pair.author.sign([Claim(pair.signers["host"].resign().signature)]))
    await lea.keeps_any_win()
    assert await lea.looks() == "opponent"


@pytest.mark.parametrize("guard", ATTACKS)
async def test_the_attack_fails(harness, autojump_clock, guard):
    await ATTACKS[guard][1](harness)


@pytest.mark.parametrize("guard", ATTACKS)
async def test_the_attack_works_without_the_guard(harness, autojump_clock, guard, monkeypatch):
    promise, play = ATTACKS[guard]
    getattr(guards, f"without_{guard}")(monkeypatch)
    with pytest.raises(AssertionError, match=f"^{promise}"):
        await play(harness)


def test_each_guard_of_the_model_is_checked_and_replayed():
    model = "".join(path.read_text() for path in (ROOT / "protocol" / "model").glob("*.pml"))
    checked = dict(re.findall(r'(\w+) (\w+) [01]"?$', (ROOT / "scripts" / "check-model").read_text(), re.M))
    assert set(re.findall(r"GUARD\((\w+)\)", model)) - {"name"} == checked.keys()
    assert checked == {"honest_peer": "earned"} | {guard: promise for guard, (promise, _) in ATTACKS.items()}
