"""The settings with which a session starts."""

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
    #: Whether we host, for anyone with our invite or against the computer. If so we propose the rules, and if
    #: a guest leaves before a game begins, we wait for another.
    table: bool
    #: The rules that we want. None accepts the opponent's, or proposes the rules last played with them.
    ruleset: Ruleset | None = None
    player_kind: PlayerKind = "person"
    copy: TranscriptCopy | None = None
    #: Whether `--yes` was given. It lets a bot agree to what would otherwise need a person.
    yes: bool = False
    #: Whether the player chose the game being resumed. False if it is only shown while we wait for the
    #: friend.
    named: bool = True

    @property
    def policy(self) -> Policy:
        return policy_for(self.player_kind, against_computer=self.resume_info.command == "play")

    def is_friend(self, key: str) -> bool:
        """Whether `key` is another person's: not the computer's, nor our own in a second terminal."""
        return self.policy.remote and key != self.identity.key
