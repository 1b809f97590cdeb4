"""What a session is told before it starts."""

from typing import Literal

from msgspec import Struct

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home

#: A `script` types a person's commands through a pipe: it must be asked nothing that it does not expect.
PlayerKind = Literal["person", "script", "bot"]


class SessionConfig(Struct, frozen=True):
    home: Home
    identity: Identity
    name: str
    resume_info: ResumeInfo
    #: Whether we are the side that listens today, whatever our seat in an old game.
    listening: bool
    ruleset: Ruleset = STANDARD
    player_kind: PlayerKind = "person"
    copy: TranscriptCopy | None = None

    @property
    def against_computer(self) -> bool:
        """Or, in the computer's own process, against the player who started it."""
        return self.resume_info.command == "play"
