"""The rows of the "Play a friend" menu: past opponents, and the ways to connect to somebody new."""

from contextlib import suppress
from datetime import date

from p2p_chicago.app.requests import RouteOptions
from p2p_chicago.language.i18n import _
from p2p_chicago.language.words import fold
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.friends import Friend, known_friends
from p2p_chicago.storage.history import score
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.reports.games import tell_own_turn
from p2p_chicago.ui.terminal.measure import shorten

_NAME_ROOM = 16


def played_friends(home: Home) -> list[Friend]:
    with suppress(StorageError):  # Ignore unreadable files here: inviting or joining will report the error.
        return [friend for friend in known_friends(home) if friend.games]
    return []


def friend_choices(friends: list[Friend]) -> list[Choice[Friend | str]]:
    names = [shorten(printable(friend.name), _NAME_ROOM) for friend in friends]
    folded = [fold(name) for name in names]
    return [
        Choice(
            friend,
            f"{name} ({friend.fingerprint[:8]})" if folded.count(fold(name)) > 1 else name,
            _standing(friend),
        )
        for friend, name in zip(friends, names, strict=True)
    ]


def ways_to_somebody_new(routes: RouteOptions) -> list[Choice[Friend | str]]:
    gets = _("get a code to give to them") if routes.internet else _("on this network only")
    look = Choice[Friend | str]("look", _("Look nearby"), _("for a table announced on this network"))
    return [
        Choice("invite", _("Invite somebody"), gets),
        Choice("code", _("I have a code"), _("or a long invite")),
        # "Look nearby" needs local network discovery, which both players must have switched on.
        *([look] if routes.lan else []),
    ]


def tell_whose_turn(friends: list[Friend]) -> str:
    """The detail shown beside "Play a friend" in the main menu."""
    for friend in friends:
        if friend.waiting and friend.waiting.summary.turn == "you":
            return _("your turn against {name}", name=shorten(printable(friend.name), _NAME_ROOM))
    return _("in the same house, or far away")


def _standing(friend: Friend) -> str:
    games = score(friend.games)
    day = date.fromtimestamp(friend.games[0].when)
    recent = {0: _("today"), 1: _("yesterday")}
    parts = [
        _("games {won}-{lost}", won=games.won, lost=games.lost),
        recent.get((date.today() - day).days, day.isoformat()),
    ]
    if friend.waiting:
        theirs = _("{name}'s turn", name=shorten(printable(friend.name), _NAME_ROOM))
        parts.append(tell_own_turn(friend.waiting) if friend.waiting.summary.turn == "you" else theirs)
    return ", ".join(parts)
