"""Tells the player what happens in one match, and asks for their moves."""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.outcome import Outcome, resigned_son, with_result
from p2p_chicago.fairplay.records import OTHER, Note
from p2p_chicago.rules import Son
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import (
    Began,
    Cheated,
    Decided,
    Ended,
    KeptMoveChanged,
    Notice,
    Player,
    SessionResult,
    Updated,
)
from p2p_chicago.session.match import Entered, Match, MatchEvent, Stored
from p2p_chicago.session.match_states import BOTH_CLOSED, OPEN, State
from p2p_chicago.session.rematch import RematchOffers
from p2p_chicago.storage.history import Score, past_games, score
from p2p_chicago.text import Text, printable


class PlayerDriver:
    def __init__(self, config: SessionConfig, match: Match, player: Player, nursery: trio.Nursery) -> None:
        self.match, self.rematch = match, RematchOffers(match, player)
        self._config, self._player, self._nursery = config, player, nursery
        self._question: trio.CancelScope | None = None
        self._asking = trio.Lock()
        #: What the player has been told so far: how many entries, and which result.
        self._shown = 0
        self._result: Outcome | Ended | Cheated | None = None
        self._told_of_note = False
        if match.secret_lost and not config.policy.plays_alone:
            raise ChicagoError(
                Text("The secret of this game is lost. Resume it without --bot: you can then only resign.")
            )
        if match.table.ended:
            nursery.start_soon(self._tell_result_later)

    def start(self) -> None:
        """Show the match as it stands. Doing so twice tells nothing twice."""
        first = not self._shown
        self.handle([Entered(self.match.state)])
        if first and self.match.resumed:
            self._tell_what_waits()

    def handle(self, events: list[MatchEvent]) -> None:
        if any(isinstance(event, Stored) for event in events):
            self.stop_asking()
        self._show()
        for event in events:
            match event:
                case Entered(State.CHEATED):
                    self._tell_cheating()
                case Entered(State.FINISHED):
                    self.tell_result()
                case Entered(State.CLOSING | State.CATCHING_UP_TO_CLOSE) | Stored(Note()):
                    self._nursery.start_soon(self._tell_result_later)
        may_choose = self._config.policy.plays_alone or self.match.state is State.PLAYING
        if not (may_choose and self.match.must_decide()):
            self.stop_asking()
        elif self._question is None:
            self._question = trio.CancelScope()
            self._nursery.start_soon(self._ask, self._question)

    def take_back(self) -> None:
        if self.match.kept_move():
            self.match.take_back()
            self._player.notify(KeptMoveChanged(None))
            self.handle([])

    def resign(self, *, linked: bool) -> None:
        if self.match.state in OPEN and self.match.won:
            text = Text("You have already won, so you cannot resign. You can leave: the win is kept.")
            self._player.notify(Notice(text))
            self.stop_asking()  # so that the move is asked for afresh
            self.handle([])
            return
        self.handle(self.match.resign())
        they_were_first = self.match.state in OPEN and self.match.seat not in self.match.referee.notes
        if they_were_first:  # nothing was signed, so say again where the game stands
            self._told_of_note = False
        if they_were_first or not linked:
            self.tell_result()

    def disconnect(self, *, left: bool) -> None:
        self.handle(self.match.disconnect())
        if left:  # each offer lapses
            self.rematch = RematchOffers(self.match, self._player)
        # After a mere drop the closing entries may yet come, and `_tell_result_later` waits for those.
        if left or self.match.state in OPEN:
            self.tell_result()

    def conclude(self) -> SessionResult:
        """The player is leaving: tell what is still untold."""
        match = self.match
        if match.state is State.CHEATED:
            return SessionResult("cheated", match.game)
        self.tell_result()
        match.stop_waiting_for_confirmation()
        if match.table.ended:
            return SessionResult("finished", match.game)
        outcome = match.outcome
        resigned = match.seat in match.referee.notes or (outcome is not None and outcome.by == "resignation")
        return SessionResult("unfinished", match.game, resigned=resigned)

    def stop_asking(self) -> None:
        if self._question:
            self._question.cancel()
        self._question = None

    def tell_result(self) -> None:
        """Tell the ending; or, without one, an outcome that the opponent can no longer change."""
        match = self.match
        if match.state in (State.CHEATED, State.STOPPED) or isinstance(self._result, Ended):
            return
        if match.state not in OPEN:
            self._tell_ending()
            return
        outcome = match.outcome
        if match.referee.notes.keys() == {OTHER[match.seat]} and not (match.won or self._told_of_note):
            self._told_of_note = True
            text = Text(
                "{name} has resigned, but can still finish the game alone. So it is not a win yet.",
                name=match.opponent.name,
            )
            self._player.notify(Notice(text, warning=True))
        if outcome and outcome != self._result:
            self._result = outcome
            self._show()
            self._player.notify(Decided(match.game, match.table.sons[match.seat], self._names(), outcome))
            if match.seat in match.referee.notes:
                self._warn_resignation_not_delivered()

    def close(self) -> None:
        self.stop_asking()
        self.match.close()

    def _show(self) -> None:
        match, table = self.match, self.match.table
        entries = len(match.referee.entries)
        if self._config.copy and (trouble := self._config.copy.update(match.journal)):
            self._player.notify(Notice(trouble, warning=True))
        if entries != self._shown and _dealt(match):
            if not self._shown:
                self._player.notify(
                    Began(match.game, table.sons[match.seat], self._names(), match.resumed, self._score())
                )
            self._shown = entries
            self._player.notify(Updated(match.signer.view()))

    def _tell_what_waits(self) -> None:
        if self.match.secret_lost and self.match.won:
            self.tell_result()
        elif self.match.secret_lost:
            text = Text("The secret of this game is lost, and your cards with it. You can only resign.")
            self._player.notify(Notice(text, warning=True))
        if move := self.match.kept_move():
            self._player.notify(KeptMoveChanged(move))
        if self.match.state in OPEN and self.match.referee.notes:
            self.tell_result()

    def _tell_ending(self) -> None:
        """Only once the disk is seen to hold it, as `chicago verify` would find it there."""
        match, table = self.match, self.match.table
        match.journal.restore()
        match.journal.replay()
        self._show()
        self._result = Ended(
            game=match.game,
            you=table.sons[match.seat],
            names=self._names(),
            winner=match.outcome.winner if match.outcome else None,
            resigned=resigned_son(match.referee),
            recap=with_result(moves, match.referee) if (moves := table.recap()) else None,
            transcript=str(match.journal.path),
            entries=len(match.referee.entries),
            score=self._score(),
            hinted=match.journal.readable_meta().hinted,
        )
        self._player.notify(self._result)
        if table.resigned == match.seat and match.state not in BOTH_CLOSED:
            self._warn_resignation_not_delivered()

    def _tell_cheating(self) -> None:
        match, offence = self.match, self.match.referee.offence
        if offence is None or isinstance(self._result, Cheated):
            return
        seat = offence.entry.body.seat
        cheat = match.table.offer.party(seat)
        self._result = Cheated(
            name=printable(cheat.name),
            offence=Text("Entry {number}: {what}", number=offence.at, what=offence.text),
            transcript=str(match.journal.path),
            seat=seat,
            fingerprint=fingerprint(cheat.key),
            by_you=seat == match.seat,
        )
        self._player.notify(self._result)

    def _warn_resignation_not_delivered(self) -> None:
        text = Text(
            "{name} may learn that you resigned only when you two next connect.",
            name=self.match.opponent.name,
        )
        self._player.notify(Notice(text, warning=True))

    def _names(self) -> dict[Son, str]:
        return {son: printable(name) for son, name in self.match.table.names.items()}

    def _score(self) -> Score:
        return score(
            past
            for past in past_games(self._config.home)
            if past.summary.opponent_key == self.match.opponent.key
            and not (past.summary.practice and past.journal.seat != self.match.seat)
        )

    async def _ask(self, scope: trio.CancelScope) -> None:
        with scope:
            async with self._asking:  # a cancelled question must finish tidying up before the next begins
                move = await self._player.choose(self.match.signer.view())
            if not scope.cancel_called:
                self._question = None
                self.handle(self.match.move(move))
                if self.match.kept_move():
                    self._player.notify(KeptMoveChanged(move))

    async def _tell_result_later(self) -> None:
        await trio.sleep(self._config.policy.patience)
        self.tell_result()


def _dealt(match: Match) -> bool:
    """Whether both hands are drawn and both players' first tiles turned up."""
    position = match.table.position
    return position is not None and (
        bool(match.table.history) or all(side.face_up for side in position.sides.values())
    )
