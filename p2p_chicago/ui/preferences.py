"""The two settings that a client changes in passing."""

from contextlib import suppress

from p2p_chicago.errors import ChicagoError
from p2p_chicago.language.i18n import _
from p2p_chicago.storage.home import Home
from p2p_chicago.ui.wording.guide import LESSONS


class Preferences:
    def __init__(self, home: Home) -> None:
        self._home, settings = home, home.settings()
        self.bell: bool = settings.bell
        self.lessons: int = settings.lessons

    def toggle_bell(self) -> str:
        self.bell = not self.bell
        self._keep(bell=self.bell)
        return _("The bell is on.") if self.bell else _("The bell is off.")

    def learn(self) -> None:
        """One more turn with tips is over."""
        if self.lessons < LESSONS:
            self.lessons += 1
            self._keep(lessons=self.lessons)

    def _keep(self, **changes: object) -> None:
        with suppress(ChicagoError):  # neither is worth stopping a game for
            self._home.change_settings(**changes)
