"""A session's events as JSON, for `--bot --json`."""

from p2p_chicago.language.i18n import tr
from p2p_chicago.session.events import (
    Began,
    Cheated,
    Decided,
    Ended,
    Event,
    LinkChanged,
    Listening,
    Met,
    Notice,
    RouteChanged,
    Said,
    Updated,
)
from p2p_chicago.ui.reports.write_json import write_json


class JsonEvents:
    def __init__(self) -> None:
        self._resumed = False
        self._told = 0

    def notify(self, event: Event) -> None:
        match event:
            case Listening():
                routes = [{"address": route.address, "reach": tr(route.reach)} for route in event.routes]
                _write(
                    "listening",
                    port=event.port,
                    invite=event.invite,
                    routes=routes,
                    code=event.code,
                    mailbox=event.mailbox,
                )
            case Notice():
                _write("notice", text=tr(event.text), warning=event.warning)
            case Met():
                _write(
                    "connected",
                    name=event.name,
                    fingerprint=event.fingerprint,
                    route=tr(event.route_text),
                    via=event.via,
                )
                _write("link", state="online")
            case RouteChanged():
                _write("route", route=tr(event.route_text), via=event.via)
            case LinkChanged():
                _write("link", state=event.state)
            case Began():
                self._resumed = event.resumed
                self._told = 0
                _write("started", game=event.game, you=event.you, names=event.names, resumed=event.resumed)
            case Updated(view):
                for played in () if self._resumed else view.history[self._told :]:
                    _write("move", by=played.by, move=str(played.move))
                self._resumed = False
                self._told = len(view.history)
            case Said():
                _write("chat", name=event.name, text=event.text)
            case Ended():
                money = event.recap.last.money if event.recap else {"tony": 0, "tino": 0}
                _write(
                    "finished", transcript=event.transcript, game=event.game, winner=event.winner, money=money
                )
            case Cheated():
                _write(
                    "cheated",
                    transcript=event.transcript,
                    name=event.name,
                    offence=tr(event.offence),
                    seat=event.seat,
                    fingerprint=event.fingerprint,
                    by_you=event.by_you,
                )
            case Decided():
                _write("outcome", game=event.game, winner=event.outcome.winner, by=event.outcome.by)


def _write(event: str, **fields: object) -> None:
    write_json({"event": event, **fields})
