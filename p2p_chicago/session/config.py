"""What a session is told before it starts."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.policy import PlayerKind, Policy, policy_for
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home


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
    #: For a connector that has two ways to the opponent: how its latest link was made.
    latest_way: Callable[[], ResumeInfo] | None = None

    def for_latest_link(self) -> "SessionConfig":
        info = self.latest_way() if self.latest_way else None
        return replace(self, resume_info=info, listening=info.command != "join") if info else self

    @property
    def policy(self) -> Policy:
        return policy_for(self.player_kind, against_computer=self.resume_info.command == "play")

    def is_friend(self, key: str) -> bool:
        """Neither the computer, nor another terminal of ours, which shares our files."""
        return self.policy.remote and key != self.identity.key
