"""How to reach a friend or be reached: one type, whether it comes from flags, the settings or a past game."""

from typing import Annotated

from msgspec import Meta, Struct

DEFAULT_PORT = 7420

Port = Annotated[int, Meta(ge=0, le=65535)]

#: The fields that are also a setting, a flag of `host` and a row of the hosting menu.
ROUTE_SETTINGS = ("port", "advertise", "relay", "lan", "upnp", "direct", "proxy", "internet", "mailbox")


class RouteOptions(Struct, frozen=True, kw_only=True):
    """One way to a friend. None leaves a choice open, and an empty string switches a route off."""

    #: Whom to dial: a code, an invite or an address. With none, we listen.
    address: str | None = None
    proxy: str | None = None
    #: Whether the servers for codes may be used.
    internet: bool | None = None
    #: The player's own server for codes. With one, no public server is contacted.
    mailbox: str | None = None
    #: False keeps to a relay, and so keeps our address from the opponent.
    direct: bool | None = None

    bind: str | None = None
    #: A port that the player named. Without one, a busy port gives way to a free one.
    port: Port | None = None
    #: The port in the invite that the opponent already has.
    last_port: Port | None = None
    advertise: str | None = None
    relay: str | None = None
    lan: bool | None = None
    upnp: bool | None = None

    @property
    def relay_only(self) -> bool:
        return self.direct is False

    @property
    def local_port(self) -> int:
        return next(port for port in (self.port, self.last_port, DEFAULT_PORT) if port is not None)

    def __repr__(self) -> str:
        """Hide every field, since an invite, a code and a proxy's password are secrets."""
        return "Routes(<secret>)"
