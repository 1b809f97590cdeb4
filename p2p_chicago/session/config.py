"""What a session is told before it starts."""

from msgspec import Struct

from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.player_kinds import PlayerKind, Policy, policy_for
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.transcript_flag import TranscriptCopy


class SessionConfig(Struct, frozen=True):
    home: Home
    identity: Identity
    name: str
    resume_info: ResumeInfo
    #: Whether we have opened a table: our rules stand, and the seat is freed for whoever comes next.
    table: bool
    #: The rules that we want. With None, we take the other side's or the last that we played.
    ruleset: Ruleset | None = None
    player_kind: PlayerKind = "person"
    copy: TranscriptCopy | None = None
    #: Whether `--yes` was given. It lets a bot agree to what would otherwise need a person.
    yes: bool = False
    #: Whether the game that we start with was asked for by name, and is not merely shown during the wait.
    named: bool = True

    @property
    def policy(self) -> Policy:
        return policy_for(self.player_kind, against_computer=self.resume_info.command == "play")

    def is_friend(self, key: str) -> bool:
        """Whether that key is a friend's: neither the computer's, nor that of another terminal of ours."""
        return self.policy.remote and key != self.identity.key
