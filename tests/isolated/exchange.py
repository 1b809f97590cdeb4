"""Trading a code for an invite at the real mailbox server, in one process."""

import json
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import pytest
import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.guest.join_target import parse_target
from p2p_chicago.net.link.check_phrase import WORDS
from p2p_chicago.net.servers import code_guest, code_host, operators
from p2p_chicago.net.servers.code import OWN_SERVER, Code
from p2p_chicago.net.servers.mailbox import APP_ID, Mailbox
from p2p_chicago.net.servers.mailbox_connection import connect_mailbox, parse_mailbox
from p2p_chicago.net.servers.wormhole import Wormhole
from p2p_chicago.net.sockets.address import Address
from p2p_chicago.net.tasks import background
from tests.net.parts import (
    LOOPBACK,
    PATIENCE,
    Person,
    assert_joined,
    closed_port,
    forwarder,
    mailbox_server,
    server,
    splice,
    stay_silent,
    until,
)

KIWI = ("kiwi", "piano", "zoo")

#: The magic-wormhole library. Given a message it takes a number and sends it; given a code it receives.
LIBRARY = """
import sys, wormhole
from twisted.internet import task

async def main(reactor, app, url, role, given):
    hole = wormhole.create(app, url, reactor)
    if role == "host":
        hole.set_code("500-kiwi-piano-zoo")
        hole.send_message(given.encode())
        await hole.get_versions()
    else:
        hole.set_code(given)
        print((await hole.get_message()).decode())
    await hole.close()

task.react(main, sys.argv[1:])
"""


@pytest.fixture(scope="module")
def mailbox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mailbox")
    with mailbox_server(folder, "--motd=Be kind.") as running:
        running.database = folder / "mailbox.sqlite"
        yield running


def rows(mailbox, table):
    with closing(sqlite3.connect(mailbox.database)) as database:
        return database.execute(f"SELECT * FROM {table}").fetchall()


@asynccontextmanager
async def claim_mailbox(*where):
    held = Mailbox(*where)
    await held.open()
    async with held.listening():
        yield held


def host(person, url):
    return person.host(internet=True, mailbox=url)


async def failure(code, url):
    with pytest.raises(ChicagoError) as error:
        await Person("Max").join(code, mailbox=url)
    return str(error.value.text)


def wrong(code):
    start, _, word = code.rpartition("-")
    return f"{start}-{WORDS[WORDS.index(word) - 1]}"


async def library(*arguments):
    command = [sys.executable, "-c", LIBRARY, APP_ID, *arguments]
    return await trio.run_process(command, capture_stdout=True, stdin=subprocess.DEVNULL)


async def test_a_code_works_once_and_leaves_nothing_at_the_server(mailbox, monkeypatch):
    monkeypatch.setattr(code_guest, "EMPTY_SECONDS", 0)
    lea, seen = Person("Léa"), bytearray()
    with closed_port() as dead:
        monkeypatch.setenv("ws_proxy", f"http://{LOOPBACK}:{dead}")  # Only --proxy counts.
        async with forwarder(mailbox.port, seen) as port, host(lea, f"ws://{LOOPBACK}:{port}") as listener:
            code = listener.code
            await assert_joined(listener, await Person("Tom").join(code, mailbox=mailbox.url))
            await until(lambda: not rows(mailbox, "mailboxes"))
            assert "No table has this code" in await failure(code, mailbox.url)
    assert rows(mailbox, "mailboxes") == rows(mailbox, "nameplates") == []
    assert seen.count(b'"type": "message"') == 5 and listener.invite.encode().hex().encode() not in seen
    assert lea.warnings == [] and lea.notices[-1].endswith("says: Be kind.")


async def test_the_library_is_the_guest(mailbox):
    async with host(Person("Léa"), mailbox.url) as listener:
        done = await library(mailbox.url, "guest", parse_target(listener.code).password)
    assert json.loads(done.stdout) == {"invite": listener.invite}


async def test_the_library_is_the_host(mailbox, monkeypatch):
    monkeypatch.setattr(code_guest, "EMPTY_SECONDS", PATIENCE)
    async with Person("Léa").host() as listener, trio.open_nursery() as nursery:
        nursery.start_soon(library, mailbox.url, "host", json.dumps({"invite": listener.invite}))
        link = await Person("Tom").join(Code(OWN_SERVER, 500, KIWI).encode(), mailbox=mailbox.url)
        await assert_joined(listener, link)


async def test_each_wrong_guess_brings_a_new_code_but_only_a_few_times(mailbox):
    lea, tried = Person("Léa"), []
    async with host(lea, mailbox.url) as listener:
        while listener.code:
            tried.append(listener.code)
            assert "not the host's" in await failure(wrong(listener.code), mailbox.url)
            await until(lambda: listener.code != tried[-1])
        assert len(tried) == code_host.MOST_GUESSES
        assert ["wrong code" in warning for warning in lea.warnings] == [True, True, True, False]
        assert "No more codes" in lea.warnings[-1]
        await assert_joined(listener, await Person("Tom").join(listener.invite))


async def test_a_guest_who_goes_quiet_spends_the_code_too(mailbox, monkeypatch):
    monkeypatch.setattr(code_host, "PROOF_SECONDS", 0.1)
    lea = Person("Léa")
    async with host(lea, mailbox.url) as listener:
        code = listener.code
        async with claim_mailbox(parse_mailbox(mailbox.url), None, parse_target(code).nameplate) as held:
            await Wormhole(held, "a guess").start()
            await until(lambda: listener.code != code)
        assert listener.code and "did not reach the table" in lea.warnings[0]


