"""Real processes on loopback."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
import trio

from tests.launcher import PATIENCE
from tests.launcher import chicago as run
from tests.net.parts import LOOPBACK, server
from tests.processes import BotProcesses, assert_finish_together

HOST = ("host", "--bind", LOOPBACK, "--port", 0)
UNHURRIED = ("--delay", 0.05)


@pytest.fixture
def chicago(tmp_path):
    with BotProcesses(tmp_path) as terminals:
        yield terminals


def at(home):
    return {"env": os.environ | {"CHICAGO_HOME": str(home)}}


def under_way(chicago, guest="Tom"):
    host = chicago("Léa", *HOST, *UNHURRIED)
    guest = chicago(guest, "join", host.wait_for("listening")["invite"], *UNHURRIED)
    guest.moves(5)
    return host, guest


def test_a_game_with_house_rules_then_games_and_verify_by_id(chicago, tmp_path):
    (tmp_path / "rules.toml").write_text('start = "chosen"\n[deck]\ntrade = 4\nraid = 2', encoding="utf-16")
    host = chicago("Léa", *HOST, "--rules", tmp_path / "rules.toml", "--transcript", tmp_path / "copy.jsonl")
    guest = chicago("Tom", "join", f"localhost:{host.wait_for('listening')['port']}")
    assert_finish_together(host, guest)
    finished, you = host.events[-1], next(event["you"] for event in host.events if "you" in event)
    assert (tmp_path / "copy.jsonl").read_bytes() == Path(finished["transcript"]).read_bytes()
    assert not list(tmp_path.rglob("*.secret"))

    moves = json.loads(run("replay", "--json", finished["game"][:8], **at(tmp_path / "Tom")).stdout)["moves"]
    assert moves[0]["move"].startswith("start")
    assert [(event["by"], event["move"]) for event in host.events if event["event"] == "move"] == [
        (move["by"], "discard" if move["by"] != you and "discard" in move["move"] else move["move"])
        for move in moves
    ]
    listing = run("games", **at(tmp_path / "Léa")).stdout
    assert finished["game"][:8] in listing and "Against Tom" in listing
    result = {you: "won", None: "drawn"}.get(finished["winner"], "lost")
    assert json.loads(run("games", "--json", **at(tmp_path / "Léa")).stdout)["result"] == result
    tom = json.loads(run("whoami", "--json", **at(tmp_path / "Tom")).stdout)
    assert (
        run("verify", finished["game"][:8], "--expect", tom["fingerprint"], **at(tmp_path / "Léa")).returncode
        == 0
    )


@pytest.mark.parametrize("victim", ["Léa", "Tom"])
def test_kill_9_of_either_side(chicago, victim):
    players = dict(zip(("Léa", "Tom"), under_way(chicago), strict=True))
    players.pop(victim).kill()
    assert_finish_together(chicago(victim, "resume"), *players.values())


def test_two_terminals_of_one_user_each_resume_a_seat(chicago):
    for player in under_way(chicago, guest="Léa"):
        player.kill()
    assert_finish_together(chicago("Léa", "resume"), chicago("Léa", "resume"))


def test_meeting_again_with_the_roles_swapped_carries_on(chicago):
    lea, tom = under_way(chicago)
    lea.process.send_signal(signal.SIGTERM)
    assert lea.process.wait(PATIENCE) == 3
    tom.wait_for("link", state="left")
    tom.kill()
    tom = chicago("Tom", *HOST)
    lea = chicago("Léa", "join", f"localhost:{tom.wait_for('listening')['port']}")
    assert lea.wait_for("started")["resumed"]
    assert_finish_together(lea, tom)


async def test_a_forwarder_that_goes_silent(chicago):
    host = chicago("Léa", *HOST, *UNHURRIED)
    port = (await trio.to_thread.run_sync(host.wait_for, "listening"))["port"]
    open_now, silenced = [], []

    async def forward(near):
        far = await trio.open_tcp_stream(LOOPBACK, port)
        open_now.append(near)

        async def carry(source, sink):
            async for data in source:
                if near not in silenced:
                    await sink.send_all(data)
            if near in silenced:
                await trio.sleep_forever()
            await sink.send_eof()

        try:
            async with far, trio.open_nursery() as both_ways:
                both_ways.start_soon(carry, near, far)
                both_ways.start_soon(carry, far, near)
        except* (trio.BrokenResourceError, OSError):
            pass

    def play(forwarded):
        guest = chicago("Tom", "join", f"{LOOPBACK}:{forwarded}", *UNHURRIED)
        guest.moves(5)
        silenced.extend(open_now)
        for player in host, guest:
            player.wait_for("link", state="offline")
        assert_finish_together(host, guest)

    async with server(forward) as forwarded:
        await trio.to_thread.run_sync(play, forwarded)


@pytest.mark.parametrize("side_file", ["kept", "lost"])
def test_play_is_resumable_and_opens_no_port(chicago, tmp_path, side_file):
    lea = chicago("Léa", "play", "random", *UNHURRIED)
    lea.moves(5)
    lea.kill()
    if side_file == "lost":
        next((tmp_path / "Léa" / "games").glob("*.json")).unlink()
    again = chicago("Léa", "resume")
    assert again.wait_for("started")["resumed"]
    assert_finish_together(again)
    assert "listening" not in {event["event"] for event in lea.events + again.events}


@pytest.mark.parametrize("seats", [["exec:{}", "--bot", "random"], ["random", "--bot", "exec:{}"]])
def test_a_bot_that_talks_nonsense_leaves_the_game_resumable(seats):
    nonsense = f'"{sys.executable}" -c "input(); print(42, flush=True); input()"'
    done = run("play", "--delay", 0, *(word.format(nonsense) for word in seats))
    assert done.returncode == 1 and "42" in done.stderr
    assert json.loads(run("games", "--json").stdout)["resumable"]


def test_a_bot_without_yes_admits_no_stranger_unchecked(chicago):
    host = chicago("Léa", *HOST)
    address = f"localhost:{host.wait_for('listening')['port']}"
    done = run("join", address, "--bot", "random")
    assert done.returncode == 1 and "compare the check phrase" in done.stdout


def test_demo(tmp_path):
    done = run("demo", "--bot", "random", "--transcript", tmp_path / "demo.jsonl")
    assert done.returncode == 0 and done.stdout.count(" places ") == 24 and "FINISHED" in done.stdout
    assert run("verify", tmp_path / "demo.jsonl").returncode == 0


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["host", "--bind", LOOPBACK], "needs a terminal"),
        (["join", "localhost", "--json"], "goes with --bot"),
        (["play", "hard", "--plain"], "not a level"),
        (["play", "--plain", "--name", "x" * 5000], "1 to 32 characters"),
        (["play", "--plain", "--rules", "shrot"], "neither a preset"),
        (["play", "--plain", "--transcript", "no/such/folder"], "another file"),
        (["play", "--delay", "nan"], "number of seconds"),
        (["host", "--port", "70000"], "from 0 to 65535"),
        (["resume", "--plain"], "no unfinished game"),
        (["resume", "abcd", "--bot", "random"], "no game"),
        (["--lang", "fr", "verify"], "il manque : FICHIER"),
        (["frobnicate\x1b[2J"], "chicago --help"),
        (["play", "--plian"], "--plian\nSee: chicago play --help"),
        (["play", "exec:/no/such/program", "--plain"], "could not be started"),
    ],
    ids=range(14),
)
def test_a_wrong_call_exits_2_with_the_next_step(arguments, words):
    done = run(*arguments)
    assert done.returncode == 2 and words in done.stderr


def test_house_rules_from_a_pipe():
    done = run(
        "play", "random", "--bot=random", "--delay=0", "--json", "--rules", "-", input=b'start = "chosen"'
    )
    assert done.returncode == 0 and done.stdout.count('"move": "start ') == 12


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_help_shows_nothing_for_a_text_that_is_missing(language):
    done = run("--lang", language, "--help")
    assert "doctor" in done.stdout and "None" not in done.stdout
