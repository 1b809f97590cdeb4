"""What lasts through a session, whichever link is up."""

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
    """The two players part, because they do not want the same game."""


class Wish(Struct, frozen=True):
    """The player wants a new game."""

    #: None leaves the rules to the other side, as whoever joins a table does.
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
        #: The conversation on the link that is up, if there is one.
        self.conversation: Conversation | None = None
        #: The key in the other seat.
        self.opponent: str | None = None
        #: What the player should know of that key's past before a deal.
        self.warnings: tuple[Text, ...] = ()
        #: The kind of route that the player was last told about.
        self.via: Via | None = None
        #: The game on the board. It stays there after its end, until another begins.
        self.driver: PlayerDriver | None = None
        #: Whether that game comes before any other that is open.
        self.named = config.named
        self.wish: Wish | None = self.first_wish
        #: The game that the player has offered to call off, and how many entries it had then.
        self.call_off: tuple[str, int] | None = None
        #: The games that the player would not call off. They are asked once in a session.
        self.refused_call_offs: set[str] = set()
        self.asking = trio.StrictFIFOLock()
        #: The question whether to play again after a game was called off.
        self.next_game_question = trio.CancelScope()
        self.protocol_errors = 0
        #: What the session ends with, once it has said goodbye.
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
        """Whether the session outlives a failure to connect.

        A person at a board can still resign or write.
        """
        return self.driver is not None and self.policy.attended

    @property
    def table_is_free(self) -> bool:
        """Whether somebody else may come when this opponent goes."""
        return self.config.table and self.driver is None

    def adopt(self, match: Match) -> PlayerDriver:
        """Put the match on the board. The player came for this game, so they want no new one for now."""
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
        """Warn the player. Repeats are held back, since the other side could cause them without end."""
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
        """Take the game off the board. It stays open if the link carries it, since entries may still come."""
        if driver := self.driver:
            self.driver = None
            driver.retire()
            if not (self.conversation and self.conversation.games.carries(driver.match)):
                driver.match.close()
