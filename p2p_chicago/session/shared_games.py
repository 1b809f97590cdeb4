"""The games that we already share with one opponent, and what they say of that opponent."""

from collections.abc import Collection

from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import OTHER
from p2p_chicago.net.link import Peer
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import CarryOn, Notice, Player, Question
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import MOST_LISTED, Greeting, Held
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.game_meta import OwnOutcome
from p2p_chicago.storage.history import PastGame, last_rules, past_games
from p2p_chicago.storage.journal import SeatTaken
from p2p_chicago.text import Text, printable


class SharedGames:
    """It lasts through every link with that opponent, so that nothing is asked or told twice."""

    def __init__(self, config: SessionConfig, peer: Peer, player: Player) -> None:
        self.peer, self._config, self._player = peer, config, player
        self._known_as = config.home.known_players().get(peer.key)
        self._games: list[PastGame] | None = None
        self._turned_down: set[str] = set()
        self._told: set[Text] = set()
        self._new_game_refused = False

    def meet_again(self, config: SessionConfig, peer: Peer) -> None:
        self._config, self.peer = config, peer
        self.look_again()

    def look_again(self) -> None:
        self._games = None

    def held(self, game: Match | PastGame) -> Held:
        """A game as the messages name it: by the seat of whoever dialled today."""
        journal = game.journal
        return Held(journal.game, OTHER[journal.seat] if self._config.listening else journal.seat)

    def unfinished(self) -> tuple[Held, ...]:
        return tuple(self.held(past) for past in self._all() if past.resumable)[:MOST_LISTED]

    def likeliest(self, greeting: Greeting) -> Held | None:
        """A game that both hold and either has yet to finish."""
        ours = self._playable()
        theirs = sorted(greeting.unfinished, key=lambda held: held != greeting.playing)
        # The dialler may have finished or dropped a game that is still open here, and so not list it.
        # One in which nothing has happened is not worth asking the player about.
        unclosed = [
            held
            for held, past in ours.items()
            if past.resumable
            and (past.summary.moves or past.summary.result != "unfinished" or past.summary.outcome)
        ]
        return next((held for held in (*theirs, *unclosed) if held in ours), None)

    def turn_down(self, game: str) -> None:
        """It is not offered again in this session, nor counted as left unfinished."""
        self._turned_down.add(game)

    async def confirm_new_game(self, question: Question, *, redialled: bool) -> bool:
        """A dialler with a game on its board calls again after a no. That no then still holds."""
        if redialled and self._new_game_refused:
            return False
        self._new_game_refused = not await self._player.confirm(question)
        return not self._new_game_refused

    def last_rules(self) -> Ruleset:
        return last_rules(self._all())

    async def take_up(self, held: Held) -> Match | None:
        """Open that game, if we have it and the player wants it. One that is over needs no asking."""
        past = self._playable().get(held)
        if past is None:
            return None
        summary, question = past.summary, CarryOn(printable(self.peer.name), past.id, past.summary.moves)
        resigned = summary.outcome is not None and summary.outcome.by == "resignation"
        if summary.result == "unfinished" and not resigned and not await self._player.confirm(question):
            self.turn_down(past.id)
            return None
        try:
            return Match.resume(past.journal, self._config.identity)
        except StorageError as error:  # a fault of our own disk is no reason to turn the opponent away
            self._player.notify(Notice(error.text, warning=not isinstance(error, SeatTaken)))
            return None

    def warn(self, offered: Collection[Held] = ()) -> tuple[Text, ...]:
        """Tell what a player should know before dealing with this key again, and return it.

        `offered` are the games that the opponent has come to carry on.
        """
        if not self._config.is_friend(self.peer.key):
            return ()
        warnings = tuple(filter(None, (self._past_offence(), self._walk_outs(offered), self._changed_name())))
        for warning in warnings:
            if warning not in self._told:
                self._told.add(warning)
                self._player.notify(Notice(warning, warning=True))
        return warnings

    def _past_offence(self) -> Text | None:
        for past in self._all():
            if past.summary.outcome == OwnOutcome("you", "forfeit"):
                return Text(
                    "Your opponent's key, {fingerprint}, cheated against you in the {seat}'s seat. "
                    "The proof: chicago verify {game}",
                    fingerprint=fingerprint(self.peer.key),
                    seat=Text("guest") if past.journal.seat == "host" else Text("host"),
                    game=past.id[:8],
                )
        return None

    def _walk_outs(self, offered: Collection[Held]) -> Text | None:
        """A cheat could leave each bad deal. Nothing shows who left or why, so the sentence blames nobody."""
        left = [
            past
            for past in self._all()
            if past.resumable
            and past.summary.accepted
            and past.summary.outcome is None
            and past.id not in self._turned_down
            and self.held(past) not in offered
        ]
        if len(left) < 2:
            return None
        return Text(
            "You and {name} have {count} games that were dealt and not finished.",
            name=self.peer.name,
            count=len(left),
        )

    def _changed_name(self) -> Text | None:
        names = (self._known_as, *(past.summary.opponent for past in self._all()[:1]))
        if old := next((name for name in names if name not in (None, self.peer.name)), None):
            return Text(
                'You knew this player as "{old}". They are now "{name}".', old=old, name=self.peer.name
            )
        return None

    def _playable(self) -> dict[Held, PastGame]:
        return {
            self.held(past): past
            for past in self._all()
            if not past.dropped and past.summary.result != "cheated" and past.id not in self._turned_down
        }

    def _all(self) -> list[PastGame]:
        if self._games is None:
            games = past_games(self._config.home)
            self._games = [past for past in games if past.summary.opponent_key == self.peer.key]
        return self._games
