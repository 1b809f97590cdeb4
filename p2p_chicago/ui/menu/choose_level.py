"""The menu for choosing the computer's level of difficulty."""

from p2p_chicago.app.level_record import ladder_record
from p2p_chicago.bots.levels import LADDER, opponent_name, rung
from p2p_chicago.language.i18n import _, tr
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.history import Score
from p2p_chicago.ui.frontend import Choice, Frontend
from p2p_chicago.ui.wording.results import tell_record


async def ask_level(frontend: Frontend, home: Home, title: str) -> str | None:
    """Ask which computer level to play. The cursor starts one above the highest level beaten."""
    record = ladder_record(home)
    details = {
        "easy": _("easy: for your first games"),
        "normal": _("normal: sound, but it looks one turn ahead"),
        "boss": _("it searches, and it expects your raids"),
    }

    def choice(level: str) -> Choice[str]:
        label = _("Level {number}", number=rung(level))
        detail = details.get(level, "") if record[level] == Score() else tell_record(record[level])
        return Choice(level, f"{label}, {tr(opponent_name(level))}", detail)

    beaten = max((number for number, level in enumerate(LADDER, 1) if record[level].won), default=0)
    return await frontend.choose(title, [*map(choice, LADDER)], at=LADDER[min(beaten, len(LADDER) - 1)])
