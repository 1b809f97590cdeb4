"""The ways to start or carry on a game. The command line and the menu both make these."""

from typing import Any

from msgspec import Struct

from p2p_chicago.net.routes.options import RouteOptions
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.policy import PlayerKind
from p2p_chicago.storage.friends import Friend


class PlayerOptions(Struct, frozen=True, kw_only=True):
    """What every request says of whoever plays our seat."""

    kind: PlayerKind = "person"
    #: None keeps the name that is remembered.
    name: str | None = None
    #: Answer every question with yes.
    yes: bool = False
    #: Where to write a second copy of the transcript.
    transcript: str | None = None
    #: Seconds before each move of the computer; None suits the kind of player.
    delay: float | None = None


class HostRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    routes: RouteOptions = RouteOptions()
    bind: str | None = None
    ruleset: Ruleset = STANDARD
    #: The preset or file that `ruleset` came from, for the menu to show.
    rules_name: str | None = None


class JoinRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    #: As `read_address` spells it.
    address: str
    #: None takes the settings', and an empty one is no proxy.
    proxy: str | None = None
    #: Likewise.
    mailbox: str | None = None
    #: None takes the settings'.
    direct: bool | None = None


class PlayRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    level: str
    ruleset: Ruleset = STANDARD


class RouteChanges(Struct, frozen=True, kw_only=True):
    """A field that is None stays as it was when the two last played."""

    address: str | None = None
    bind: str | None = None
    port: int | None = None
    proxy: str | None = None
    direct: bool | None = None

    def route_changes(self) -> dict[str, Any]:
        """Without the fields that a subclass adds."""
        return {name: getattr(self, name) for name in RouteChanges.__struct_fields__}


class ResumeRequest(RouteChanges, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    #: The start of an id; None is the latest unfinished game.
    game: str | None = None


class MeetRequest(RouteChanges, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    friend: Friend


Request = HostRequest | JoinRequest | PlayRequest | ResumeRequest | MeetRequest
