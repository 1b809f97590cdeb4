"""What every request needs before its session can run."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from p2p_chicago.app.names import player_name
from p2p_chicago.app.requests import PlayerOptions
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.net.link import Connector
from p2p_chicago.net.local_peer import FirstContact, LocalPeer
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.rules.pieces import VERSION as RULES_VERSION
from p2p_chicago.session.bot_player import AutoConfirm
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import CheckPhrase, Notice, Player, SessionResult
from p2p_chicago.session.match import Match
from p2p_chicago.session.session import run_session
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.disk import StorageError
from p2p_chicago.storage.friends import Friend
from p2p_chicago.storage.game_meta import ResumeInfo
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.last_meeting import LastMeeting, load_meeting
from p2p_chicago.text import printable


class SessionSetup:
    """Making one reports whatever is wrong with the player's files, before anything is opened."""

    def __init__(
        self,
        options: PlayerOptions,
        home: Home,
        player: Player,
        ruleset: Ruleset = STANDARD,
        match: Match | None = None,
        friend: Friend | None = None,
    ) -> None:
        """`match` is a game to resume, and `friend` somebody to meet again."""
        self.options, self.home, self._ruleset, self._match = options, home, ruleset, match
        self.friend = friend
        self._expected = match.opponent.key if match else friend.key if friend else None
        self.player = AutoConfirm(player) if options.yes else player
        self.identity, self.name = home.identity(), player_name(home, options.name)
        home.check_writable()
        self._copy = TranscriptCopy(Path(options.transcript)) if options.transcript else None

    def local_peer(self) -> LocalPeer:
        async def confirm(contact: FirstContact) -> bool:
            name, key = printable(contact.peer.name), fingerprint(contact.peer.key)
            return await self.player.confirm(CheckPhrase(name, key, contact.phrase, contact.new_key))

        meeting = self.last_meeting()
        return LocalPeer(
            identity=self.identity,
            name=self.name,
            rules_version=RULES_VERSION,
            known=self.home.known_players(),
            expected=self._expected,
            friend_token=bytes.fromhex(meeting.token) if meeting else None,
            by_invite=self.friend is None or any(game.resumable for game in self.friend.games),
            tells_absence=self.options.kind != "person",
            confirm=confirm,
            notify=lambda text, warning=False: self.player.notify(Notice(text, warning, until_linked=True)),
        )

    def last_meeting(self) -> LastMeeting | None:
        with suppress(StorageError):  # a game resumes without it, and its next link says what is wrong
            return load_meeting(self.home, self._expected) if self._expected else None
        return None

    async def run(
        self,
        connector: Connector,
        resume_info: ResumeInfo,
        latest_way: Callable[[], ResumeInfo] | None = None,
    ) -> SessionResult:
        config = SessionConfig(
            self.home,
            self.identity,
            self.name,
            resume_info,
            listening=resume_info.command != "join",
            ruleset=self._ruleset,
            player_kind=self.options.kind,
            copy=self._copy,
            latest_way=latest_way,
        )
        return await run_session(config, connector, self.player, self._match)
