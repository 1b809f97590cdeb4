"""The saved settings that can change during a game: the bell, move confirmation, spoken mode and tips."""

from contextlib import suppress

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.ui.wording.rules_guide import TURNS_WITH_TIPS


class Preferences:
    def __init__(self, home: Home, *, tips: bool = True) -> None:
        self._home = home
        settings = home.settings()
        self.bell: bool = settings.bell
        self.confirm: bool = settings.confirm
        self.turns_played: int = settings.turns_played if tips else TURNS_WITH_TIPS
        self.name = settings.name
        self._spoken = settings.spoken

    @property
    def newcomer(self) -> bool:
        """Whether the player has yet to place a tile in a game."""
        return self.turns_played == 0

    def toggle_bell(self) -> str:
        self.bell = not self.bell
        self._keep(bell=self.bell)
        return _("The bell is on.") if self.bell else _("The bell is off.")

    def toggle_confirm(self) -> str:
        self.confirm = not self.confirm
        self._keep(confirm=self.confirm)
        return (
            _("Each move now waits for Confirm.") if self.confirm else _("Your last pick now plays the move.")
        )

    def mention_spoken(self) -> list[str]:
        """Return the line that tells of `--spoken`, the first time only."""
        if self._spoken is not None:
            return []
        self.keep_spoken(False)
        return [_("With a screen reader, use --spoken. To keep it on, type spoken now.")]

    def keep_spoken(self, spoken: bool) -> str:
        self._spoken = spoken
        self._keep(spoken=spoken)
        return _("Words only, from now on.") if spoken else _("The grid is back, from now on.")

    def count_turn(self) -> None:
        if self.turns_played < TURNS_WITH_TIPS:
            self.turns_played += 1
            self._keep(turns_played=self.turns_played)

    def _keep(self, **changes: object) -> None:
        with suppress(ChicagoError):  # A setting that cannot be saved must not stop a game.
            self._home.change_settings(**changes)
