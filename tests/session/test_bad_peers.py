from contextlib import suppress

import pytest
import trio
import trio.testing
from msgspec.structs import replace

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, Party, ResignAction
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import Signer, offer_entry
from p2p_chicago.fairplay.verifier import Audit
from p2p_chicago.net.link.link import Link, LinkLost, Peer
from p2p_chicago.rules import PRESETS, STANDARD
from p2p_chicago.session.channel_and_ping import MOST_UNSENT, MessageChannel
from p2p_chicago.session.events import Began, Cheated, Ended, LinkChanged, Notice, Said
from p2p_chicago.session.messages import (
    MOST_ENTRIES,
    Answer,
    Chat,
    Greeting,
    Head,
    HeldGame,
    Keep,
    Ping,
    Proposal,
    out_of_place,
)
from p2p_chicago.text import Text
from tests.pair import IDENTITIES, Pair
from tests.scenarios import ZERO, altered
from tests.session.harness import NO_GAMES, RawPeer, ScriptedPlayer, notices, settle, unfinished
from tests.simulation.network import Listener


async def dealt(harness):
    """Léa's real session, and a guest who has been honest up to entry 2."""
    lea = harness.seat("host", ScriptedPlayer(0))
    tom = harness.by_hand()
    await tom.send(NO_GAMES)
    await tom.accept()
    referee = Referee(await tom.receive())
    signer = Signer(IDENTITIES["guest"], "guest", Secret(bytes(32)), referee)
    referee.take(accept := signer.routine())
    await tom.send(accept)
    referee.take(await tom.receive())
    return lea, tom, signer, accept


@pytest.mark.parametrize(
    "trick, reason", [("false tile", "not the one sealed"), ("fork", "second, different")]
)
async def test_cheating_is_told_and_the_transcript_proves_it(harness, autojump_clock, trick, reason):
    lea, tom, signer, accept = await dealt(harness)
    entry = signer.routine()
    *rest, tile = entry.body.actions
    false = altered(entry, actions=(*rest, replace(tile, item=(tile.item + 1) % 12)))
    await tom.send(false if trick == "false tile" else altered(accept, ext={"again": True}))
    await settle()
    (told,) = lea.saw(Cheated)
    assert (told.seat, told.fingerprint, told.by_you) == (
        "guest",
        fingerprint(IDENTITIES["guest"].key),
        False,
    )
    assert told.name == "Tom" and reason in str(told.offence) and lea.result.verdict == "cheated"
    (game,) = harness.games("host")
    audit = Audit([("", game.journal.data())])
    assert (audit.verdict, audit.referee.offence.entry.body.seat) == ("cheated", "guest")
    assert not game.resumable and game.journal.secret() is None


@pytest.mark.parametrize("frame", [b"\xff", b"[" * 30_000, b'{"type":"ping"} ', NO_GAMES], ids=range(4))
async def test_nonsense_is_not_called_cheating_and_loses_no_game(harness, autojump_clock, frame):
    lea, tom, *_ = await dealt(harness)
    await tom.send(frame)
    await settle()
    assert (
        lea.result is None
        and not lea.saw(Cheated)
        and "connection was dropped" in str(lea.saw(Notice)[0].text)
    )
    assert lea.saw(LinkChanged)[-1].state == "offline"
    assert harness.games("host")[0].resumable


async def test_an_entry_with_a_false_signature_is_never_stored(harness, autojump_clock):
    lea, tom, signer, _ = await dealt(harness)
    await tom.send(Entry(signer.routine().body, ZERO * 2))
    await settle()
    assert lea.result is None and len(harness.games("host")[0].journal.replay().entries) == 3


@pytest.mark.parametrize("frames", [[b"GET / HTTP/1.1"], [Answer(ZERO, True, ZERO, None)], []])
async def test_before_any_game_the_host_just_keeps_waiting(harness, autojump_clock, frames):
    lea, stranger = harness.seat("host"), harness.by_hand()
    await stranger.send(*frames)
    for _ in range(0 if frames else 9):
        await settle(4)
        with suppress(LinkLost):
            await stranger.send(Ping())
    await settle()
    assert lea.saw(Notice) and harness.connectors["host"].freed == 1
    harness.seat("guest")
    await settle()
    assert lea.saw(Ended)


async def test_a_flood_is_neither_kept_nor_answered(harness, autojump_clock):
    lea, tom, signer, accept = await dealt(harness)
    before = harness.games("host")[0].journal.data()
    for _ in range(500):
        await tom.send(Chat("spam"), accept, Head(accept.body.game, (ZERO,)))
    await settle()
    assert (len(lea.saw(Said)), len(lea.saw(Notice)), len(lea.events)) == (30, 1, 33)
    assert harness.games("host")[0].journal.data() == before
    await tom.send(signer.sign([ResignAction()]))
    assert (await tom.receive()).body.number == 4


