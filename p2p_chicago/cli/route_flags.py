"""The routes that the flags of any command name."""

from argparse import Namespace

from msgspec.structs import replace

from p2p_chicago.app.join import routes_in
from p2p_chicago.net.route_options import ROUTE_SETTINGS, RouteOptions


def route_flags(args: Namespace, pasted: str | None = None) -> RouteOptions:
    """The options that the flags give.

    `pasted` is whom to dial, and raises `BadInput` if it cannot be read.
    """
    flags = {name: getattr(args, name, None) for name in (*ROUTE_SETTINGS, "bind")}
    line = RouteOptions() if pasted is None else routes_in(pasted)
    return replace(line, **{name: value for name, value in flags.items() if value is not None})
