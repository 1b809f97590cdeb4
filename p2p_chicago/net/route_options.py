"""How to reach a friend or be reached: one type, whether it comes from flags, the settings or a past game."""

from typing import Annotated

from msgspec import Meta, Struct

DEFAULT_PORT = 7420

Port = Annotated[int, Meta(ge=0, le=65535)]

#: The fields that are also a setting, a flag of `host` and a row of the hosting menu.
ROUTE_SETTINGS = ("port", "advertise", "relay", "lan", "upnp", "direct", "proxy", "internet", "mailbox")


class RouteOptions(Struct, frozen=True, kw_only=True):
    """How to call a friend or be called. None means not specified, and an empty string means switched off."""

    #: Whom to dial: a code, an invite or an address. With none, we listen.
    address: str | None = None
    proxy: str | None = None
    #: Whether we may use servers on the internet to get or look up a short code.
    internet: bool | None = None
    #: The URL of the player's own server for short codes. If set, no public server is contacted.
    mailbox: str | None = None
    #: False allows only relayed connections, which hides our IP address from the opponent.
    direct: bool | None = None

    bind: str | None = None
    #: The port that the player asked to listen on. If None and the usual port is busy, a free one is used.
    port: Port | None = None
    #: The port on which we listened last time, which is in the invite that the opponent already has.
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
