"""`settings.json`."""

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
    #: Whether to print for a screen reader. None until the line client has mentioned `--spoken`.
    spoken: bool | None = None
    #: The player's turns are counted only for as long as they come with tips.
    turns_played: int = field(default=0, name="lessons")
    rules: str | None = None

    port: Port | None = None
    advertise: str | None = None
    relay: str | None = None
    lan: bool = False
    upnp: bool = False
    direct: bool = True
    proxy: str | None = None
    #: Whether a host's friend is elsewhere. None until they are asked.
    internet: bool | None = None
    mailbox: str | None = None

    def routes(self) -> RouteOptions:
        return RouteOptions(**{name: getattr(self, name) for name in ROUTE_SETTINGS})
