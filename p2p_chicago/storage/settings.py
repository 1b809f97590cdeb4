"""`settings.json`: the player's name, preferences and network options."""

from typing import Annotated

from msgspec import Meta, field

from p2p_chicago.net.route_options import ROUTE_SETTINGS, Port, RouteOptions
from p2p_chicago.storage.versioned_json import Document, only_adds_fields
from p2p_chicago.text import LONGEST_NAME, Text


class Settings(Document, frozen=True, kw_only=True, forbid_unknown_fields=True):
    remedy = Text("Mend it, or delete it to go back to the default settings.")
    migrations = (only_adds_fields, only_adds_fields)
    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)] | None = None
    language: str | None = None
    bell: bool = True
    #: Whether a move that is picked on the full screen waits for Confirm.
    confirm: bool = True
    #: Whether to word the output for a screen reader. None until `--plain` mode has told the player about
    #: `--spoken`.
    spoken: bool | None = None
    #: How many turns the player has played. Counting stops once the beginner's tips have all been shown.
    turns_played: int = field(default=0, name="lessons")
    rules: str | None = None

    port: Port | None = None
    advertise: str | None = None
    relay: str | None = None
    lan: bool = False
    upnp: bool = False
    direct: bool = True
    proxy: str | None = None
    #: Whether a friend whom we host is expected over the internet. None until the player has chosen.
    internet: bool | None = None
    mailbox: str | None = None

    def routes(self) -> RouteOptions:
        return RouteOptions(**{name: getattr(self, name) for name in ROUTE_SETTINGS})
