"""The `share` command in `--plain` mode, which saves a game as a web page."""

from p2p_chicago.bots.analysis import Analysis
from p2p_chicago.language.i18n import _
from p2p_chicago.ui.frontend import Choice
from p2p_chicago.ui.plain.choices import choose
from p2p_chicago.ui.plain.keyboard import Keyboard
from p2p_chicago.ui.reports.event_lines import Printer
from p2p_chicago.ui.terminal import clipboard
from p2p_chicago.ui.web.browser import open_in_browser
from p2p_chicago.ui.web.save import save_stored_game, tell_saved


async def share(keyboard: Keyboard, printer: Printer, game: str, analysis: Analysis) -> None:
    """Save the game as a web page, then offer a person, but not a script, to open it or copy its path."""
    page = save_stored_game(game, analysis)
    printer.write(tell_saved(page))
    if keyboard.scripted:
        return
    offers = [Choice("open", _("Open it in the browser")), Choice("copy", _("Copy its path"))]
    match await choose(keyboard, printer, offers):
        case "open" if await open_in_browser(page):
            printer.write(_("Your browser is opening it."))
        case "open":
            printer.write(_("No web browser was found. Copy the path, and open it yourself."))
        case "copy":
            clipboard.copy(str(page))
            if clipboard.paste() == str(page):
                printer.write(_("The path is copied."))
            else:
                printer.write(_("No clipboard was found. Select the path above, and copy it yourself."))
