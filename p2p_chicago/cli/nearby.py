"""The tables on the local network."""

import sys
from argparse import Namespace

import trio

from p2p_chicago.cli import sittings
from p2p_chicago.errors import BadInput, ChicagoError
from p2p_chicago.language.i18n import _
from p2p_chicago.net.routes.lan import find_tables
from p2p_chicago.text import Text

LOOKING_SECONDS = 2.5


async def look_for_tables(args: Namespace) -> list[tuple[str, str]]:
    """The name and address of each table on the local network: at least one."""
    if sittings.proxy_for(args):
        raise BadInput(
            Text("Looking on the local network would go round the proxy. Give an address or an invite.")
        )
    tables = [(table.name, table.address) for table in await find_tables(LOOKING_SECONDS)]
    if not tables:
        raise ChicagoError(Text("No table was found. The host must add --lan, or send you their invite."))
    return tables


def find_table(args: Namespace) -> str | None:
    print(_("Looking for tables on the local network..."), file=sys.stderr)
    tables = trio.run(look_for_tables, args)
    if args.bot is None:
        from p2p_chicago.cli.person import pick_table

        return pick_table(args, tables)
    if len(tables) > 1:
        choices = ", ".join(f"{address} ({name})" for name, address in tables)
        raise BadInput(Text("There are several tables. Name one: {tables}", tables=choices))
    return tables[0][1]
