"""Advice shown to a player whose friend has still not connected after a while."""

import trio

from p2p_chicago.app.requests import HostRequest, JoinRequest, Request
from p2p_chicago.session.events import (
    Event,
    Notice,
    Player,
    SessionResult,
    SessionState,
    StateChanged,
)
from p2p_chicago.text import Text
from p2p_chicago.ui.game.session_runner import SessionRunner

#: Seconds of waiting for a friend before advice is shown. A friend who has joined correctly is connected by
#: then, even on a slow network.
A_WHILE_SECONDS = 20

_WITH_A_CODE = Text(
    'Your friend should choose "Play a friend", then "I have a code". '
    "If they are showing a code too, type it here."
)
_BY_NAME = Text(
    'Your friend should choose "Play a friend", then your name. If they are showing a code, type it '
    'here. If that fails, leave and choose "Invite somebody".'
)
#: This advice mentions "Rematch" because the friend's program may still show the last game's result, where it
#: does not try to reconnect until the friend asks for a rematch.
_FOR_A_NEW_GAME = Text(
    'Your friend should choose "Play a friend", then your name; or "Rematch", if they still have your last '
    "game on the screen. If they are showing a code, type it here. If that fails, leave and choose "
    '"Invite somebody".'
)


class FriendWatch:
    """Wraps a `Player`: forwards every call, and adds advice when the friend is slow to connect."""

    def __init__(self, request: Request, run_session: SessionRunner) -> None:
        self._run_session = run_session
        self._advice = {SessionState.AWAY: _BY_NAME}
        if not isinstance(request, JoinRequest):
            self._advice[SessionState.WAITING] = (
                _WITH_A_CODE if isinstance(request, HostRequest) else _FOR_A_NEW_GAME
            )
        self._now = StateChanged(SessionState.WAITING, "away")
        self._in_state = trio.CancelScope()

    async def run(self, player: Player) -> SessionResult:
        self._player = player
        self.choose = player.choose
        self.confirm = player.confirm
        self.next_intent = player.next_intent
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._advise)
            result = await self._run_session(self)
            nursery.cancel_scope.cancel()
        return result

    def notify(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            self._now = event
            self._in_state.cancel()
        self._player.notify(event)

    async def _advise(self) -> None:
        while True:
            with trio.CancelScope() as self._in_state:
                await trio.sleep(A_WHILE_SECONDS)
                if advice := self._advice.get(self._now.state):
                    self._player.notify(Notice(advice, warning=True, until_linked=True))
                await trio.sleep_forever()
