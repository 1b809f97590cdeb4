"""What a player should know of an opponent's past."""

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.link.link import Peer
from p2p_chicago.session.match import Match
from p2p_chicago.storage.game_meta import OwnOutcome
from p2p_chicago.storage.history import PastGame
from p2p_chicago.text import Text


def past_offence(games: list[PastGame]) -> Text | None:
    for past in games:
        if past.summary.outcome == OwnOutcome("you", "forfeit"):
            return Text(
                "Your opponent's key, {fingerprint}, cheated against you in the {seat}'s seat. "
                "The proof: chicago verify {game}",
                fingerprint=fingerprint(past.summary.opponent_key),
                seat=Text("guest") if past.journal.seat == "host" else Text("host"),
                game=past.id[:8],
            )
    return None


def changed_name(known: dict[str, str], peer: Peer) -> Text | None:
    known_as = known.get(peer.key)
    if known_as in (None, peer.name):
        return None
    return Text('You knew this player as "{old}". They are now "{name}".', old=known_as, name=peer.name)


def changed_key(known: dict[str, str], peer: Peer) -> Text | None:
    if not peer.has_the_name_of_another(known):
        return None
    return Text(
        "The {name} you met before had another key. This is a new computer, or somebody else.", name=peer.name
    )


def changed_outcome(match: Match) -> Text:
    """Say that records from the opponent have changed the result of a game other than the current one."""
    winner = match.outcome and match.outcome.seat
    result = (
        Text("a draw")
        if winner is None
        else Text("a win for you")
        if winner == match.seat
        else Text("a loss for you")
    )
    return Text(
        "With what {name} has brought, your game {game} now counts as {result}.",
        name=match.opponent.name,
        game=match.game[:8],
        result=result,
    )
