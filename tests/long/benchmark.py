"""Measure what fair play costs. Each figure is set against a floor or a peer measured in the same run.

Run it from the checkout's root, on an idle Linux machine: python -m tests.long.benchmark [ROW...]
For the row `deck`, --mental-poker names a folder in which `npm install mental-poker@1.0.0` was run.
"""

import argparse
import compileall
import os
import select
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import trio

from p2p_chicago.fairplay.encoding import decode, encode, entry_hash
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.piles import Pile, seal
from p2p_chicago.fairplay.records import ResignAction
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.storage.disk import Disk
from p2p_chicago.storage.game_meta import summarise
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.progress import add_progress
from tests.net.parts import LOOPBACK, server
from tests.net.processes import Terminals
from tests.pair import IDENTITIES, Pair
from tests.stored import store
from tests.ui.terminal import Terminal

CHICAGO = [sys.executable, "-m", "p2p_chicago"]
VERIFY_FLOOR = "import argparse, msgspec, cryptography.hazmat.primitives.asymmetric.ed25519"
JOIN_FLOOR = (
    f"{VERIFY_FLOOR}, cryptography.x509, trio, prompt_toolkit, platformdirs, ifaddr, filelock, wcwidth"
)
HOST = ("host", "--bind", LOOPBACK, "--port", 0)
MENTAL_POKER = """
require('secp256k1/bindings');  // fail rather than time the pure JavaScript fallback
const mp = require('mental-poker');
const shuffled = deck => deck.map(card => [Math.random(), card]).sort((a, b) => a[0] - b[0]).map(p => p[1]);
function work() {
  const config = mp.createConfig(18), players = [mp.createPlayer(config), mp.createPlayer(config)];
  const cards = mp.createDeck(players.map(player => player.cardCodewordFragments));
  let deck = cards;
  for (const { keyPairs } of players) deck = mp.encryptDeck(shuffled(deck), keyPairs[18].privateKey);
  for (const { keyPairs } of players)
    deck = mp.encryptDeck(mp.decryptDeck(deck, keyPairs[18].privateKey), keyPairs.map(k => k.privateKey));
  for (let draw = 0; draw < 15; draw++) {
    const card = mp.decryptCard(deck[draw], players.map(player => player.keyPairs[draw].privateKey));
    if (!cards.some(known => known.equals(card))) throw new Error('a card did not open');
  }
}
const timed = () => { const start = performance.now(); work(); return performance.now() - start; };
const times = Array.from({ length: 60 }, timed);
console.log(Math.min(...times) / 1000);
"""


def show(what, figure, target):
    print(f"{what:44}{figure:46}target: {target}", flush=True)


def show_ratio(what, ours, floor, most):
    show(
        what, f"{ours / floor:.2f}x  ({ours * 1000:.1f} ms, floor {floor * 1000:.1f} ms)", f"at most {most}x"
    )


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best(*works, repeats=20):
    """The quickest time of each, taken in turns so that noise falls on all alike."""
    return [
        min(times) for times in zip(*([timed(work) for work in works] for _ in range(repeats)), strict=True)
    ]


def process(*command):
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def checks_of(entries):
    keys = {seat: PublicKey(identity.key) for seat, identity in IDENTITIES.items()}
    signed = [(keys[entry.body.seat], entry_hash(entry.body), entry.signature) for entry in entries]
    return lambda: [key.signed("sign-entry", hashed, signature) for key, hashed, signature in signed]


def deck(options):
    def deal():
        openings = Secret.generate().openings("host-deck", 18)
        pile = Pile("11" * 32, seal("11" * 32, "host-deck", openings))
        for slot in Secret.generate().cuts("host-deck", 18)[:15]:
            pile = pile.cut(slot).spend(slot).open(openings[slot])

    (ours,) = best(deal, repeats=500)
    figure = f"{ours * 1000:.2f} ms; the peer was not run"
    if options.mental_poker:
        peer = float(subprocess.check_output(["node", "-e", MENTAL_POKER], cwd=options.mental_poker))
        figure = f"{peer / ours:.0f}x faster  ({ours * 1000:.2f} ms, peer {peer * 1000:.1f} ms)"
    show("a deck sealed, 15 draws opened and checked", figure, "at least 20x")


def protocol(_options):
    game = Pair().play()
    moves, check = [played.move for played in game.table.recap().history], checks_of(game.entries)

    def play():
        pair, script = Pair(), iter(moves)
        while pair.table.turn:
            author, other = pair.author, "guest" if pair.author.seat == "host" else "host"
            entry = author.routine() or author.decide(next(script))
            pair.referees[author.seat].take(entry)
            pair.referees[other].take(decode(encode(entry)))

    def ed25519():
        for _ in game.entries:
            IDENTITIES["host"].sign("sign-entry", bytes(32))
        check()
        check()

    show_ratio("a whole game's protocol, both peers", *best(play, ed25519), 3)
    show("its transcript", f"{len(game.transcript()) / 1000:.1f} KB", "under 80 KB")


