"""The ways to start or carry on a game. The command line and the menu both make these."""

from msgspec import Struct

from p2p_chicago.net.route_options import RouteOptions as RouteOptions
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.player_kinds import PlayerKind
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
    #: These include the settings, since the menu shows them. In other requests they are only the flags.
    routes: RouteOptions = RouteOptions()
    ruleset: Ruleset = STANDARD
    #: The preset or file that `ruleset` came from, for the menu to show.
    rules_name: str | None = None


class JoinRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    routes: RouteOptions


class PlayRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    level: str
    ruleset: Ruleset = STANDARD


class ResumeRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    routes: RouteOptions = RouteOptions()
    #: The start of an id; None is the latest unfinished game.
    game: str | None = None


class MeetRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    routes: RouteOptions = RouteOptions()
    friend: Friend


Request = HostRequest | JoinRequest | PlayRequest | ResumeRequest | MeetRequest
