"""The route options, declared once. Each is also a setting, a flag and a row of the hosting menu."""

from typing import Annotated, Any

from msgspec import Meta, Struct

DEFAULT_PORT = 7420


class RouteOptions(Struct, frozen=True, kw_only=True):
    """An empty string, like None, switches a route off."""

    port: Annotated[int, Meta(ge=0, le=65535)] | None = None
    advertise: str | None = None
    relay: str | None = None
    lan: bool = False
    upnp: bool = False
    direct: bool = True
    proxy: str | None = None
    #: Whether to get a code. None means that the host has yet to say where their friend is.
    internet: bool | None = None
    mailbox: str | None = None

    @property
    def local_port(self) -> int:
        return DEFAULT_PORT if self.port is None else self.port

    def route_values(self) -> dict[str, Any]:
        """Without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in ROUTE_OPTIONS}


ROUTE_OPTIONS = RouteOptions.__struct_fields__
