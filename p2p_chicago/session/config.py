"""Who sits down, and for what."""

from msgspec import Struct

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import ResumeInfo


class SessionConfig(Struct, frozen=True):
    home: Home
    identity: Identity
    name: str
    #: Stored with the game, for `resume`.
    resume_info: ResumeInfo
    listening: bool
    ruleset: Ruleset = STANDARD
    #: False for a bot, which nobody keeps waiting, and which nobody can ask to resign.
    interactive: bool = True
    copy: TranscriptCopy | None = None