async def test_a_freed_seat_gets_a_new_code(mailbox):
    async with host(Person("Léa"), mailbox.url) as listener:
        code = listener.code
        link = await assert_joined(listener, await Person("Max").join(code, mailbox=mailbox.url))
        await link.aclose()
        listener.free_seat()
        await until(lambda: listener.code not in (code, None))
        await assert_joined(listener, await Person("Tom").join(listener.code, mailbox=mailbox.url))


async def test_a_code_lapses_when_nobody_comes(mailbox, monkeypatch):
    monkeypatch.setattr(operators, "PATIENCE_MINUTES", 0.01)
    lea, before = Person("Léa"), rows(mailbox, "nameplates")
    async with host(lea, mailbox.url) as listener:
        await lea.hears("leave and host again")
        assert listener.code is None
        await until(lambda: rows(mailbox, "nameplates") == before)


async def test_a_host_who_does_not_answer_is_waited_for_and_then_named(mailbox, monkeypatch):
    monkeypatch.setattr(code_guest, "HOST_SECONDS", 1.5)
    code = Code(OWN_SERVER, 600, KIWI)
    async with claim_mailbox(parse_mailbox(mailbox.url), None, code.nameplate) as held:
        await Wormhole(held, code.password).start()
        assert "does not answer" in await failure(code.encode(), mailbox.url)
        assert "does not answer" in await failure(code.encode(), mailbox.url)


@pytest.mark.parametrize("message", [b"\xff", b'{"invite":"chi"}', b'{"offer":{}}'])
async def test_a_host_who_sends_no_invite_gets_a_clear_error(mailbox, message):
    async def answer():
        await hole.agree()
        await hole.send("0", message)

    async with claim_mailbox(parse_mailbox(mailbox.url), None) as held, background() as nursery:
        code = Code(OWN_SERVER, held.nameplate, KIWI)
        hole = Wormhole(held, code.password)
        await hole.start()
        nursery.start_soon(answer)
        assert "cannot read" in await failure(code.encode(), mailbox.url)


@pytest.mark.parametrize("role", ["host", "guest"])
@pytest.mark.parametrize("moment", [b'"claimed"', b'"pong"', b'"pake"', b'"version"', b'"phase": "0"'])
async def test_a_connection_may_be_lost_at_any_step(mailbox, role, moment):
    class Watch(bytearray):
        def extend(self, chunk):
            if moment in chunk and not cuts:
                cuts.append(moment)
                raise trio.BrokenResourceError

    cuts, lea = [], Person("Léa")
    async with forwarder(mailbox.port, Watch()) as port:
        urls = {"host": mailbox.url, "guest": mailbox.url} | {role: f"ws://{LOOPBACK}:{port}"}
        async with host(lea, urls["host"]) as listener:
            link = await Person("Tom").join(listener.code, mailbox=urls["guest"])
            await until(lambda: cuts)
            await assert_joined(listener, link)
    assert lea.warnings == []


async def test_a_code_survives_a_server_that_restarts_in_mid_exchange_and_forgets_everything(
    tmp_path, monkeypatch
):
    agree = Wormhole.agree

    async def restart_then_agree(self):
        monkeypatch.setattr(Wormhole, "agree", agree)
        own.stop()
        (tmp_path / "mailbox.sqlite").unlink()
        own.start()
        await agree(self)

    monkeypatch.setattr(Wormhole, "agree", restart_then_agree)
    lea = Person("Léa")
    with mailbox_server(tmp_path) as own:
        async with host(lea, own.url) as listener:
            await assert_joined(listener, await Person("Tom").join(listener.code, mailbox=own.url))
    assert Wormhole.agree is agree and lea.warnings == []


def operate(monkeypatch, *ports):
    relay = Address(LOOPBACK, 1)
    stand_ins = [operators.Operator(f"ws://{LOOPBACK}:{port}/v1", relay) for port in ports]
    monkeypatch.setattr(operators, "OPERATORS", stand_ins)


async def test_a_silent_operator_only_delays_the_code(mailbox, monkeypatch):
    monkeypatch.setattr(code_host, "STAGGER_SECONDS", 0.1)
    async with server(stay_silent) as silent:
        operate(monkeypatch, silent, mailbox.port)
        async with Person("Léa").host(internet=True) as listener:
            assert parse_target(listener.code).server == 1
            await assert_joined(listener, await Person("Tom").join(listener.code))


async def test_the_second_operator_is_left_alone_until_the_first_stays_away(mailbox, monkeypatch):
    monkeypatch.setattr(code_host, "STAGGER_SECONDS", PATIENCE)
    monkeypatch.setattr("p2p_chicago.net.servers.mailbox.OUTAGE_SECONDS", 0.2)
    lea, seen, life = Person("Léa"), bytearray(), trio.CancelScope()

    async def first_operator(stream):
        if not life.cancel_called:
            with life:
                await splice(stream, await trio.open_tcp_stream(LOOPBACK, mailbox.port))

    async with server(first_operator) as first, forwarder(mailbox.port, seen) as second:
        operate(monkeypatch, first, second)
        async with lea.host(internet=True) as listener:
            code = listener.code
            assert parse_target(code).server == 0 and not seen
            life.cancel()
            await until(lambda: listener.code != code)
            assert any("The code no longer works" in warning for warning in lea.warnings)
            await assert_joined(listener, await Person("Tom").join(listener.code))


async def test_the_greeting_tells_the_port_that_we_came_from(mailbox):
    stream = await trio.open_tcp_stream(LOOPBACK, mailbox.port)
    port = stream.socket.getsockname()[1]
    async with await connect_mailbox(parse_mailbox(mailbox.url), stream) as connection:
        assert (await connection.greeting()).your_address == {"ipv4": LOOPBACK, "port": port}
