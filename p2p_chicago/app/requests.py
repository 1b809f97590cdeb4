"""The ways to start or carry on a game. The command line and the menu both make these."""

from msgspec import Struct

from p2p_chicago.net.route_options import RouteOptions as RouteOptions
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.player_kinds import PlayerKind
from p2p_chicago.storage.friends import Friend


class PlayerOptions(Struct, frozen=True, kw_only=True):
    """The options, common to every request, about the person or bot who plays on our side."""

    kind: PlayerKind = "person"
    #: The name that opponents see. None uses the name saved in the settings.
    name: str | None = None
    #: Whether to answer yes to every confirmation, such as the check phrase (`--yes`).
    yes: bool = False
    #: Where to write a second copy of the transcript.
    transcript: str | None = None
    #: Seconds before each move of the computer. None means a short pause for a person, and none for a bot.
    delay: float | None = None


class HostRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    #: The network flags merged with the saved settings, which the menu shows. In other requests, `routes`
    #: holds only the flags.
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
    #: The start of a game's id, or None for the latest unfinished game.
    game: str | None = None


class MeetRequest(Struct, frozen=True, kw_only=True):
    player: PlayerOptions = PlayerOptions()
    routes: RouteOptions = RouteOptions()
    friend: Friend


Request = HostRequest | JoinRequest | PlayRequest | ResumeRequest | MeetRequest
