"""The state of a session that survives losing the connection and reconnecting."""

from typing import TYPE_CHECKING

import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError
from p2p_chicago.net.link.link import Via
from p2p_chicago.net.notice_limit import Notices
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.chat import ChatRoom
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import BoardCleared, Notice, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.session.states import LEAVING, Step, TrackedPlayer
from p2p_chicago.text import Text

if TYPE_CHECKING:
    from p2p_chicago.session.conversation import Conversation


class Declined(ChicagoError):
    """The connection ends because the two players cannot agree on a game to play."""


class Wish(Struct, frozen=True):
    """The player wants a new game."""

    #: The rules wanted. None accepts the opponent's rules, as a guest who joins a host does.
    ruleset: Ruleset | None = None
    table: bool = False


class SessionContext:
    def __init__(self, config: SessionConfig, player: Player, nursery: trio.Nursery) -> None:
        self.config = config
        self.policy = config.policy
        self.nursery = nursery
        self.player = TrackedPlayer(player)
        self.chat = ChatRoom(config, self.player)
        self._notices = Notices(lambda text, warning=False: player.notify(Notice(text, warning)))
        self._told: set[Text] = set()
        #: The exchange of messages on the current connection. None while disconnected.
        self.conversation: Conversation | None = None
        #: The opponent's public key, once one has connected.
        self.opponent: str | None = None
        #: Warnings about this opponent (past cheating, a changed key or name) to show before a new game.
        self.warnings: tuple[Text, ...] = ()
        #: How the player was last told that we are connected: directly, by relay or by proxy.
        self.via: Via | None = None
        #: Runs the game that the player sees. A finished game stays here until another begins.
        self.driver: PlayerDriver | None = None
        #: Whether the game in `driver` is played ahead of any other unfinished game with this opponent.
        self.named = config.named
        self.wish: Wish | None = self.first_wish
        #: The game that the player has offered to call off, and how many entries it had then.
        self.call_off: tuple[str, int] | None = None
        #: The games that our player refused to call off. Further offers are refused without asking again.
        self.refused_call_offs: set[str] = set()
        self.asking = trio.StrictFIFOLock()
        #: Cancels the question "play a new game?", which is asked after a game is called off.
        self.next_game_question = trio.CancelScope()
        self.protocol_errors = 0
        #: The error to raise when the session ends, after saying goodbye to the opponent.
        self.error: ChicagoError | None = None

    @property
    def first_wish(self) -> Wish:
        config = self.config
        return Wish(config.ruleset or STANDARD, table=True) if config.table else Wish(config.ruleset)

    @property
    def match(self) -> Match | None:
        return self.driver.match if self.driver else None

    @property
    def leaving(self) -> bool:
        return self.player.state is LEAVING

    @property
    def stays_at_the_board(self) -> bool:
        """Whether the session goes on after a failure to connect.

        A person with a game on screen stays, since they can still resign or chat.
        """
        return self.driver is not None and self.policy.attended

    @property
    def table_is_free(self) -> bool:
        """Whether we host and have no game yet, so another guest may join if this one leaves."""
        return self.config.table and self.driver is None

    def adopt(self, match: Match) -> PlayerDriver:
        """Make `match` the game that the player sees, and drop any wish for a new game."""
        if self.driver is None or match is not self.driver.match:
            if self.driver:
                self.driver.tell_result()
            self._release_board()
            self.driver = PlayerDriver(self.config, match, self.player, self.nursery)
            self.chat.use_names_of(match)
            self.wish = None
            self.next_game_question.cancel()
        return self.driver

    def clear_board(self) -> None:
        self._release_board()
        self.chat.use_names_of(None)
        self.player.notify(BoardCleared())

    def warn(self, text: Text) -> None:
        """Warn the player. Repeats are rate-limited, since the opponent could trigger them without end."""
        self._notices(text, warning=True)

    def tell_once(self, text: Text, *, warning: bool = False) -> None:
        if text not in self._told:
            self._told.add(text)
            self.player.notify(Notice(text, warning))

    def leave(self, error: ChicagoError | None = None) -> None:
        """Start to leave. From here on, no game is begun and no move is signed."""
        self.error = self.error or error
        if self.driver:
            self.driver.stop_asking()
        self.player.take(Step.LEAVE)

    def _release_board(self) -> None:
        """Stop showing the current game. Keep it open if the connection may still bring entries for it."""
        if driver := self.driver:
            self.driver = None
            driver.retire()
            if not (self.conversation and self.conversation.games.carries(driver.match)):
                driver.match.close()
