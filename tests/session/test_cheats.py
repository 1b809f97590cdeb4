"""A loser tries to get out of losing. The opponent is the guest, by hand, in a game that is on Léa's disk."""

from functools import cache

import pytest
from msgspec.structs import replace

from p2p_chicago.fairplay.encoding import sign_entry
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.fairplay.records import Close, Open, ResignAction
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.session.events import (
    Cheated,
    Decided,
    Ended,
    KeptMoveChanged,
    Notice,
    Resign,
)
from p2p_chicago.session.messages import Greeting, Head, HeldGame
from p2p_chicago.storage.game_meta import OwnOutcome
from p2p_chicago.storage.history import Score, score
from p2p_chicago.ui.wording.results import tell_cheating
from tests.pair import IDENTITIES, Pair, ended, entries
from tests.scenarios import ZERO
from tests.session.harness import ScriptedPlayer, notices, settle


@cache
def host_wins(seed):
    ledger = Pair(seed).play().ledger
    return ledger.position.leader == ledger.sons["host"]


def won_by_host(until=lambda pair: False, where=lambda pair: True):
    """The first game that the host wins, stopped at `until`."""
    for seed in filter(host_wins, range(200)):
        if where(pair := Pair(seed).play(until)):
            return pair
    raise AssertionError("there is no such game")


def last_tile(pair):
    position = pair.ledger.position
    return position and (position.phase, len(position.numbers)) == ("place", 1)


def guests_turn(pair):
    return pair.ledger.turn[0] == "guest"


def head(pair, count=None):
    hashes = pair.referees["host"].hashes
    return Head(pair.ledger.game, tuple([*hashes, *[ZERO] * 9][: count or len(hashes)]))


async def resumed(harness, pair, count=None, **changes):
    """Léa resumes the game, and Tom has said where he stands."""
    harness.store(pair)
    lea = harness.seat("host", ScriptedPlayer(), resume=True, **changes)
    return lea, await calling_back(harness, pair, count)


async def calling_back(harness, pair, count=None):
    tom = harness.by_hand()
    await tom.send(Greeting((HeldGame(pair.ledger.game, "guest"),), True), head(pair, count))
    await settle()
    return tom


def stored(harness):
    return harness.games("host")[0]


async def test_a_closed_game_is_never_changed_again(harness, autojump_clock):
    pair = won_by_host()
    lea, _ = await resumed(harness, pair)
    await harness.leave(lea)
    files = {path: file.data for path, file in harness.homes["host"].disk.contents.files.items()}
    body = next(entry.body for entry in reversed(pair.entries) if entry.body.seat == "guest")
    again = sign_entry(IDENTITIES["guest"], replace(body, actions=(Close(),)))
    for order in ([again, head(pair)], [head(pair, 3), again]):
        lea, tom = harness.seat("host"), harness.by_hand()
        await tom.send(Greeting((HeldGame(pair.ledger.game, "guest"),), True), *order)
        await harness.leave(lea)
        assert not lea.saw(Cheated)
    after = harness.homes["host"].disk.contents.files
    assert all(after[path].data == data for path, data in files.items() if path.parent.name == "games")
    assert (stored(harness).summary.result, score(harness.games("host"))) == ("won", Score(won=1))


@pytest.mark.parametrize("trick", ["false salt", "second ending"])
async def test_cheating_after_losing_is_a_loss_too(harness, autojump_clock, trick):
    pair = won_by_host(ended, lambda pair: guests_turn(pair) == (trick == "false salt"))
    lea, tom = await resumed(harness, pair)
    if trick == "false salt":
        await tom.send(pair.signers["guest"].sign([Close(), Open("guest-deck", 0, 0, ZERO)]))
    else:
        await tom.send(
            sign_entry(IDENTITIES["guest"], replace(pair.entries[-1].body, actions=(ResignAction(),)))
        )
    await settle()
    assert stored(harness).summary.outcome == OwnOutcome("you", "forfeit")
    assert score(harness.games("host")) == Score(won=1) and lea.result.verdict == "cheated"


