"""Asking for the player's name."""

from functools import partial

from p2p_chicago.app.own_name import player_name
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.frontend import Frontend


async def ask_name(frontend: Frontend, home: Home) -> bool:
    text = _("What is your name? Your opponents will see it.")
    return bool(await frontend.ask("", text, partial(player_name, home), home.settings().name or ""))


async def ask_name_once(frontend: Frontend, home: Home) -> bool:
    """Ask for a name, unless one is saved or input is piped. Return False if the player backs out."""
    return bool(home.settings().name) or frontend.scripted or await ask_name(frontend, home)
