"""Reads the network flags (--port, --relay, --proxy and so on) that several commands share."""

from argparse import Namespace

from msgspec.structs import replace

from p2p_chicago.app.join import routes_in
from p2p_chicago.net.route_options import ROUTE_SETTINGS, RouteOptions


def route_flags(args: Namespace, pasted: str | None = None) -> RouteOptions:
    """The network options given on the command line.

    `pasted` is the address, invite or code to connect to. `BadInput` is raised if it cannot be read.
    """
    flags = {name: getattr(args, name, None) for name in (*ROUTE_SETTINGS, "bind")}
    line = RouteOptions() if pasted is None else routes_in(pasted)
    return replace(line, **{name: value for name, value in flags.items() if value is not None})
