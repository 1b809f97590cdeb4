"""Tells the player what happens in one match, and asks for their moves."""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.outcome import Outcome, resigned_seats, resigned_son, with_result
from p2p_chicago.fairplay.records import ResignationNote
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
    RematchOffered,
    SessionResult,
    Updated,
)
from p2p_chicago.session.match import COMPLETE_STATES, Entered, Match, MatchEvent, Replaced, State, Stored
from p2p_chicago.storage.history import Score, past_games, score
from p2p_chicago.text import Text, printable


class PlayerDriver:
    def __init__(self, config: SessionConfig, match: Match, player: Player, nursery: trio.Nursery) -> None:
        self.match = match
        self._config = config
        self._player = player
        self._nursery = nursery
        self._question: trio.CancelScope | None = None
        self._asking = trio.Lock()
        #: How many entries the player has been shown.
        self._shown = 0
        #: The outcome last told to the player, and whether play had ended by then.
        self._result: tuple[Outcome, bool] | None = None
        self._told_of_cheating = False
        self._rematch_offers: set[RematchOffered] = set()
        self._retired = False
        if match.secret_lost and not match.journal.has_gap and not config.policy.plays_alone:
            raise ChicagoError(
                Text("The secret of this game is lost. Resume it without --bot: you can then only resign.")
            )
        if match.ledger.ended:
            nursery.start_soon(self._tell_result_later)

    def start(self) -> None:
        """Show the match as it stands. A second call repeats nothing to the player."""
        first = not self._shown
        self.handle([Entered(self.match.state)])
        if first and self.match.resumed:
            self._tell_what_waits()

    def handle(self, events: list[MatchEvent]) -> None:
        if any(isinstance(event, Stored | Replaced) for event in events):
            self.stop_asking()
        if Replaced() in events:  # The game's entries were replaced, so the game is shown again from scratch.
            self._shown = 0
            self._result = None
        self._show()
        for event in events:
            match event:
                case Entered(State.CHEATED):
                    self._tell_cheating()
                case Entered(State.FINISHED):
                    self.tell_result()
                case Entered(State.CLOSING | State.COMPLETE) | Stored(ResignationNote()):
                    self._nursery.start_soon(self._tell_result_later)
                case Replaced() if self.match.over:
                    self._nursery.start_soon(self._tell_result_later)
        may_choose = self._config.policy.plays_alone or self.match.in_step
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
        if self.match.journal.has_gap:
            self._tell_what_waits()
            return
        if self.match.state is State.PLAYING and self.match.won:
            text = Text("You have already won, so you cannot resign. You can leave: the win is kept.")
            self._player.notify(Notice(text))
            self.stop_asking()  # Cancel the pending request for a move, so that `handle` makes a new one.
            self.handle([])
            return
        self.handle(self.match.resign())
        if not linked:
            self.tell_result()

    def disconnect(self, *, left: bool) -> None:
        self.handle(self.match.disconnect())
        if left:  # Offers of a rematch expire when the opponent leaves.
            self.forget_rematch_offers()
        # If the connection only dropped, the game's closing entries may still come, so `_tell_result_later`
        # tells the result instead.
        if left or self.match.state is State.PLAYING:
            self.tell_result()

    def conclude(self) -> SessionResult:
        """The player is leaving: tell them any result not yet shown, and return how the game stands."""
        match = self.match
        if events := match.refresh():
            self.handle(events)
            self.stop_asking()
        if match.state is State.CHEATED:
            return SessionResult("cheated", match.game)
        self.tell_result()
        match.stop_waiting_for_confirmation()
        if match.ledger.ended:
            return SessionResult("finished", match.game)
        outcome = match.outcome
        resigned = match.seat in match.referee.notes or (outcome is not None and outcome.by == "resignation")
        return SessionResult("unfinished", match.game, resigned=resigned)

    def stop_asking(self) -> None:
        if self._question:
            self._question.cancel()
        self._question = None

    def tell_result(self) -> None:
        """Tell the result once: `Ended` if play has ended, or `Decided` if only the winner is known."""
        match = self.match
        outcome = match.outcome
        if match.state in (State.CHEATED, State.STOPPED) or outcome is None:
            return
        if self._result == (outcome, match.ledger.ended):
            return
        self._result = outcome, match.ledger.ended
        self._show()
        if match.ledger.ended:
            self._player.notify(self._ending(outcome))
        else:
            self._player.notify(Decided(match.game, match.ledger.sons[match.seat], self._names(), outcome))
        if match.seat in resigned_seats(match.referee) and match.state not in COMPLETE_STATES:
            self._warn_resignation_not_delivered()

    def tell_rematch_offer(self, *, mine: bool) -> None:
        offer = RematchOffered(mine)
        if self.match.ledger.ended and offer not in self._rematch_offers:
            self._rematch_offers.add(offer)
            self._player.notify(offer)

    def forget_rematch_offers(self) -> None:
        self._rematch_offers.clear()

    def retire(self) -> None:
        """Stop asking for moves and telling results, because the player no longer sees this match."""
        self.stop_asking()
        self._retired = True

    def _show(self) -> None:
        match = self.match
        ledger = self.match.ledger
        entries = len(match.referee.entries)
        if self._config.copy and (trouble := self._config.copy.update(match.journal)):
            self._player.notify(Notice(trouble, warning=True))
        if entries != self._shown and _dealt(match):
            if not self._shown:
                you = ledger.sons[match.seat]
                hinted = match.journal.readable_meta().hinted
                self._player.notify(
                    Began(match.game, you, self._names(), match.resumed, self._score(), hinted)
                )
            self._shown = entries
            self._player.notify(Updated(match.signer.view()))

    def _tell_what_waits(self) -> None:
        if self.match.journal.has_gap:
            text = Text(
                "Part of {path} is damaged. It mends itself when {name} is back, and the game waits.",
                path=self.match.journal.path,
                name=self.match.opponent.name,
            )
            self._player.notify(Notice(text, warning=True))
        elif self.match.secret_lost and self.match.won:
            self.tell_result()
        elif self.match.secret_lost:
            text = Text("The secret of this game is lost, and your cards with it. You can only resign.")
            self._player.notify(Notice(text, warning=True))
        if move := self.match.kept_move():
            self._player.notify(KeptMoveChanged(move))
        if self.match.state is State.PLAYING and self.match.referee.notes:
            self.tell_result()

    def _ending(self, outcome: Outcome) -> Ended:
        match = self.match
        ledger = match.ledger
        moves = ledger.recap()
        return Ended(
            game=match.game,
            you=ledger.sons[match.seat],
            names=self._names(),
            winner=outcome.winner,
            resigned=resigned_son(match.referee),
            recap=with_result(moves, match.referee) if moves else None,
            transcript=str(match.journal.path),
            entries=len(match.referee.entries),
            score=self._score(),
            hinted=match.journal.readable_meta().hinted,
        )

    def _tell_cheating(self) -> None:
        match = self.match
        offence = self.match.referee.offence
        if offence is None or self._told_of_cheating:
            return
        self._told_of_cheating = True
        seat = offence.entry.body.seat
        cheat = match.ledger.offer.party(seat)
        cheated = Cheated(
            name=printable(cheat.name),
            offence=Text("Entry {number}: {what}", number=offence.at, what=offence.text),
            transcript=str(match.journal.path),
            seat=seat,
            fingerprint=fingerprint(cheat.key),
            by_you=seat == match.seat,
        )
        self._player.notify(cheated)

    def _warn_resignation_not_delivered(self) -> None:
        text = Text(
            "{name} may learn that you resigned only when you two next connect.",
            name=self.match.opponent.name,
        )
        self._player.notify(Notice(text, warning=True))

    def _names(self) -> dict[Son, str]:
        return {son: printable(name) for son, name in self.match.ledger.names.items()}

    def _score(self) -> Score:
        return score(
            past
            for past in past_games(self._config.home)
            if past.summary.opponent_key == self.match.opponent.key
            and not (past.summary.against_self and past.journal.seat != self.match.seat)
        )

    async def _ask(self, scope: trio.CancelScope) -> None:
        with scope:
            # The lock lets a cancelled request for a move finish cleaning up before the next begins.
            async with self._asking:
                move = await self._player.choose(self.match.signer.view())
            if not scope.cancel_called:
                self._question = None
                self.handle(self.match.move(move))
                if self.match.kept_move():
                    self._player.notify(KeptMoveChanged(move))

    async def _tell_result_later(self) -> None:
        await trio.sleep(self._config.policy.patience)
        if not self._retired:
            self.tell_result()


def _dealt(match: Match) -> bool:
    """Whether both hands are drawn and both players' first tiles turned up."""
    position = match.ledger.position
    return position is not None and (
        bool(match.ledger.history) or all(side.face_up for side in position.sides.values())
    )
