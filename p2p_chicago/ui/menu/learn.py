"""Offering a new player the lessons, and then a first game against the computer."""

from contextlib import suppress

from p2p_chicago.app.requests import PlayerOptions, PlayRequest
from p2p_chicago.bots.levels import LADDER
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.history import past_games
from p2p_chicago.storage.progress import add_progress, has_progress
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.game.session_view import Sentence
from p2p_chicago.ui.menu.name import ask_name_once
from p2p_chicago.ui.menu.practice import learn
from p2p_chicago.ui.menu.start_game import start_game


async def offer_lessons_once(frontend: Frontend, home: Home) -> bool:
    """Offer the lessons, on a player's first run only. Return False if the player backs out, to quit."""
    if frontend.scripted or has_progress(home) or past_games(home):
        return True
    choices = [
        Choice(True, _("Learn to play"), _("ten short lessons, five minutes in all")),
        Choice(False, _("Go to the menu"), _("the lessons stay there")),
    ]
    wanted = await frontend.choose("", choices, [Sentence(_("Is this game new to you?"))])
    if wanted is None:
        return False
    # This save marks the lessons as offered. If it fails, they are offered again next time.
    with suppress(StorageError):
        add_progress(home)
    if wanted:
        await learn_then_play(frontend, home)
    return True


async def learn_then_play(frontend: Frontend, home: Home) -> None:
    if await learn(frontend, home) and await ask_name_once(frontend, home):
        player = PlayerOptions(kind="script" if frontend.scripted else "person")
        await start_game(frontend, home, PlayRequest(player=player, level=LADDER[0]))
