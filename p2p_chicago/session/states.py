"""The states of a session, and every step between them. docs/architecture.md draws this table."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

import trio

from p2p_chicago.log import log
from p2p_chicago.session.events import (
    Began,
    BoardCleared,
    Cheated,
    Decided,
    Ended,
    Event,
    LinkChanged,
    LinkState,
    Met,
    Player,
    SessionState,
    StateChanged,
)


class Step(Enum):
    LINKED = auto()
    UNLINKED = auto()
    #: A game is shown to the player, either newly dealt or resumed.
    DEALT = auto()
    #: The game is over: it was played to its end, or somebody resigned or cheated.
    OVER = auto()
    CALLED_OFF = auto()
    LEAVE = auto()


WAITING, NEGOTIATING, PLAYING, AWAY, RESULT, LEAVING = SessionState

#: A step that is not listed leaves the state as it is.
STEPS: dict[SessionState, dict[Step, SessionState]] = {
    WAITING: {Step.LINKED: NEGOTIATING, Step.DEALT: AWAY, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    NEGOTIATING: {Step.UNLINKED: WAITING, Step.DEALT: PLAYING, Step.OVER: RESULT, Step.LEAVE: LEAVING},
    PLAYING: {Step.UNLINKED: AWAY, Step.CALLED_OFF: NEGOTIATING, Step.OVER: RESULT, Step.LEAVE: LEAVING},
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
        case BoardCleared():
            return Step.CALLED_OFF
        case Ended() | Cheated():
            return Step.OVER
        case Decided() if event.outcome.by == "resignation":
            return Step.OVER
    return None


def link_after(event: Event) -> LinkState | None:
    if isinstance(event, LinkChanged):
        return event.state
    return "online" if isinstance(event, Met) else None


class TrackedPlayer:
    """Wraps a player, and updates the session's state from each event that the player is sent."""

    def __init__(self, player: Player) -> None:
        self.choose = player.choose
        self.confirm = player.confirm
        self.next_intent = player.next_intent
        self._notify = player.notify
        self.state = WAITING
        self.link: LinkState = "away"
        self._scopes: set[trio.CancelScope] = set()

    def notify(self, event: Event) -> None:
        self.take(step_of(event), link_after(event))
        self._notify(event)

    def take(self, step: Step | None, link: LinkState | None = None) -> None:
        """Apply `step` and the new `link` state, and tell the player of a change. Nothing else sets them."""
        before = self.state, self.link
        self.link = link or self.link
        if step in STEPS[self.state]:
            self.state = STEPS[self.state][step]
            log("session", step.name, "->", self.state.name)
        if (self.state, self.link) != before:
            self._notify(StateChanged(self.state, self.link))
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