async def test_a_peer_who_never_reads_loses_the_link(autojump_clock):
    ours, _theirs = trio.testing.lockstep_stream_pair()
    channel = MessageChannel(Link(ours, Peer(ZERO, "Tom"), Text("memory")), print, print)
    for _ in range(MOST_UNSENT + 1):
        channel.send(Chat("hello"))
    await channel.run()
    assert trio.current_time() < 1


async def test_an_opponent_who_never_closes_does_not_hold_the_result_back(harness, autojump_clock):
    lea, tom, signer, _ = await dealt(harness)
    await tom.send(signer.sign([ResignAction()]))
    await settle(5)
    assert lea.saw(Ended)[0].winner == lea.saw(Ended)[0].you


@pytest.mark.parametrize("lie", ["ruleset", "nonce", "name"])
async def test_a_guest_signs_only_the_game_that_it_was_shown(harness, autojump_clock, lie):
    connector = Listener(harness.network)
    tom = harness.seat("guest")
    lea = RawPeer(await connector.next_link())
    await lea.send(NO_GAMES, Proposal(STANDARD, ZERO, table=True))
    nonce = (await lea.all_received())[-1].nonce
    host = Party(IDENTITIES["host"].key, "Zoé" if lie == "name" else "Léa", ZERO)
    guest = Party(IDENTITIES["guest"].key, "Tom", ZERO if lie == "nonce" else nonce)
    ruleset = PRESETS["short" if lie == "ruleset" else "default"]
    await lea.send(offer_entry(IDENTITIES["host"], Secret(bytes(32)), ruleset, host, guest))
    await settle()
    assert "not the one that you accepted" in str(tom.saw(Notice)[0].text) and harness.games("guest") == []


async def test_denying_an_offer_and_then_claiming_it_gains_nothing(harness, autojump_clock):
    lea = harness.seat("host", ScriptedPlayer(0))
    offers = []
    for _ in range(2):
        tom = harness.by_hand()
        await tom.send(NO_GAMES)
        await tom.accept()
        offers.append(await tom.receive())
    assert sorted(game.never_began for game in harness.games("host")) == [False, True]
    referee = Referee(offers[0])
    referee.take(Signer(IDENTITIES["guest"], "guest", Secret(bytes(32)), referee).routine())
    game = referee.ledger.game
    tom = harness.by_hand()
    await tom.send(
        Greeting((HeldGame(game, "guest"),), True), Head(game, tuple(referee.hashes)), referee.entries[1]
    )
    await tom.send(Keep(game))
    assert [entry.body.number for entry in await tom.all_received() if isinstance(entry, Entry)] == [2]
    assert "only resign" not in notices(lea)


async def test_a_false_head_does_not_stop_us_signing(harness, autojump_clock):
    _, tom, signer, accept = await dealt(harness)
    await tom.send(Head(accept.body.game, (ZERO,) * 99), signer.routine())
    with trio.fail_after(5):
        assert (await tom.receive()).body.number == 4


def saw_a_message_out_of_place(player):
    return str(out_of_place().text) in notices(player)


async def test_a_game_that_nobody_accepted_is_not_begun(harness, autojump_clock):
    lea = harness.seat("guest", hosting=True)
    tom = harness.by_hand()
    await tom.send(NO_GAMES, Pair().entries[0])
    await settle()
    assert saw_a_message_out_of_place(lea) and not lea.saw(Began) and harness.games("guest") == []


async def test_an_opponent_who_claims_our_own_seat_is_dropped(harness, autojump_clock):
    game = unfinished(harness).ledger.game
    lea = harness.seat("host", ScriptedPlayer(0), resume=True)
    await harness.by_hand().send(Greeting((HeldGame(game, "host"),), False))
    await settle()
    assert saw_a_message_out_of_place(lea) and harness.games("host")[0].resumable


async def test_a_game_that_is_handed_back_without_end_is_not_kept(harness, autojump_clock):
    pair = Pair()
    lea = harness.seat("host")
    tom = harness.by_hand()
    await tom.send(Greeting((HeldGame(pair.ledger.game, "guest"),), False), *[pair.entries[0]] * MOST_ENTRIES)
    await settle()
    assert not saw_a_message_out_of_place(lea)
    await tom.send(pair.entries[0])
    await settle()
    assert saw_a_message_out_of_place(lea) and harness.games("host") == []
