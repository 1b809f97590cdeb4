"""A game by `host --internet` and `join CODE`, on networks and through mishaps that follow from a seed."""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.session.events import Began, Decided, Ended
from tests.simulation.internet.computers import OUTLETS
from tests.simulation.internet.world import Person, run_in_world

LONGEST_RUN = 800
#: After this long with no mishap, whatever code is on the screen must work.
SETTLED_SECONDS = 30
#: How soon after a mishap play must be back.
BACK_SECONDS = 10
MISHAPS = ("sleep", "move", "black_hole", "stall", "reset", "restart")


def _network(dice):
    return {
        "outlet": dice.choice(["anything"] * 5 + list(OUTLETS)),
        "lag": dice.choice([0.002, 0.01, 0.01, 0.04, 0.15]),
        "loss": dice.choice([0, 0, 0, 0.1]),
        "punchable": dice.choice([(4, 6), (4, 6), (4, 6), (4,), (6,), ()]),
        "open_to": dice.choice([(), (), (), (), (6,)]),
        "forgetful": dice.random() < 0.2,
        "narrow": dice.random() < 0.2,
    }


async def _mishaps(world, people, spells):
    dice = world.dice
    for _ in range(dice.randrange(5)):
        await trio.sleep(dice.uniform(0, dice.choice([2, 8, 25])))
        kind, seconds = dice.choice(MISHAPS), dice.uniform(0, dice.choice([2, 8, 40]))
        spells.append((trio.current_time(), trio.current_time() + seconds, kind))
        if kind != "restart":
            await getattr(dice.choice(people).laptop, kind)(seconds)
            continue
        server = dice.choice(world.mailboxes + world.relays)
        server.stop()
        await trio.sleep(seconds)
        if server in world.mailboxes and dice.random() < 0.5:
            server.forget()
        server.start()


async def _be_the_guest(world, host, guest, spells):
    """Type the code on the host's screen, and do so again after a failure, as a player would."""
    await trio.sleep(world.dice.uniform(0, world.dice.choice([1, 10, 70])))
    while True:
        code, began = await host.code_on_screen(), trio.current_time()
        try:
            return await guest.join(code)
        except ChicagoError as error:
            assert not guest.times(Began), f"the guest left a game: {error.text}"
            lossy = host.laptop.loss or guest.laptop.loss
            disturbed = any(end > began - SETTLED_SECONDS for _, end, _ in spells)
            assert disturbed or lossy, f"the code on the screen did not work: {error.text}"
        await trio.sleep(3)


def _left_while_cut_off(person, spells):
    """A bot that has the ending waits only so long to close the game. Then no route leads to it."""
    return any(start < left < end + BACK_SECONDS for left in person.times(Ended) for start, end, _ in spells)


async def _play(world):
    dice, spells = world.dice, []
    host, guest = people = [Person(world, name, **_network(dice)) for name in ("Léa", "Tom")]
    for person in people:  # A proxy makes its own sockets, and is on the near side of any tunnel.
        person.laptop.narrow &= person.laptop.outlet != "proxy"
    world.internet.tick = dice.choice([0, 1 / 64, 1 / 16])
    dice.choice(people).resigns_after = dice.choice([4, 12, 12, 12, 24, 999])
    with trio.move_on_after(LONGEST_RUN):
        async with trio.open_nursery() as weather:
            weather.start_soon(_mishaps, world, people, spells)
            async with trio.open_nursery() as players:
                players.start_soon(host.host)
                players.start_soon(_be_the_guest, world, host, guest, spells)
                for person in people:
                    await person.until(lambda person=person: person.times(Ended))
                players.cancel_scope.relative_deadline = 10
            weather.cancel_scope.cancel()
    for person, other in (people, people[::-1]):
        decided = person.times(Decided) or any("that you resigned only" in each for each in other.notices)
        if not (decided and _left_while_cut_off(other, spells)):
            assert person.times(Ended), f"{person.name}'s game did not finish: {spells}, {person.notices}"
    return people


def simulate_internet(seed):
    """Return the host and the guest."""
    return run_in_world(seed, _play)
