"""The set-up that every request needs before play: the player's key, name and files."""

from pathlib import Path

from p2p_chicago.app.own_name import player_name
from p2p_chicago.app.requests import PlayerOptions
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.link.link import Connector, Peer
from p2p_chicago.net.local_peer import FirstContact, LocalPeer
from p2p_chicago.rules import Ruleset
from p2p_chicago.rules.pieces import VERSION as RULES_VERSION
from p2p_chicago.session.bot_player import AutoConfirm
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import AdmitKnown, CheckPhrase, Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.session.opponent_warnings import past_offence
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.data_folder import Home
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.history import games_with, past_games
from p2p_chicago.storage.transcript_flag import TranscriptCopy
from p2p_chicago.text import Text, printable


class SessionSetup:
    """The player's identity, name and options. Building it checks their files before any port is opened."""

    def __init__(
        self,
        options: PlayerOptions,
        home: Home,
        player: Player,
        ruleset: Ruleset | None = None,
        match: Match | None = None,
        friend: Friend | None = None,
    ) -> None:
        """`match` is a game to resume, and `friend` somebody to meet again."""
        self.options = options
        self.home = home
        self._ruleset = ruleset
        self._match = match
        self.friend = friend
        self.expected = match.opponent.key if match else friend.key if friend else None
        self.player = AutoConfirm(player) if options.yes else player
        self.identity = home.identity()
        self.name = player_name(home, options.name)
        home.check_writable()
        self._copy = TranscriptCopy(Path(options.transcript)) if options.transcript else None

    def local_peer(self) -> LocalPeer:
        opponents = {
            game.summary.opponent_key: game.summary.opponent
            for game in past_games(self.home)
            if game.unfinished and not game.summary.against_self
        }
        return LocalPeer(
            identity=self.identity,
            name=self.name,
            rules_version=RULES_VERSION,
            known=opponents | self.home.known_players(),
            expected=self.expected,
            tells_absence=self.options.kind != "person",
            confirm=self._check_phrase,
            admit=self._admit,
            notify=self._notify,
        )

    async def run(
        self, connector: Connector, resume_info: ResumeInfo, player: Player | None = None
    ) -> SessionResult:
        """Play over the connections that `connector` makes.

        `player`, if given, is a wrapper around `self.player` that handles some input itself, such as a typed
        code.
        """
        config = SessionConfig(
            self.home,
            self.identity,
            self.name,
            resume_info,
            table=resume_info.command == "play" or (resume_info.command == "host" and not self.expected),
            ruleset=self._ruleset,
            player_kind=self.options.kind,
            copy=self._copy,
            yes=self.options.yes,
            named=self.friend is None,
        )
        return await run_session(config, connector, player or self.player, self._match)

    def _notify(self, text: Text, *, warning: bool = False) -> None:
        self.player.notify(Notice(text, warning, until_linked=True))

    async def _check_phrase(self, contact: FirstContact) -> bool:
        name = printable(contact.peer.name) if contact.peer else None
        key = fingerprint(contact.peer.key) if contact.peer else None
        return await self.player.confirm(CheckPhrase(name, key, contact.phrase, contact.new_key))

    async def _admit(self, peer: Peer) -> bool:
        """Ask whether to let a known player in.

        The name that we stored for their key is shown, since whoever connects can claim any name.
        """
        name = printable(self.home.known_players().get(peer.key, peer.name))
        if self.options.kind != "person" and not self.options.yes:
            self._notify(
                Text("{name} came without the invite. Send it to them, or let them in (--yes).", name=name)
            )
            return False
        offence = past_offence(games_with(self.home, peer.key))
        if offence:
            self._notify(offence, warning=True)
        return await self.player.confirm(
            AdmitKnown(name, fingerprint(peer.key), (offence,) if offence else ())
        )
