"""The people whom you have played, and which of them a typed name means."""

from msgspec import Struct

from p2p_chicago.errors import BadInput
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.language.words import fold
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import SHORTEST_ID, PastGame, past_games
from p2p_chicago.storage.kept_chat import KeptChat
from p2p_chicago.storage.last_meeting import forget_meeting
from p2p_chicago.text import Text, excerpt, printable


class Friend(Struct, frozen=True):
    key: str
    #: The friend chose this name, so it must go through `printable` before it is shown.
    name: str
    #: Our games with this friend, latest first. There are none if we met but never began a game.
    games: tuple[PastGame, ...]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.key)

    @property
    def waiting(self) -> PastGame | None:
        """The latest game with this friend that is unfinished and has no winner yet."""
        return next((game for game in self.games if game.unfinished and not game.summary.outcome), None)

    @property
    def name_in_game(self) -> str:
        """The friend's name in our unfinished game, or else their current name.

        A game keeps the names that it was signed with.
        """
        return self.waiting.summary.opponent if self.waiting else self.name


def known_friends(home: Home) -> list[Friend]:
    """Everybody whose key is known, the last played first."""
    names = home.known_players()
    games: dict[str, list[PastGame]] = {key: [] for key in names}
    for game in past_games(home):
        if game.summary.opponent_key in games and not game.never_began:
            games[game.summary.opponent_key].append(game)
    friends = [Friend(key, name, tuple(games[key])) for key, name in names.items()]
    return sorted(friends, key=lambda friend: friend.games[0].when if friend.games else 0, reverse=True)


def forget_friend(home: Home, friend: Friend) -> None:
    """Delete the friend's stored routes, chat and key.

    The key goes last, so that after a crash the friend is still listed and can be deleted again.
    """
    forget_meeting(home, friend.key)
    KeptChat(home, friend.key).delete()
    home.forget(friend.key)


def find_friend(friends: list[Friend], typed: str) -> Friend:
    """Find a friend by their name, or the start of it or of their fingerprint, ignoring case and accents."""
    wanted = fold(typed)
    # A friend could name themselves after another's fingerprint, so a match by name never hides a match by
    # fingerprint.
    by_key = [each for each in friends if len(wanted) >= SHORTEST_ID and each.fingerprint.startswith(wanted)]
    names = [(each, fold(name)) for each in friends for name in (each.name, each.name_in_game)]
    by_start = [each for each, name in names if wanted and name.startswith(wanted)]
    by_name = [each for each, name in names if wanted and name == wanted] or by_start
    found = [each for each in friends if each in by_key or each in by_name]
    if not found:
        raise BadInput(
            Text('You have no friend "{name}". `chicago friends` lists them.', name=excerpt(typed))
        )
    if len(found) > 1:
        raise BadInput(
            Text(
                '"{name}" could be: {choices}. Give the start of a fingerprint instead.',
                name=excerpt(typed),
                choices=", ".join(f"{printable(each.name)} ({each.fingerprint})" for each in found),
            )
        )
    return found[0]
