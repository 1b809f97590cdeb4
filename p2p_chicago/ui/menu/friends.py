"""The menu's way to play a friend again."""

from contextlib import suppress

from p2p_chicago.language.i18n import _
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.friends import Friend, known_friends
from p2p_chicago.storage.home import Home
from p2p_chicago.text import printable
from p2p_chicago.ui.frontend import Choice, Frontend


def meet_choices(home: Home) -> list[Choice[str]]:
    """The main menu's entry, once a friend has been played."""
    with suppress(StorageError):  # hosting or joining says what is wrong
        if friends := _played(home):
            detail = _("or another friend") if len(friends) > 1 else _detail(friends[0])
            return [Choice("meet", _("Play {name} again", name=printable(friends[0].name)), detail)]
    return []


async def ask_friend(frontend: Frontend, home: Home) -> Friend | None:
    friends = _played(home)
    if len(friends) == 1:
        return friends[0]
    choices = [
        Choice(each, printable(each.name), f"{each.fingerprint[:8]}  {_detail(each)}") for each in friends
    ]
    return await frontend.choose(_("Play a friend again"), choices)


def _played(home: Home) -> list[Friend]:
    return [friend for friend in known_friends(home) if friend.games]


def _detail(friend: Friend) -> str:
    return _("a game is waiting") if friend.waiting else _("with no code")
