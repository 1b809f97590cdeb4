"""Bringing both players' copies of their games up to date, and choosing which game to play.

On connecting, each side lists the games that it has yet to finish or to confirm. Every game in either list is
opened, and missing records are exchanged. Messages name their game, so no game waits for another. A side that
has lost a game's files is sent the whole game. Both sides then rank the games in the same order, and play the
first unfinished one. The other games only receive records, so a resignation made offline or a closing entry
arrives without the player's help.
"""

from collections.abc import Callable
from contextlib import suppress

from p2p_chicago.fairplay.encoding import encode
from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.fairplay.records import OTHER, Entry, ResignationNote, Seat
from p2p_chicago.fairplay.referee import Referee
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.session.channel_and_ping import MessageChannel
from p2p_chicago.session.context import Declined, SessionContext
from p2p_chicago.session.events import Notice
from p2p_chicago.session.match import Entered, Match, State
from p2p_chicago.session.messages import (
    MOST_ENTRIES,
    MOST_LISTED,
    Busy,
    GameMessage,
    Greeting,
    Head,
    HeldGame,
    out_of_place,
)
from p2p_chicago.session.opponent_warnings import changed_outcome
from p2p_chicago.storage.disk import DamagedJournal, StorageError
from p2p_chicago.storage.history import PastGame, games_with
from p2p_chicago.storage.journal import Journal, SeatTaken
from p2p_chicago.text import Text


