"""From a level's name to its move. This blocks, and may load NumPy: call it in a `Worker`."""

from importlib import import_module
from random import Random

from p2p_chicago.bots import casual
from p2p_chicago.bots.external import ExternalBot
from p2p_chicago.bots.levels import EXEC, command_of
from p2p_chicago.errors import ChicagoError
from p2p_chicago.rules import Move, View

_CASUAL = {"random": casual.at_random, "easy": casual.easy, "normal": casual.normal}
_running: dict[tuple[str, int], ExternalBot] = {}


def prepare(level: str, chair: int = 0) -> None:
    """Load or start a bot ahead of its first move. Each chair has an `exec:` process to itself."""
    if level.startswith(EXEC) and (level, chair) not in _running:
        _running[level, chair] = ExternalBot(command_of(level))
    elif level == "boss":
        import_module("p2p_chicago.bots.boss.search").trained()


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
    return _CASUAL.get(level, _boss)(view, rng)


def _boss(view: View, rng: Random) -> Move:
    from p2p_chicago.bots.boss.search import Search

    if view.position.phase == "start":  # the network knows only districts with their twelve henchmen
        return casual.normal(view, rng)
    return Search(view, rng.getrandbits(64)).best()


def dismiss() -> None:
    """Stop every `exec:` bot."""
    for bot in list(_running.values()):
        bot.close()
