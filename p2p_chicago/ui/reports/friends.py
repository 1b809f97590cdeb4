"""The list of friends whom the player has played, as text or JSON."""

from p2p_chicago.language.i18n import _
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.history import score
from p2p_chicago.ui.reports import games
from p2p_chicago.ui.wording.names import mark
from p2p_chicago.ui.wording.results import tell_score


def as_json(friend: Friend) -> dict[str, object]:
    record = score(friend.games)
    return {
        "name": friend.name,
        "fingerprint": friend.fingerprint,
        "score": {"won": record.won, "lost": record.lost, "drawn": record.drawn},
        "last_game": games.as_json(friend.games[0]) if friend.games else None,
        "waiting": games.as_json(friend.waiting) if friend.waiting else None,
    }


def listing(friends: list[Friend]) -> list[str]:
    if not friends:
        return [_("You have played no friend yet. Start with chicago host or join.")]
    listed = [(friend.key, friend.name) for friend in friends]
    marks = {key: mark(key, name, listed) for key, name in listed}
    return [line for friend in friends for line in ("", *_describe(friend, marks[friend.key]))][1:]


def _describe(friend: Friend, mark: str) -> list[str]:
    details = [
        _("Fingerprint: {fingerprint}", fingerprint=friend.fingerprint),
        _("Last game: {when}", when=games.when(friend.games[0])),
    ]
    if waiting := friend.waiting:
        details.append(_("A game is waiting: chicago resume {game}", game=waiting.id[:8]))
    return [tell_score(friend.name, score(friend.games), mark), *(f"  {line}" for line in details)]