class _LostGame:
    """What the opponent has sent so far of a game that we lack."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.head: Head | None = None
        self.records: list[Entry | ResignationNote] = []

    @property
    def entries(self) -> list[Entry]:
        return [record for record in self.records if isinstance(record, Entry)]

    @property
    def has_come(self) -> bool:
        return self.head is not None and len(self.entries) >= max(len(self.head.hashes), 2)


class SharedGames:
    def __init__(self, session: SessionContext, channel: MessageChannel) -> None:
        self._session = session
        self._config = session.config
        self._channel = channel
        self._key = channel.peer.key
        #: Every saved game against this opponent, the latest first.
        self.past = games_with(self._config.home, self._key)
        #: The games being exchanged on this connection, by id. `_order` ranks them alike on both sides.
        self.matches: dict[str, Match] = {}
        #: The ids of the games that we want called off. They are not played unless the opponent refuses.
        self.dropped: set[str] = set()
        self.greeted = False
        #: Called for each game just before we send its `Head`, the list of the entries that we hold.
        self.before_head: Callable[[Match], None] = lambda match: None
        self._lost: dict[str, _LostGame] = {}
        #: The ids of the games whose files either player cannot open now. Messages about them are ignored.
        self._set_aside: set[str] = set()
        self._order: list[str] = []

    def carries(self, match: Match) -> bool:
        return self.matches.get(match.game) is match

    def is_open(self, match: Match) -> bool:
        """Whether the game is to be played: the guest has accepted it, and it is not over or called off."""
        playing = match.state is State.PLAYING and not match.over
        return playing and match.accepted and match.game not in self.dropped

    @property
    def open_games(self) -> list[Match]:
        matches = (self.matches.get(game) for game in self._order)
        return [match for match in matches if match and self.is_open(match)]

    @property
    def settled(self) -> bool:
        """Whether we have heard enough from the opponent to know which games are still to be played."""
        heard = (match.connected and match.accepted for match in self.matches.values())
        return self.greeted and not self._lost and all(heard)

    @property
    def closing(self) -> bool:
        """Whether a game that is over still has entries to be exchanged."""
        done = State.FINISHED, State.CHEATED
        return any(match.over and match.state not in done for match in self.matches.values())

    def greet(self) -> None:
        """Send our list of unfinished games, and open each.

        The computer opponent, or a second terminal of ours, is told only of the current game.
        """
        board = self._session.match
        games = [HeldGame(board.game, board.seat)] if board else []
        if self._config.is_friend(self._key):
            left = (past for past in self.past if past.resumable and past.summary.accepted)
            games += [held for past in left if (held := HeldGame(past.id, past.journal.seat)) not in games]
        self._greeting = Greeting(tuple(games[:MOST_LISTED]), named=bool(board and self._session.named))
        self._order = [held.game for held in self._greeting.games]
        self._channel.send(self._greeting)
        for held in self._greeting.games:
            self._take_up(held)

    def hear_greeting(self, theirs: Greeting) -> None:
        if self.greeted:
            raise out_of_place()
        self.greeted = True
        sides = [(self._config.identity.key, self._greeting), (self._key, theirs)]
        greetings = [greeting for _, greeting in sorted(sides, key=lambda side: (side[0], encode(side[1])))]
        named = [held for greeting in greetings if greeting.named for held in greeting.games[:1]]
        ranked = [*named, *(held for greeting in greetings for held in greeting.games)]
        self._order = list(dict.fromkeys(held.game for held in ranked))
        for held in theirs.games:
            if held in self._greeting.games:
                raise out_of_place()  # The opponent claims our own side (host or guest) of this game.
            if not self._knows(held.game):
                self._take_up(HeldGame(held.game, OTHER[held.seat]))
        self._drop_unanswered_offers()

    def add(self, match: Match) -> None:
        """Start a new game that the two sides have just agreed on."""
        self.matches[match.game] = match
        self._order.append(match.game)
        match.start(self._channel)

    def expects(self, message: GameMessage) -> bool:
        return self._knows(_game_of(message))

    def receive(self, message: GameMessage) -> None:
        game = _game_of(message)
        if not self._knows(game):
            if isinstance(message, Entry | ResignationNote):
                raise out_of_place()
        elif isinstance(message, Busy):
            self._on_busy(game)
        elif game in self._lost:
            self._collect(game, message)
        elif match := self.matches.get(game):
            self._deliver(match, message)

    def close(self) -> None:
        """Close every game except the one that the player sees, which outlasts the connection."""
        for match in self.matches.values():
            if match is not self._session.match:
                match.close()
        self.matches = {}

    def _knows(self, game: str) -> bool:
        return game in self.matches or game in self._lost or game in self._set_aside

    def _take_up(self, held: HeldGame) -> None:
        """Open our copy of the game and send its `Head`.

        If our copy is lost, ask for the opponent's. If we cannot open it now, send `Busy`.
        """
        board = self._session.match
        past = next(
            (past for past in self.past if (past.id, past.journal.seat) == (held.game, held.seat)), None
        )
        try:
            if board and (board.game, board.seat) == (held.game, held.seat):
                self._connect(board)
            elif past:
                self._connect(Match.resume(past.journal, self._config.identity))
            else:
                self._ask_for(held)
        except DamagedJournal:
            self._ask_for(held)
        except StorageError as error:
            if board and board.game == held.game:
                raise
            self._set_aside.add(held.game)
            self._channel.send(Busy(held.game))
            self._on_own_trouble(error, past)

    def _connect(self, match: Match) -> None:
        self.matches[match.game] = match
        if match.state is State.CHEATED or match.journal.readable_meta().dropped:
            self.dropped.add(match.game)
        self.before_head(match)
        match.connect(self._channel)

    def _ask_for(self, held: HeldGame) -> None:
        self._lost[held.game] = _LostGame(held.seat)
        self._channel.send(Head(held.game, ()))

    def _on_own_trouble(self, error: StorageError, past: PastGame | None) -> None:
        """Handle a game that we cannot open.

        A disk error is only a warning. An unfinished game that is open in another terminal ends the
        connection, unless `--yes` was given.
        """
        if not isinstance(error, SeatTaken):
            self._session.tell_once(error.text, warning=True)
        elif past and past.unfinished and past.summary.accepted and not self._config.yes:
            raise Declined(error.text)

    def _on_busy(self, game: str) -> None:
        """Handle a game that the opponent cannot open.

        If it is unfinished we hang up, unless it is not the current game and `--yes` lets bots play another.
        """
        match = self.matches.get(game)
        if match and self.is_open(match) and (match is self._session.match or not self._config.yes):
            raise Declined(
                Text(
                    "{name} cannot play your game {game} here: it is open in another of their terminals, "
                    "or one of their files is damaged.",
                    name=self._channel.peer.name,
                    game=game[:8],
                )
            )
        self._set_aside.add(game)
        self._lost.pop(game, None)
        if (match := self.matches.pop(game, None)) and match is not self._session.match:
            match.close()

    def _deliver(self, match: Match, *messages: Head | Entry | ResignationNote) -> None:
        session = self._session
        was_cheated = match.state is State.CHEATED
        outcome_before = match.outcome
        events = [event for message in messages for event in match.receive(message)]
        if not was_cheated and Entered(State.CHEATED) in events:
            session.adopt(match).start()
            session.leave()
        elif session.driver and session.driver.match is match:
            session.driver.handle(events)
        elif match.over and _winner(match.outcome) != _winner(outcome_before):
            session.player.notify(Notice(changed_outcome(match), warning=True))

    def _collect(self, game: str, message: Head | Entry | ResignationNote) -> None:
        """Collect the opponent's copy of a game that our files lack.

        Nothing is saved until we have checked that both players signed that game.
        """
        lost = self._lost[game]
        if isinstance(message, Head):
            lost.head = lost.head or message
        else:
            lost.records.append(message)
        if len(lost.records) > MOST_ENTRIES:
            raise out_of_place()
        if lost.head and lost.has_come:
            first, accept, *_ = lost.entries
            self._check_signed_by_both(game, lost.seat, first, accept)
            del self._lost[game]
            match = Match.resume(Journal(self._config.home, game, lost.seat), self._config.identity, first)
            self._connect(match)
            self._deliver(match, lost.head, *lost.records)

    def _check_signed_by_both(self, game: str, seat: Seat, first: Entry, accept: Entry) -> None:
        referee = Referee(first)
        referee.take(accept)
        keys = [referee.ledger.offer.party(each).key for each in (seat, OTHER[seat])]
        if referee.ledger.game != game or keys != [self._config.identity.key, self._key]:
            raise Damaged(Text("It sent a game that is not between the two of you."))

    def _drop_unanswered_offers(self) -> None:
        """Hide the games that we offered and this opponent never accepted.

        Each game's secret stays on disk, since the opponent could still accept by signing entry 1.
        """
        for past in self.past if self._config.is_friend(self._key) else ():
            if past.resumable and not past.summary.accepted and not self._knows(past.id):
                # Another of our terminals may have this game locked, if it is offering the game now.
                with suppress(StorageError):
                    past.journal.drop(past.when)


def _winner(outcome: Outcome | None) -> str | None:
    return (outcome.seat or "nobody") if outcome else None


def _game_of(message: GameMessage) -> str:
    if isinstance(message, Entry):
        return message.body.game or Referee(message).ledger.game
    return message.game
