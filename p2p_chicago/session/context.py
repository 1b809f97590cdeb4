"""What lasts through a session, whichever link is up."""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link import Via
from p2p_chicago.net.notices import Notices
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.chat import ChatRoom
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import Notice, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.session.shared_games import SharedGames
from p2p_chicago.session.states import LEAVING, Step, TrackedPlayer
from p2p_chicago.text import Text


class SessionContext:
    def __init__(self, config: SessionConfig, player: Player, nursery: trio.Nursery) -> None:
        self.config, self.policy, self.nursery = config, config.policy, nursery
        self.player = TrackedPlayer(player)
        self.chat = ChatRoom(config, self.player)
        self._notices = Notices(lambda text, warning=False: player.notify(Notice(text, warning)))
        #: The link that is up.
        self.channel: MessageChannel | None = None
        #: The kind of route that the player was last told about.
        self.via: Via | None = None
        #: Our past with whoever holds the other seat.
        self.shared: SharedGames | None = None
        #: The game on the board. It stays there after its end, until another begins.
        self.driver: PlayerDriver | None = None
        #: The player's answer about each known key that came without the invite.
        self.admitted: dict[str, bool] = {}
        self.protocol_errors = 0
        #: What the session ends with, once it has said goodbye.
        self.error: ChicagoError | None = None

    @property
    def match(self) -> Match | None:
        return self.driver.match if self.driver else None

    @property
    def leaving(self) -> bool:
        return self.player.state is LEAVING

    @property
    def stays_at_the_board(self) -> bool:
        """A person with a game on the screen can still resign, write or read the result."""
        return self.driver is not None and self.policy.attended

    def adopt(self, match: Match) -> PlayerDriver:
        """Put it on the board, and close the game that was there."""
        if self.driver is None or match is not self.driver.match:
            if self.driver:
                self.driver.tell_result()
                self.driver.close()
            self.driver = PlayerDriver(self.config, match, self.player, self.nursery)
        return self.driver

    def warn(self, text: Text) -> None:
        """A repeated warning is held back, since the other side could cause it without end."""
        self._notices(text, warning=True)

    def leave(self, error: ChicagoError | None = None) -> None:
        """From here on, no game is begun and no move is signed."""
        self.error = self.error or error
        if self.driver:
            self.driver.stop_asking()
        self.player.take(Step.LEAVE)