def verify(options):
    files = [options.scratch / f"{seed}.jsonl" for seed in range(1000)]
    pairs = (Pair(seed).play() for seed in range(len(files)))
    entries = []
    for path, pair in zip(files, pairs, strict=True):
        path.write_bytes(pair.transcript())
        entries.append(len(pair.entries))
    one, floor = best(process(*CHICAGO, "verify", files[0]), process(sys.executable, "-c", VERIFY_FLOOR))
    show_ratio("chicago verify FILE, a whole process", one, floor, 2)

    runs = {count: process(*CHICAGO, "verify", "--json", *files[:count]) for count in (1, 100, 1000)}
    check = checks_of(pair.entries)
    one, hundred, thousand, checks = best(*runs.values(), lambda: [check() for _ in range(100)], repeats=3)
    each = (thousand - one) / 999
    show_ratio("verify, each further game", each, checks / 100 * statistics.mean(entries) / entries[-1], 2)
    show("  at 1,000 files against at 100", f"{each / ((hundred - one) / 99):.2f}x a game", "linear")
    peaks = [peak_kb("verify", "--json", *files[:count]) for count in (100, 1000)]
    show("  memory for each further game", f"{(peaks[1] - peaks[0]) / 900:.1f} KB", "a small summary")


def peak_kb(*arguments):
    """The child's own high-water mark: `getrusage` would count what it inherited from us."""
    program = "from p2p_chicago.cli.main import main; main(); print(open('/proc/self/status').read())"
    return status_kb(subprocess.check_output([sys.executable, "-c", program, *arguments], text=True), "VmHWM")


def status_kb(status, field):
    return int(status.rpartition(f"\n{field}:")[2].split()[0])


def join(options):
    ours, floors = [], []
    for run in range(12):
        with Terminals(options.scratch / f"join-{run}") as terminals:
            invite = terminals("Léa", *HOST, "--delay", 5).wait_for("listening")["invite"]
            start = time.perf_counter()
            with Terminal(
                "join", invite, "--yes", "--name", "Tom", home=options.scratch / f"tom-{run}"
            ) as guest:
                guest.process.expect_exact(b"$50k")  # not through pyte, which would be timed too
                ours.append(time.perf_counter() - start)
        floors.append(timed(process(sys.executable, "-c", JOIN_FLOOR)))
    show_ratio("join to the first board", min(ours), min(floors), 2)


class UnsyncedDisk(Disk):
    def sync(self, path):
        pass

    sync_folder = sync


def data_folder(path, finished, unfinished, length):
    """Games against Tom, of about `length` entries: resigned and closed, or left open."""
    home = Home(path, UnsyncedDisk())
    home.identity()
    home.change_settings(name="Léa", turns_played=3)
    add_progress(home)  # or an empty folder would open on the offer of lessons
    for seed in range(finished + unfinished):
        pair = Pair(seed).play(lambda pair: len(pair.entries) >= length)
        if seed < finished:
            pair.send(pair.author.sign([ResignAction()]))
            pair.play()
        journal = store(home, pair)
        if seed < finished:
            journal.finish(summarise(pair.referees["host"], "host"))
            journal.forget_secret()
    past_games(home)  # the first listing verifies each open game, once
    return path


def history(options):
    """What a long past costs. Each run starts from a fresh copy, since it adds a game."""

    def to_screen(folder, arguments, shown, friend=None):
        def run():
            with tempfile.TemporaryDirectory() as scratch, Terminals(Path(scratch)) as terminals:
                home = shutil.copytree(folder, Path(scratch, "Léa"), copy_function=os.link)
                invite = (
                    [terminals("Zoé", *HOST).wait_for("listening")["invite"]] if friend == "hosts" else []
                )
                with Terminal(*arguments, *invite, home=home) as terminal:
                    if friend == "joins":
                        terminal.process.expect(rb"127\.0\.0\.1:(\d+)")
                        terminals("Zoé", "join", f"{LOOPBACK}:{int(terminal.process.match[1])}", "--delay", 5)
                    terminal.process.expect_exact(shown)
                    return int(Path(f"/proc/{terminal.process.pid}/schedstat").read_text().split()[0]) / 1e9

        return run

    def games(folder):
        return process("env", f"CHICAGO_HOME={folder}", *CHICAGO, "games")

    def folder(finished, unfinished, length):
        return data_folder(
            options.scratch / f"past-{finished}-{unfinished}-{length}", finished, unfinished, length
        )

    empty, full = folder(0, 0, 0), folder(500, 500, 60)
    for what, *how in [
        ("host", [*HOST, "--yes"], b"$50k", "joins"),
        ("join", ["join", "--yes"], b"$50k", "hosts"),
        ("the menu", [], b"Quit"),
    ]:
        runs = [[to_screen(home, *how)() for home in (full, empty)] for _ in range(5)]
        show_ratio(f"{what}, 1,000 past games (CPU)", *map(min, zip(*runs, strict=True)), 1.5)
    folders = empty, folder(1000, 0, 5), folder(0, 1000, 5), folder(5000, 5000, 5)
    none, over, open_, many = best(*map(games, folders), repeats=10)
    each = (over + open_ - 2 * none) / 2000
    show("games, each game at 10,000 against at 1,000", f"{(many - none) / 10_000 / each:.2f}x", "linear")
    show_ratio("games, 1,000 unfinished against finished", open_, over, 1)


