"""Whole games between real processes in pseudo-terminals."""

import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.ui.screen.toolkit.page import UNREAD_SECONDS
from tests.launcher import chicago
from tests.net.parts import closed_port
from tests.pair import Pair
from tests.stored import store
from tests.ui.terminal import Terminal

ASKED = re.compile(r"YOUR TURN|REACT|À VOUS|RÉPONDEZ")
OVER = re.compile(r"is verified and saved|vérifié et enregistré")


def play(terminal, answer):
    """Answer each new screen that asks something, until the game is over."""
    answered = None

    def moved_on():
        text = terminal.text
        return terminal.painted and (OVER.search(text) or (text != answered and ASKED.search(text)))

    while terminal.until(moved_on, "a question") and not OVER.search(answered := terminal.text):
        answer(terminal, terminal.lines[19])


def by_arrows(terminal, prompt, chance=random.Random(1)):  # noqa: B008
    if "Confirm" in prompt:
        terminal.press("right", "left", "enter")
    else:
        terminal.press(chance.choice(["up", "down", "left", "right"]), "enter")


def by_mouse(terminal, prompt):
    if "REACT" in prompt or ("Confirm" in prompt and "Back" not in prompt):
        time.sleep(
            UNREAD_SECONDS
        )  # a click that would sign is ignored until the question has stood this long
    if "Confirm" in prompt:
        terminal.click(prompt.index("Confirm"), 19)
    else:
        terminal.click(*terminal.find(r"[►►][^◄◄]{1,20}[◄◄]"))


def by_typing(terminal, prompt):
    hand = terminal.lines[16:19]
    if "RÉPONDEZ" in prompt:
        terminal.type("LAISSER\r")
    elif "Jouez une carte" not in prompt:
        terminal.type("pos\t\t \t\r")
    elif any("Pot-de-vin" in line for line in hand):
        terminal.type("pot\t\t \t\r")
    else:
        terminal.type("defausser \t\r")


def verified(path):
    done = chicago("verify", "--json", path)
    done.check_returncode()
    return json.loads(done.stdout)


def test_a_game_against_the_computer_by_arrows_alone_and_its_replay(tmp_path):
    with Terminal("play", "random", "--delay", 0, "--name", "Léa", home=tmp_path) as terminal:
        play(terminal, by_arrows)
        terminal.press("left", "enter")
        assert terminal.wait() == 0 and terminal.restored()
        left = terminal.after_screen()
    game = verified(re.search(r"signed entries: (.*)", left)[1])
    assert game["verdict"] == "finished"
    with Terminal("replay", game["game"][:8], home=tmp_path) as terminal:
        terminal.expect("The deal")
        terminal.press("end")
        terminal.expect(r"MOVE (\d+)/\1\b")
        assert re.search(r"is the new boss.*|A draw.*", left)[0] in terminal.text
        terminal.press("escape")
        assert terminal.wait() == 0 and terminal.restored()


def test_mouse_against_french_typing_then_a_rematch(tmp_path):
    with Terminal("host", "--bind", "127.0.0.1", "--port", 0, "--name", "Léa", home=tmp_path / "a") as host:
        invite = host.expect(r"chicago join (\S+)\n[\s\S]*Leave")[1]
        with Terminal("join", invite, "--name", "Tom & 王", "--lang", "fr", home=tmp_path / "b") as guest:
            with ThreadPoolExecutor() as pool:
                list(pool.map(play, (host, guest), (by_mouse, by_typing)))
            guest.type("dire bien joué <3\r")
            host.expect("Tom & 王: bien joué <3")
            for terminal in (host, guest):
                terminal.press("right", "left", "enter")
            host.expect("New game")
            guest.expect("Nouvelle partie")
            host.type("resign\r")
            host.expect("Resign this game")
            host.press("up", "enter")
            guest.expect("GAGNÉ")
            host.expect("YOU LOSE")
            host.press("ctrl-c")
            guest.expect("Léa : a quitté")
            guest.type("quitter\r")
            assert (host.wait(), guest.wait()) == (0, 0)
            assert "Léa abandonne." in guest.after_screen() and b"\a" in host.output
    games = [sorted(path.read_bytes() for path in (tmp_path / home).rglob("*.jsonl")) for home in "ab"]
    assert games[0] == games[1] and len(games[0]) == 2


def test_rules_changed_while_waiting_are_the_ones_offered(tmp_path):
    with Terminal("host", "--bind", "127.0.0.1", "--port", 0, "--name", "Léa", home=tmp_path / "a") as host:
        first = host.expect(r"chicago join (\S+)\n[\s\S]*Leave")[1]
        host.press("left", "left", "left", "enter")
        host.expect(r"The last line no longer works[\s\S]*from a file")
        host.press("down", "enter")
        second = host.expect(r"chicago join (\S+)\n[\s\S]*Leave")[1]
        assert second != first
        with Terminal("join", second, "--name", "Tom", home=tmp_path / "b") as guest:
            guest.expect("Deck of 13 cards")


def test_a_game_is_finished_after_one_player_went_back_30_moves(tmp_path):
    homes = {seat: Home(tmp_path / seat) for seat in ("host", "guest")}
    pair = Pair(identities={seat: home.identity() for seat, home in homes.items()})
    pair.play(lambda pair: len(pair.entries) > 9 and pair.ledger.turn == ("host", "decide"))
    backup, then = store(homes["host"], pair), len(pair.ledger.history)
    pair.play(lambda pair: len(pair.ledger.history) >= then + 30)
    whole = store(homes["guest"], pair, "guest")
    homes["host"].remember(pair.identities["guest"].key, "Tom")
    homes["guest"].remember(pair.identities["host"].key, "Léa")
    with closed_port() as port:
        backup.update_meta(resume_info=ResumeInfo("host", {"bind": "127.0.0.1", "port": port}))
    with Terminal("resume", "--name", "Léa", "--yes", home=tmp_path / "host") as lea:
        lea.expect(ASKED)
        lea.press("enter")  # she begins a move on the old position
        tom = Terminal("join", f"127.0.0.1:{port}", "--name", "Tom", "--yes", home=tmp_path / "guest")
        with tom, ThreadPoolExecutor() as pool:
            list(pool.map(play, (lea, tom), (by_arrows, by_arrows)))
    assert backup.data() == whole.data() and whole.data().startswith(pair.transcript())
    assert verified(whole.path)["verdict"] == "finished"
