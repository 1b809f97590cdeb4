"""Asking the bot of a given level for its move. This blocks and may load NumPy, so call it in a `Worker`."""

from collections.abc import Callable
from importlib import import_module
from random import Random

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.external import ExternalBot
from p2p_chicago.bots.levels import EXEC, canonical, command_of
from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import Move, View

_CASUAL: dict[str, Callable[[View, Random], Move]] = {
    "random": levels_1_to_5.at_random,
    "easy": levels_1_to_5.easy,
    "2": levels_1_to_5.Learner(misses_card=0.37, misses_street=0.28, plays_seen=8, thrift=0.35),
    "3": levels_1_to_5.Learner(misses_card=0.24, misses_street=0.16, plays_seen=20, thrift=0.55),
    "4": levels_1_to_5.Learner(misses_card=0.11, misses_street=0.07, plays_seen=52, thrift=0.78),
    "normal": levels_1_to_5.normal,
}
_running: dict[tuple[str, int], ExternalBot] = {}


def prepare(level: str, chair: int = 0) -> None:
    """Load or start a bot ahead of its first move.

    `chair` tells apart two bots in one game, so that two `exec:` bots with the same command get a process
    each.
    """
    if level.startswith(EXEC) and (level, chair) not in _running:
        _running[level, chair] = ExternalBot(command_of(level))
    elif not level.startswith(EXEC) and canonical(level) not in _CASUAL:
        import_module("p2p_chicago.bots.neural.levels_6_to_10")
        import_module("p2p_chicago.bots.neural.network").trained()


def decide(level: str, view: View, seed: int, chair: int = 0) -> Move:
    """A built-in level's move depends on `view` and `seed` alone."""
    if level.startswith(EXEC):
        prepare(level, chair)
        try:
            return _running[level, chair].choose(view)
        except ChicagoError:
            _running.pop((level, chair)).close()
            raise
    rng = Random(f"{seed} {len(view.history)}")
    if (level := canonical(level)) in _CASUAL:
        return _CASUAL[level](view, rng)
    from p2p_chicago.bots.neural import levels_6_to_10

    return levels_6_to_10.STRATEGIES[level](view, rng)


def dismiss() -> None:
    """Stop every `exec:` bot."""
    for bot in list(_running.values()):
        bot.close()