@pytest.mark.parametrize("kind", ["person", "script", "bot"])
@pytest.mark.parametrize("instead_of", ["the last tile", "the close"])
async def test_one_junk_frame_neither_ends_the_program_nor_hides_the_result(
    harness, autojump_clock, instead_of, kind
):
    def decided(pair):
        return guests_turn(pair) and pair.ledger.position.out_of_reach

    pair = won_by_host(last_tile if instead_of == "the last tile" else ended, decided)
    lea, tom = await resumed(harness, pair, player_kind=kind)
    await tom.send(b"junk")
    await settle(1)
    you = pair.ledger.sons["host"]
    if instead_of == "the last tile":
        assert lea.saw(Decided)[0].outcome == Outcome(you, "lead", "host")
    else:
        assert lea.saw(Ended)[0].winner == you
    assert (
        lea.result is None and "release" not in notices(lea) and score(harness.games("host")) == Score(won=1)
    )


@pytest.mark.parametrize("kind, stops", [("person", False), ("bot", True)])
async def test_only_a_bot_gives_up_when_the_junk_goes_on(harness, autojump_clock, kind, stops):
    pair = Pair().play(lambda pair: len(pair.entries) > 9 and guests_turn(pair))
    lea, tom = await resumed(harness, pair, player_kind=kind)
    for _ in range(2):
        await tom.send(b"junk")
        await settle()
        tom = await calling_back(harness, pair)
    await tom.send(b"junk")
    await settle()
    assert isinstance(lea.result, Damaged) if stops else lea.result is None


def hosts_move():
    return Pair().play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))


def signed_since(harness, pair):
    return len(stored(harness).journal.replay().entries) - len(pair.entries)


async def test_a_false_head_only_keeps_a_move_waiting_until_a_true_one_comes(harness, autojump_clock):
    pair = hosts_move()
    lea, tom = await resumed(harness, pair, count=len(pair.entries) + 1)
    assert lea.saw(KeptMoveChanged) and not signed_since(harness, pair)
    await tom.link.aclose()
    await calling_back(harness, pair)
    assert signed_since(harness, pair)


async def test_a_false_head_does_not_keep_us_from_winning(harness, autojump_clock):
    pair = won_by_host(last_tile, lambda pair: pair.ledger.turn == ("host", "decide"))
    lea, _ = await resumed(harness, pair, count=len(pair.entries) + 1)
    await settle(4)
    assert lea.saw(Ended)[0].winner == pair.ledger.sons["host"]


@pytest.mark.parametrize("leaves", [True, False])
async def test_a_resignation_on_their_own_turn_is_told(harness, autojump_clock, leaves):
    pair = Pair().play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("guest", "decide"))
    lea, tom = await resumed(harness, pair)
    await tom.send(pair.signers["guest"].resign())
    if leaves:
        await tom.link.aclose()
    await settle(4)
    lea.asks(Resign())  # too late to throw the win away
    await harness.leave(lea)
    assert [told.outcome for told in lea.saw(Decided)] == [
        Outcome(pair.ledger.sons["host"], "resignation", "host")
    ]
    assert stored(harness).summary.outcome == OwnOutcome("you", "resignation") and lea.result.resigned


@pytest.mark.parametrize("name", ["Léa", "Lе́a", "Léa "])
async def test_an_accusation_is_clear_whatever_the_cheat_is_called(harness, autojump_clock, name):
    pair = Pair(names={"host": "Léa", "guest": name}).play(entries(3))
    lea, tom = await resumed(harness, pair)
    await tom.send(pair.signers["guest"].sign([Close()]))
    await settle()
    told = " ".join(tell_cheating(lea.saw(Cheated)[0]))
    assert (
        "opponent cheated, not you" in told
        and "the guest" in told
        and fingerprint(IDENTITIES["guest"].key) in told
    )


async def test_a_proven_cheat_who_returns_is_named_and_dealt_nothing_unasked(harness, autojump_clock):
    pair = Pair().play(entries(3))
    _, tom = await resumed(harness, pair)
    await tom.send(pair.signers["guest"].sign([Close()]))
    await settle()
    harness.seat("guest", hosting=True)
    lea = harness.seat("host", ScriptedPlayer(says=lambda question: False), hosting=False)
    await settle()
    (question,) = lea.questions
    assert "cheated against you in the guest's seat" in str(question.warnings[0])
    assert lea.saw(Notice) == [Notice(question.warnings[0], warning=True)] and len(harness.games("host")) == 1
