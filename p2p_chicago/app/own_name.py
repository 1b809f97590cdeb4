"""The name that opponents see."""

from p2p_chicago.errors import BadInput
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.text import LONGEST_NAME, Text, printable


def player_name(home: Home, given: str | None) -> str:
    """The player's name: `given`, which is then saved in the settings, or else the saved name."""
    if given is None:
        return home.settings().name or _("Player")
    name = clean_name(given)
    home.change_settings(name=name)
    return name


def clean_name(given: str) -> str:
    # Under LC_ALL=C, the bytes of "Zoé" arrive undecoded.
    name = printable(given.encode("utf-8", "surrogateescape").decode("utf-8", "replace")).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise BadInput(Text("A name has 1 to {most} characters. Give another.", most=LONGEST_NAME))
    return name
