"""The menus for joining a friend's game: by a code or an invite, or from those found on the local network."""

from collections.abc import Sequence

from p2p_chicago.app.join import complete_address, look_for_tables, routes_in
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import Choice, Frontend


async def look_nearby(frontend: Frontend, home: Home) -> str | None:
    with frontend.busy(_("Looking for tables on the local network...")):
        tables = await look_for_tables(home)
    return await choose_table(frontend, tables)


async def ask_code(frontend: Frontend) -> str | None:
    text = _("Type your friend's code (Tab completes its words), or paste their invite or address:")
    text += "\n\n" + _('If they have none, one of you must go back and choose "Invite somebody".')
    return await frontend.ask(_("I have a code"), text, routes_in, complete=complete_address)


async def choose_table(frontend: Frontend, tables: Sequence[tuple[str, str]]) -> str | None:
    choices = [Choice(address, name, address) for name, address in tables]
    return await frontend.choose(_("Tables on the local network"), choices)
