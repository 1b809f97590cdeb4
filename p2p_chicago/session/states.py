"""The states of a session, and every step between them. docs/architecture.md draws this table."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

import trio

from p2p_chicago.log import log
from p2p_chicago.session.events import (
    Began,
    Cheated,
    Decided,
    Ended,
    Event,
    LinkChanged,
    Met,
    Player,
    SessionState,
    StateChanged,
)


class Step(Enum):
    LINKED = auto()
    UNLINKED = auto()
    #: A game is put on the board: a new deal, or an old one.
    DEALT = auto()
    #: Nothing is left to play: an ending, a resignation or an offence.
    OVER = auto()
    LEAVE = auto()


WAITING, NEGOTIATING, PLAYING, AWAY, RESULT, LEAVING = SessionState

#: A step that is not listed leaves the state as it is.
STEPS: dict[SessionState, dict[Step, SessionState]] = {
    WAITING: {Step.LINKED: NEGOTIATING, Step.DEALT: AWAY, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    NEGOTIATING: {Step.UNLINKED: WAITING, Step.DEALT: PLAYING, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    PLAYING: {Step.UNLINKED: AWAY, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    AWAY: {Step.LINKED: PLAYING, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    RESULT: {Step.DEALT: PLAYING, Step.LEAVE: LEAVING},
    LEAVING: {},
}


def step_of(event: Event) -> Step | None:
    match event:
        case Met() | LinkChanged("online"):
            return Step.LINKED
        case LinkChanged("offline" | "left"):
            return Step.UNLINKED
        case Began():
            return Step.DEALT
        case Ended() | Cheated():
            return Step.OVER
        case Decided() if event.outcome.by == "resignation":
            return Step.OVER
    return None


class TrackedPlayer:
    """A player, and the state of their session. Each event takes its step, so the two cannot disagree."""

    def __init__(self, player: Player) -> None:
        self.choose, self.confirm, self.next_intent = player.choose, player.confirm, player.next_intent
        self._notify = player.notify
        self.state = WAITING
        self._scopes: set[trio.CancelScope] = set()

    def notify(self, event: Event) -> None:
        if step := step_of(event):
            self.take(step)
        self._notify(event)

    def take(self, step: Step) -> None:
        """The one place where the state changes."""
        if state := STEPS[self.state].get(step):
            self.state = state
            log("session", step.name, "->", state.name)
            self._notify(StateChanged(state))
        if self.state is LEAVING:
            for scope in self._scopes:
                scope.cancel()

    @contextmanager
    def until_leaving(self) -> Iterator[None]:
        """Cancel the block on entering `LEAVING`."""
        with trio.CancelScope() as scope:
            if self.state is LEAVING:
                scope.cancel()
            self._scopes.add(scope)
            try:
                yield
            finally:
                self._scopes.remove(scope)