def turn(options, round_trip=0.1):
    async def lagging(source, sink):
        async def deliver():
            async for due, data in queue:
                await trio.sleep_until(due)
                await sink.send_all(data)

        post, queue = trio.open_memory_channel(1000)
        async with trio.open_nursery() as nursery, post:
            nursery.start_soon(deliver)
            async for data in source:
                await post.send((trio.current_time() + round_trip / 2, data))

    async def measure(terminals):
        port = terminals("Léa", *HOST).wait_for("listening")["port"]

        async def forward(near):
            far = await trio.open_tcp_stream(LOOPBACK, port)
            try:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(lagging, near, far)
                    nursery.start_soon(lagging, far, near)
            except* trio.BrokenResourceError:
                pass

        def watch(forwarded):
            guest, placed = terminals("Tom", "join", f"{LOOPBACK}:{forwarded}"), []
            while len(placed) < 24:
                if guest.wait_for("move")["move"].startswith("place"):
                    placed.append(time.perf_counter())
            return placed

        async with server(forward) as forwarded:
            return await trio.to_thread.run_sync(watch, forwarded)

    with Terminals(options.scratch / "turn") as terminals:
        placed = trio.run(measure, terminals)
    # Two turns at a time: seen from one end, the two players' turns are lopsided.
    trips = [(later - earlier) / 2 / round_trip for earlier, later in pairwise(placed[::2])]
    show(
        "a turn with 100 ms round trips",
        f"{statistics.median(trips):.2f} round trips, worst {max(trips):.2f}",
        "two",
    )


def screen(options):
    for size in ((80, 24), (200, 50)):
        window(options.scratch / f"screen-{size[0]}", size)


def window(home, size):
    def cpu_seconds():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def key_to_paint(key):
        """A frame is written in one piece, so its first byte is as good as its last."""
        start = time.perf_counter()
        terminal.type(key)
        select.select([terminal.process], [], [], 5)
        painted = time.perf_counter()
        terminal.read()
        time.sleep(0.03)  # a fast typist
        return painted - start

    with Terminal("play", "boss", "--name", "Léa", "--delay", 0, home=home, size=size) as terminal:
        pid, delays = terminal.process.pid, []
        terminal.expect("YOUR TURN|REACT")
        terminal.read(2)
        before = cpu_seconds()
        time.sleep(20)
        idle = (cpu_seconds() - before) / 20
        # Enter alone plays a game; keys are timed only while the boss has the move.
        while len(delays) < 200 and "verified" not in terminal.text:
            if " WAIT " in terminal.text:
                delays += map(key_to_paint, "x\x7f")
            else:
                time.sleep(0.5)  # any quicker, and Enter counts as held down
                terminal.press("enter")
            terminal.read()
        resident = status_kb(Path(f"/proc/{pid}/status").read_text(), "VmHWM")
    middle, slow = (statistics.quantiles(delays, n=20)[index] * 1000 for index in (9, 18))
    what = "key to paint while boss thinks, {}x{}".format(*size)
    show(what, f"{middle:.1f} ms; 95th centile {slow:.1f} ms", "under 16 ms")
    show("  when idle", f"{idle:.2%} of a core", "under 1%")
    show("  resident memory", f"{resident / 1024:.0f} MB", "under 100 MB")


ROWS = {row.__name__: row for row in (deck, protocol, verify, join, history, turn, screen)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--mental-poker", metavar="FOLDER")
    options = parser.parse_args()
    # As an install does: under PYTHONDONTWRITEBYTECODE, every start would be timed compiling.
    compileall.compile_dir("p2p_chicago", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        os.environ["CHICAGO_HOME"] = scratch
        for row in options.rows or ROWS:
            ROWS[row](options)


if __name__ == "__main__":
    main()
