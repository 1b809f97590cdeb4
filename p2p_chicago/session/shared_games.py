"""The games that we already share with an opponent who has just connected."""

from p2p_chicago.fairplay.records import OTHER
from p2p_chicago.net.link import Peer
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import CarryOn, Notice, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import MOST_LISTED, Greeting, Held
from p2p_chicago.storage.history import PastGame, past_games
from p2p_chicago.storage.journal import SeatTaken
from p2p_chicago.text import printable


class SharedGames:
    def __init__(self, config: SessionConfig, peer: Peer, player: Player) -> None:
        self._config, self._peer, self._player = config, peer, player

    def held(self, game: Match | PastGame) -> Held:
        """A game as the messages name it: by the seat of whoever dialled today."""
        journal = game.journal
        return Held(journal.game, OTHER[journal.seat] if self._config.listening else journal.seat)

    def unfinished(self) -> tuple[Held, ...]:
        return tuple(self.held(past) for past in self._shared() if past.resumable)[:MOST_LISTED]

    def likeliest(self, greeting: Greeting) -> Held | None:
        """A game that both hold and either has yet to finish."""
        ours = {self.held(past): past for past in self._shared()}
        theirs = sorted(greeting.unfinished, key=lambda held: held != greeting.playing)
        # We may lack the end of a game that the guest has put away. A mere offer is not worth a question.
        unclosed = [
            held
            for held, past in ours.items()
            if past.resumable and (past.summary.moves or past.summary.result != "unfinished")
        ]
        return next((held for held in (*theirs, *unclosed) if held in ours), None)

    async def take_up(self, held: Held) -> Match | None:
        """Open that game, if we have it and the player wants it. One that has ended needs no asking."""
        past = next((past for past in self._shared() if self.held(past) == held), None)
        if past is None:
            return None
        question = CarryOn(printable(self._peer.name), past.id, past.summary.moves)
        if past.summary.result == "unfinished" and not await self._player.confirm(question):
            return None
        try:
            return Match.resume(past.journal, self._config.identity)
        except SeatTaken as taken:
            self._player.notify(Notice(taken.text))
            return None

    def _shared(self) -> list[PastGame]:
        return [
            past
            for past in past_games(self._config.home)
            if past.summary.opponent_key == self._peer.key and past.summary.result != "cheated"
        ]
