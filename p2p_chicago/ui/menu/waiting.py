"""What a person is told when their friend is slow to come."""

import trio

from p2p_chicago.app.requests import HostRequest, Request
from p2p_chicago.session.events import Event, Met, Notice, Player, SessionResult
from p2p_chicago.text import Text
from p2p_chicago.ui.intents import SessionRunner

A_WHILE_SECONDS = 20


def advice_for(request: Request) -> Text:
    if isinstance(request, HostRequest):
        return Text(
            'Your friend should choose "Play a friend", then "I have a code". '
            "If they are showing a code too, one of you types the other's here."
        )
    return Text(
        'Your friend should choose "Play a friend", then your name. If they are showing a code, type it '
        'here. If that fails, leave and choose "Invite somebody".'
    )


class _Watched:
    def __init__(self, player: Player, until_met: trio.CancelScope) -> None:
        self.choose, self.confirm, self.next_intent = player.choose, player.confirm, player.next_intent
        self._player, self._until_met = player, until_met

    def notify(self, event: Event) -> None:
        if isinstance(event, Met):
            self._until_met.cancel()
        self._player.notify(event)


async def run_with_advice(run_session: SessionRunner, advice: Text, player: Player) -> SessionResult:
    until_met = trio.CancelScope()

    async def advise() -> None:
        with until_met:
            await trio.sleep(A_WHILE_SECONDS)
            player.notify(Notice(advice, warning=True, until_linked=True))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(advise)
        result = await run_session(_Watched(player, until_met))
        until_met.cancel()
    return result
