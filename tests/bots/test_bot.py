import os
import subprocess
import sys

import pytest
import trio
from filelock import FileLock, Timeout

from p2p_chicago.bots import bot as bot_module
from p2p_chicago.bots.advising import advise
from p2p_chicago.bots.bot import open_bot
from p2p_chicago.bots.external import BotFailed
from p2p_chicago.bots.worker import kept_worker, open_worker
from p2p_chicago.errors import BadInput
from p2p_chicago.rules import Allow, Raid
from tests.bots.games import first_view, moments

CARD = next(moments(1)).view()
PLACE = first_view(lambda view: view.position.phase == "place")
HOLD_LOCK = "import filelock, sys; sys.held = filelock.FileLock(path); sys.held.acquire()"

# It holds a lock for as long as it lives, and answers only once the file "go" exists.
STUBBORN = """
import json, pathlib, sys, time, filelock
here = pathlib.Path(__file__).parent
lock = filelock.FileLock(here / "alive")
lock.acquire()
for line in sys.stdin:
    (here / "asked").touch()
    for _ in range(6000):
        if not (here / "go").exists():
            time.sleep(0.01)
    print(json.loads(line)["legal"][0], flush=True)
"""


@pytest.fixture
def stubborn(tmp_path):
    (tmp_path / "bot.py").write_text(STUBBORN)
    return f'exec:"{sys.executable}" "{tmp_path / "bot.py"}"'


async def until_exists(path):
    with trio.fail_after(60):
        while not path.exists():  # noqa: ASYNC110 (another process makes it)
            await trio.sleep(0.01)


@pytest.mark.parametrize("level", ["random", "1", "3", "normal", "7", "boss", "10"])
async def test_each_level_answers(level):
    async with open_bot(level) as bot:
        assert await bot.choose(PLACE) in PLACE.legal_moves()


@pytest.mark.parametrize("level", ["hard", "exec:/no/such/program"])
async def test_a_bad_level_fails_before_any_game(level):
    with pytest.raises(BadInput):
        async with open_bot(level):
            pytest.fail("it opened")


async def test_a_cancelled_question_does_not_answer_the_next(stubborn, tmp_path):
    async with open_bot(stubborn) as bot:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(bot.choose, CARD)
            await until_exists(tmp_path / "asked")
            nursery.cancel_scope.cancel()
        (tmp_path / "go").touch()
        assert await bot.choose(PLACE) == PLACE.legal_moves()[0]


async def test_a_failing_bots_error_crosses_from_the_worker():
    async with open_bot(f'exec:"{sys.executable}" -c "input(); print(42)"') as bot:
        with pytest.raises(BotFailed) as failure:
            await bot.choose(CARD)
    assert 'answered "42"' in str(failure.value.text)


KILLING = exec, "import os; os._exit(1)"


@pytest.mark.parametrize(("call", "said"), [(KILLING, "from outside"), ((int, "x"), "ValueError")])
async def test_a_worker_that_dies_says_so(call, said):
    async with open_worker() as worker:
        with pytest.raises(BotFailed, match=said):
            await worker.call(*call)
        with pytest.raises(BotFailed):
            await worker.call(int, "1")


async def test_the_kept_worker_serves_until_it_dies_and_is_then_replaced():
    worker = await kept_worker()
    assert await kept_worker() is worker
    with pytest.raises(BotFailed):
        await worker.call(*KILLING)
    assert await (await kept_worker()).call(int, "1") == 1


def test_the_kept_worker_ends_with_the_run(tmp_path):
    async def hold_a_lock():
        await (await kept_worker()).call(exec, HOLD_LOCK, {"path": tmp_path / "alive"})
        with pytest.raises(Timeout):
            FileLock(tmp_path / "alive").acquire(blocking=False)

    trio.run(hold_a_lock)
    with FileLock(tmp_path / "alive", timeout=20) as lock:
        assert lock.is_locked


async def test_a_worker_gives_a_hint_without_loading_trio():
    async with open_worker() as worker:
        await worker.call(advise, CARD)
        loaded = await worker.call(eval, "set(__import__('sys').modules)")
    assert "numpy" in loaded and "trio" not in loaded


@pytest.mark.parametrize(
    ("level", "phase", "corners", "beat"),
    [
        *(
            (level, phase, 20, beat)
            for level, beat in [("2", 0.1), ("8", 0.2), ("9", 0.5), ("10", 1.5)]
            for phase in ("card", "reaction")
        ),
        *(("10", phase, 6, 3) for phase in ("card", "reaction", "place")),
    ],
)
async def test_the_time_taken_tells_nothing(level, phase, corners, beat, autojump_clock):
    class Slow:
        def __init__(self, seconds):
            self.seconds = seconds

        async def call(self, *_):
            await trio.sleep(self.seconds)

    def wanted(view):
        position = view.position
        return (position.phase, len(position.numbers)) == (phase, corners) and len(view.legal_moves()) > 1

    view, times = first_view(wanted), []
    for share in (0.002, 0.4, 0.9):
        asked = trio.current_time()
        await bot_module._WorkerBot(level, Slow(share * beat)).choose(view)
        times.append(trio.current_time() - asked)
    assert times == pytest.approx([beat] * 3)


@pytest.mark.parametrize("level", ["1", "3", "8", "boss", "10"])
async def test_without_a_raid_a_level_thinks_as_if_it_had_one(level, autojump_clock):
    asked = []

    class Here:
        async def call(self, decide, level, view, seed):
            asked.append(view.legal_moves())
            return decide(level, view, seed)

    view = first_view(lambda view: view.legal_moves() == [Allow()])
    assert await bot_module._WorkerBot(level, Here()).choose(view) == Allow()
    assert asked == [[Allow(), Raid()]]


PARENT = """
import random, sys, trio
from p2p_chicago.bots import hints_and_analysis as advice
from p2p_chicago.bots import bot as bot_module
from p2p_chicago.rules import STANDARD, Game
async def main():
    async with bot_module.open_bot(sys.argv[1]) as bot:
        await bot.choose(Game.deal(STANDARD, random.Random(1).randrange).view())
trio.run(main)
print("numpy" in sys.modules)
"""


async def test_a_killed_parent_leaves_not_even_a_hung_bot_behind(stubborn, tmp_path):
    parent = await trio.lowlevel.open_process([sys.executable, "-c", PARENT, stubborn])
    try:
        await until_exists(tmp_path / "asked")
    finally:
        parent.kill()
        await parent.wait()
    with FileLock(tmp_path / "alive", timeout=20) as lock:
        assert lock.is_locked


def test_the_callers_process_never_loads_numpy():
    assert subprocess.check_output([sys.executable, "-c", PARENT, "boss"], text=True).strip() == "False"


async def test_the_worker_leaves_descriptor_0_idle_for_numpy_on_windows():
    async with open_worker() as worker:
        assert os.path.samestat(await worker.call(os.fstat, 0), await trio.Path(os.devnull).stat())
