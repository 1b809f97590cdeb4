"""One link, from first to last: what the listening and the dialling side do alike."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal, TypeVar

import trio

from p2p_chicago.errors import ChicagoError, first_error
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, Note, Seat
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.log import log
from p2p_chicago.net.link import Connector, Link
from p2p_chicago.net.tasks import background
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.context import SessionContext
from p2p_chicago.session.events import LinkChanged, Met, RouteChanged
from p2p_chicago.session.friend_token import TokenExchange
from p2p_chicago.session.match import Entered, Match, MatchEvent, State
from p2p_chicago.session.messages import Again, Greeting, Head, Message, Proposal
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.session.shared_games import SharedGames
from p2p_chicago.session.states import PLAYING
from p2p_chicago.text import Text, printable

M = TypeVar("M")

REPLY_SECONDS = 30


class Declined(ChicagoError):
    """The two players do not want the same game."""


class Conversation(ABC):
    def __init__(
        self, session: SessionContext, config: SessionConfig, connector: Connector, link: Link
    ) -> None:
        self.session, self.config, self.connector, self.link = session, config, connector, link
        self.player, self.peer, self.name = session.player, link.peer, printable(link.peer.name)
        self.tokens = TokenExchange(config, session.warn)
        self.channel: MessageChannel = MessageChannel(
            link,
            on_chat=lambda message: session.chat.receive(message, self.channel),
            on_token=lambda message: self.tokens.receive(message, self.channel),
            on_state=self._on_state,
            can_die=session.policy.remote,
        )
        session.channel = self.channel
        self.shared = self._meet()
        #: Why we dropped the link, if we did.
        self.trouble: ChicagoError | None = None
        self.over = trio.Event()
        #: The games that this link has carried. Repeats of their records can arrive after we have moved on.
        self._carried: set[str] = set()

    @abstractmethod
    async def agree_on_a_game(self) -> Match:
        """Return a match that is running over this link, or raise `Declined`."""

    @abstractmethod
    async def next_game(self, message: Again | Greeting | Proposal, driver: PlayerDriver) -> Match | None:
        """Take a message that is not the match's own. Return the next match, if it led to one."""

    @abstractmethod
    def on_declined(self, declined: ChicagoError) -> None: ...

    @abstractmethod
    def on_lost_before_a_game(self) -> None: ...

    @abstractmethod
    async def wait_for_next_link(self) -> None:
        """Return when the connector is to be asked for another."""

    async def run(self) -> None:
        try:
            async with background() as nursery:
                nursery.start_soon(self._converse_then_drain)
                nursery.start_soon(self._follow_route)
                await self.channel.run()
        except* (Refusal, Declined) as errors:  # in a group, when the session ends at the same moment
            error = first_error(errors)
            assert isinstance(error, ChicagoError)
            self.trouble = error
            (self._on_protocol_error if isinstance(error, Refusal) else self.on_declined)(error)
        self.session.channel = None
        log("session", "the opponent left" if self.channel.left else "disconnected")
        if not self.session.leaving:
            # After a no, with no game to carry on, nobody is trying to reconnect.
            parted = isinstance(self.trouble, Declined) and self.player.state is not PLAYING
            left = self.channel.left or parted
            self.player.notify(LinkChanged("left" if left else "offline"))
            if self.session.driver:
                self.session.driver.disconnect(left=left)
            else:
                self.on_lost_before_a_game()
        self.over.set()

    async def expect(self, *kinds: type[M]) -> M:
        while (message := await self._pump(*kinds)) is None:
            pass
        return message

    def begin(self, seat: Seat, first: Entry, secret: Secret) -> Match:
        config = self.config
        match = Match.begin(config.home, config.identity, seat, first, secret, config.resume_info)
        with match.closed_on_error():
            match.start(self.channel)
        self._carried.add(match.game)
        return match

    def carry_on(self, match: Match) -> Match:
        self.shared.look_again()
        if not match.table.ended:
            with suppress(ChicagoError):  # only a later `resume` needs it, and the game can go on
                match.journal.update_meta(resume_info=self.config.resume_info)
        match.connect(self.channel)
        self._carried.add(match.game)
        return match

    async def is_left_to_play(self, match: Match) -> bool:
        """Carry on an old game. If it is over, only swap the last entries: the player knows its result."""
        with match.closed_on_error():
            self.carry_on(match)
            if not match.over:
                return True
            with in_time():
                while match.state not in (State.FINISHED, State.CHEATED):
                    await self._pump(match=match)
        if match.state is State.CHEATED:
            return True
        match.close()
        return False

    def _meet(self) -> SharedGames:
        session, peer, link = self.session, self.peer, self.link
        log("session", "connected; features:", *sorted(peer.features))
        if session.shared is None or session.shared.peer.key != peer.key:
            session.shared = SharedGames(self.config, peer, self.player)
            if self.config.is_friend(peer.key):
                self.config.home.remember(peer.key, peer.name)
            self.player.notify(Met(self.name, fingerprint(peer.key), link.route, link.via))
            session.via = link.via
        else:
            session.shared.meet_again(self.config, peer)
            self.player.notify(LinkChanged("online"))
            self._tell_route()
        return session.shared

    def _on_state(self, state: Literal["online", "quiet"]) -> None:
        self.player.notify(LinkChanged(state))
        if state == "online":
            self.session.chat.send_kept(self.channel)

    async def _follow_route(self) -> None:
        await self.link.wait_moved()
        self._tell_route()

    def _tell_route(self) -> None:
        if self.link.via and self.link.via != self.session.via:
            self.session.via = self.link.via
            self.player.notify(RouteChanged(self.link.route, self.link.via))

    async def _converse_then_drain(self) -> None:
        try:
            with self.player.until_leaving():
                if not self.session.leaving:
                    await self._converse()
        except Declined:
            with trio.CancelScope(shield=True):  # if they hang up first, `Declined` must still be raised
                await self.channel.say_goodbye()
            raise
        await self.channel.drain()

    async def _converse(self) -> None:
        match = await self.agree_on_a_game()
        while True:
            driver = self.session.adopt(match)
            driver.start()
            if match.state is State.CHEATED:
                self.session.leave()
            match = await self._play(driver)

    async def _play(self, driver: PlayerDriver) -> Match:
        """Return the next match, once one is agreed."""
        while True:
            message: Again | Greeting | Proposal | None
            message = await self._pump(Again, Greeting, Proposal, match=driver.match)
            if message and (match := await self.next_game(message, driver)):
                return match

    async def _pump(self, *kinds: type[M], match: Match | None = None) -> M | None:
        """Read one message: give it to `match` if it is a match's, or return it if it is of those `kinds`."""
        message = await self.channel.receive()
        game = _game_of(message)
        if game in self._carried and (match is None or game != match.game):
            return None
        if match and isinstance(message, Head | Entry | Note):
            events, driver = match.receive(message), self.session.driver
            if driver and driver.match is match:  # an old game that is only being closed has no driver
                self._tell(driver, events)
        elif isinstance(message, kinds):
            return message
        elif not isinstance(message, Again | Head | Greeting):  # these can be left over from the last game
            raise out_of_place()
        return None

    def _tell(self, driver: PlayerDriver, events: list[MatchEvent]) -> None:
        driver.handle(events)
        if Entered(State.CHEATED) in events:
            self.session.leave()
        driver.rematch.send_if_due(self.channel)

    def _on_protocol_error(self, refusal: ChicagoError) -> None:
        """No signature proves who is at fault, so the link is dropped and nobody loses the game."""
        log("session", "protocol error:", refusal.text.template)
        text = Text(
            "The program of {name} sent something that makes no sense, and the connection was dropped. {why}",
            name=self.peer.name,
            why=refusal.text,
        )
        session, driver = self.session, self.session.driver
        session.protocol_errors += 1
        if driver and driver.match.table.ended:
            session.warn(text)
            driver.tell_result()
        elif session.protocol_errors >= session.policy.most_protocol_errors and (
            driver or not self.config.listening  # with a free seat, somebody else may come
        ):
            session.leave(Damaged(text))
        else:
            session.warn(text)


def _game_of(message: Message) -> str | None:
    if isinstance(message, Entry):
        return message.body.game
    return message.game if isinstance(message, Note) else None


def out_of_place() -> Damaged:
    return Damaged(Text("A message came out of order, or not at all."))


@contextmanager
def in_time() -> Iterator[None]:
    """For what a program sends without asking its player."""
    with trio.move_on_after(REPLY_SECONDS) as deadline:
        yield
    if deadline.cancelled_caught:
        raise out_of_place()


def new_nonce() -> str:
    return secrets.token_hex(32)
