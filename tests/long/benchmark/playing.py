"""Starting a game and playing it, in real processes."""

import os
import select
import shutil
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import trio

from p2p_chicago.fairplay.records import ResignAction
from tests.launcher import CHICAGO
from tests.long.benchmark.folders import folder_with
from tests.long.benchmark.measure import (
    SCREEN_FLOOR,
    best,
    process,
    show,
    show_ratio,
    status_kb,
    timed,
)
from tests.net.parts import LOOPBACK, server
from tests.pair import Pair
from tests.processes import BotProcesses
from tests.ui.terminal import Terminal

HOST = ("host", "--bind", LOOPBACK, "--port", 0)


def join(options):
    ours, floors = [], []
    for run in range(12):
        with BotProcesses(options.scratch / f"join-{run}") as terminals:
            invite = terminals("Léa", *HOST, "--delay", 5).wait_for("listening")["invite"]
            start = time.perf_counter()
            with Terminal(
                "join", invite, "--yes", "--name", "Tom", home=options.scratch / f"tom-{run}"
            ) as guest:
                guest.process.expect_exact(b"$50k")  # not through pyte, which would be timed too
                ours.append(time.perf_counter() - start)
        floors.append(timed(process(sys.executable, "-c", SCREEN_FLOOR)))
    show_ratio("join to the first board", min(ours), min(floors), 2)


def past(finished, unfinished, length):
    """Games against Tom, of about `length` entries: resigned and closed, or left open."""
    for seed in range(finished + unfinished):
        pair = Pair(seed).play(lambda pair: len(pair.entries) >= length)
        if seed < finished:
            pair.send(pair.author.sign([ResignAction()]))
            pair.play()
        yield pair


def history(options):
    """What a long past costs. Each run starts from a fresh copy, since it adds a game."""

    def to_screen(folder, arguments, shown, friend=None):
        def run():
            with tempfile.TemporaryDirectory() as scratch, BotProcesses(Path(scratch)) as terminals:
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
        path = options.scratch / f"past-{finished}-{unfinished}-{length}"
        return folder_with(path, past(finished, unfinished, length))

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

    with BotProcesses(options.scratch / "turn") as terminals:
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
