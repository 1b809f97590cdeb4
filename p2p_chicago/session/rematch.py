"""The rematch of one game: who wants it, and what is sent. Only the listening side proposes it."""

from p2p_chicago.rules import Ruleset
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.events import Player, RematchOffered
from p2p_chicago.session.match import COMPLETE, Match
from p2p_chicago.session.messages import Again
from p2p_chicago.storage.game_meta import Who


class RematchOffers:
    def __init__(self, match: Match, player: Player) -> None:
        self._match, self._player = match, player
        self._wanted_by: set[Who] = set()
        self._asked_on: MessageChannel | None = None

    @property
    def agreed_ruleset(self) -> Ruleset | None:
        """A player who asked for the rematch is not asked about its rules."""
        return self._match.table.offer.ruleset if "you" in self._wanted_by else None

    def offer(self) -> None:
        if self._match.table.ended:
            self._note("you")

    def send_if_due(self, channel: MessageChannel) -> None:
        """Ask once on each link that carries the match, as soon as the game is closed."""
        if "you" in self._wanted_by and self._match.state in COMPLETE and self._asked_on is not channel:
            self._asked_on = channel
            channel.send(Again(self._match.game))

    def receive(self, again: Again) -> bool:
        """Return whether both players now want it."""
        if again.game != self._match.game or self._match.state not in COMPLETE:
            return False
        self._note("opponent")
        return "you" in self._wanted_by

    def _note(self, who: Who) -> None:
        if who not in self._wanted_by:
            self._wanted_by.add(who)
            self._player.notify(RematchOffered(mine=who == "you"))
