"""One session: from the first link until the player leaves, through lost links and rematches."""

import trio

from p2p_chicago.errors import ChicagoError, first_error, sole_error
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, Note
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.log import log
from p2p_chicago.net.link import Connector, Link, Peer, Via
from p2p_chicago.net.notices import Notices
from p2p_chicago.net.tasks import background
from p2p_chicago.session.channel import DEAD_SECONDS, MessageChannel, sleep_while_awake
from p2p_chicago.session.chat import ChatRoom
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import (
    AdmitKnown,
    Leave,
    LinkChanged,
    Met,
    Notice,
    Player,
    Rematch,
    Resign,
    RouteChanged,
    Say,
    SessionResult,
)
from p2p_chicago.session.friend_token import TokenExchange
from p2p_chicago.session.match import Entered, FalseHead, Match
from p2p_chicago.session.match_states import BEHIND, BOTH_CLOSED, OPEN, State
from p2p_chicago.session.messages import Again, Greeting, Head, Proposal
from p2p_chicago.session.negotiation import Declined, Negotiation, out_of_place
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.session.reconnect import keep_connected
from p2p_chicago.session.rematch import RematchOffers
from p2p_chicago.session.shared_games import SharedGames
from p2p_chicago.text import Text, printable

#: An honest opponent who cannot hear us has dropped the link by then.
CATCH_UP_SECONDS = DEAD_SECONDS + 8
CATCH_UP_WARNING_SECONDS = 10
#: Before dialling again a host who sent nonsense, or who wants another game.
PAUSE_SECONDS = 2
DECLINED_PAUSE_SECONDS = 20
#: Nobody watches a bot, so it gives up on an opponent whose nonsense goes on.
MOST_PROTOCOL_ERRORS = 3

_FALSE_HEAD = Text("It claimed moves that it did not send.")


async def run_session(
    config: SessionConfig, connector: Connector, player: Player, match: Match | None = None
) -> SessionResult:
    """Play until the player leaves or somebody cheats. `match` is a game to resume."""
    with sole_error():
        async with background() as nursery:
            return await _Session(config, connector, player, nursery).run(match)


class _Session:
    def __init__(
        self, config: SessionConfig, connector: Connector, player: Player, nursery: trio.Nursery
    ) -> None:
        self._config, self._connector, self._player, self._nursery = config, connector, player, nursery
        self._chat = ChatRoom(config, player)
        self._notify = Notices(lambda text, warning: player.notify(Notice(text, warning)))
        self._tokens = TokenExchange(config, self._notify)
        self._channel: MessageChannel | None = None
        #: What the player was last told carries the link.
        self._via: Via | None = None
        self._shared: SharedGames | None = None
        self._driver: PlayerDriver | None = None
        self._rematch: RematchOffers | None = None
        #: The player's answer about each known key that came without the invite.
        self._admitted: dict[str, bool] = {}
        self._protocol_errors = 0
        self._dialling, self._conversing = trio.CancelScope(), trio.CancelScope()
        self._shutting_down = trio.Event()
        self._error: ChicagoError | None = None

    @property
    def _match(self) -> Match | None:
        return self._driver.match if self._driver else None

    async def run(self, match: Match | None) -> SessionResult:
        try:
            if match:
                driver = self._adopt(match)
                # A bot's events keep their order, and the computer is never away.
                if self._config.player_kind != "bot" and not self._config.against_computer:
                    driver.start()
            self._nursery.start_soon(self._stay_connected)
            self._nursery.start_soon(self._serve_intents)
            await self._shutting_down.wait()
            if self._channel:
                await self._channel.say_goodbye()
            result = self._result()
            if self._error:
                raise self._error
            return result
        finally:
            if self._driver:
                self._driver.close()
            elif match:
                match.close()

    def _result(self) -> SessionResult:
        if self._driver is None:
            return SessionResult("unfinished", None)
        match = self._driver.match
        if match.state is State.CHEATED:
            return SessionResult("cheated", match.game)
        self._driver.tell_result()
        match.stop_waiting_for_confirmation()
        if match.table.ended:
            return SessionResult("finished", match.game)
        return SessionResult("unfinished", match.game, resigned=bool(match.referee.notes))

    def _adopt(self, match: Match) -> PlayerDriver:
        if self._driver is None or match is not self._driver.match:
            if self._driver:
                self._driver.tell_result()
                self._driver.close()
            self._driver = PlayerDriver(self._config, match, self._player, self._nursery)
            self._rematch = RematchOffers(match, self._player, listening=self._config.listening)
        return self._driver

    async def _serve_intents(self) -> None:
        while not self._shutting_down.is_set():
            match await self._player.next_intent():
                case Say(text):
                    self._chat.say(text, self._channel, self._match.opponent.key if self._match else None)
                case Resign() if self._driver and not self._shutting_down.is_set():
                    self._driver.handle(self._driver.match.resign())
                    if self._channel is None:
                        self._driver.tell_result()
                case Rematch() if self._rematch:
                    self._rematch.offer()
                    if self._channel and self._match and self._match.connected:
                        self._rematch.send_if_due(self._channel)
                case Leave():
                    self._shut_down()

    async def _stay_connected(self) -> None:
        with self._dialling:
            try:
                await keep_connected(
                    self._connector,
                    self._serve,
                    self._hang_up,
                    self._nursery,
                    listening=self._config.listening,
                )
            except ChicagoError as error:
                if not self._stays_at_the_board() or self._config.against_computer:
                    raise
                self._notify(error.text, True)

    def _stays_at_the_board(self) -> bool:
        """A person with a game on the screen can still resign, write or read the result."""
        return self._driver is not None and self._config.player_kind == "person"

    def _hang_up(self) -> None:
        if self._channel:
            self._channel.hang_up()

    async def _serve(self, link: Link) -> None:
        """One link, from first to last."""
        channel = self._channel = MessageChannel(
            link,
            on_chat=lambda message: self._chat.receive(message, channel),
            on_token=lambda message: self._tokens.receive(message, channel),
            on_state=lambda state: self._player.notify(LinkChanged(state)),
            can_die=not self._config.against_computer,
        )
        shared, pause = self._on_connect(link), 0
        try:
            async with background() as nursery:
                nursery.start_soon(self._converse_then_drain, channel, shared, link.by_known_key, nursery)
                nursery.start_soon(self._follow_route, link)
                await channel.run()
        except* (Refusal, Declined) as errors:  # in a group, when the session ends at the same moment
            error = first_error(errors)
            assert isinstance(error, ChicagoError)
            if isinstance(error, Refusal):
                self._on_protocol_error(channel.peer, error)
            else:
                self._on_declined(error)
            pause = PAUSE_SECONDS if isinstance(error, Refusal) else DECLINED_PAUSE_SECONDS
        self._channel = None
        self._on_disconnect(channel)
        if not self._config.listening:
            await trio.sleep(pause)

    def _on_connect(self, link: Link) -> SharedGames:
        peer, config = link.peer, self._config
        log("session", "connected; features:", *sorted(peer.features))
        if self._shared is None or self._shared.peer.key != peer.key:
            self._shared = SharedGames(config, peer, self._player)
            if peer.key != config.identity.key and not config.against_computer:
                config.home.remember(peer.key, peer.name)
            self._player.notify(Met(printable(peer.name), fingerprint(peer.key), link.route, link.via))
            self._via = link.via
        self._shared.peer = peer
        self._shared.look_again()
        self._player.notify(LinkChanged("online"))
        self._tell_route(link)
        return self._shared

    async def _follow_route(self, link: Link) -> None:
        await link.wait_moved()
        self._tell_route(link)

    def _tell_route(self, link: Link) -> None:
        if link.via and link.via != self._via:
            self._via = link.via
            self._player.notify(RouteChanged(link.route, link.via))

    def _on_disconnect(self, channel: MessageChannel) -> None:
        log("session", "the opponent left" if channel.left else "disconnected")
        if self._shutting_down.is_set():
            return
        self._player.notify(LinkChanged("left" if channel.left else "offline"))
        if driver := self._driver:
            driver.handle(driver.match.disconnect())
            # A mere drop may yet bring the closing entries, and the driver has its own patience for those.
            if channel.left or driver.match.state in OPEN:
                driver.tell_result()
            if channel.left and driver.match.state in BOTH_CLOSED and not self._config.listening:
                self._dialling.cancel()  # their next table is not for us
        elif self._config.listening:
            self._shared = None
            self._connector.free_seat()
        elif channel.left:
            self._fail(ChicagoError(Text("{name} left before the game began.", name=channel.peer.name)))

    def _on_protocol_error(self, peer: Peer, refusal: Refusal) -> None:
        """Nothing signed shows who is at fault, so it costs the link and nothing else."""
        log("session", "protocol error:", refusal.text.template)
        text = Text(
            "The program of {name} sent something that makes no sense, and the connection was dropped. {why}",
            name=peer.name,
            why=refusal.text,
        )
        self._protocol_errors += 1
        waits_for_another = self._driver is None and self._config.listening
        has_ending = self._match is not None and self._match.table.ended
        goes_on = self._protocol_errors >= MOST_PROTOCOL_ERRORS
        if self._config.player_kind == "bot" and goes_on and not (waits_for_another or has_ending):
            self._fail(Damaged(text))
        else:
            self._notify(text, True)
        if self._driver and has_ending:
            self._driver.tell_result()

    def _on_declined(self, declined: ChicagoError) -> None:
        if self._config.listening or self._stays_at_the_board():
            self._notify(declined.text, True)
        else:
            self._fail(declined)

    async def _converse_then_drain(
        self, channel: MessageChannel, shared: SharedGames, by_known_key: bool, nursery: trio.Nursery
    ) -> None:
        try:
            with trio.CancelScope() as self._conversing:
                if not self._shutting_down.is_set():
                    await self._converse(channel, shared, by_known_key, nursery)
        except Declined:
            with trio.CancelScope(shield=True):  # their hanging up must not lose the reason
                await channel.say_goodbye()
            raise
        await channel.drain()

    async def _converse(
        self, channel: MessageChannel, shared: SharedGames, by_known_key: bool, nursery: trio.Nursery
    ) -> None:
        negotiation = Negotiation(self._config, channel, self._player, shared)
        if self._config.listening:
            self._refuse_if_turned_away(channel.peer)
            greeting = await negotiation.greeting()
            if by_known_key:
                await self._admit(shared, greeting)
            self._tokens.offer(channel)
            self._chat.send_kept(channel)
            match = await negotiation.lead(greeting, self._match)
        else:
            self._chat.send_kept(channel)
            match = await negotiation.follow(
                self._match, self._rematch.agreed_ruleset if self._rematch else None
            )
        while True:
            driver = self._adopt(match)
            driver.start()
            if match.state is State.CHEATED:
                self._shut_down()
            elif match.state in BEHIND:
                nursery.start_soon(self._wait_to_catch_up, driver)
            match = await self._play(channel, negotiation, driver)

    async def _admit(self, shared: SharedGames, greeting: Greeting) -> None:
        """A past opponent needs no invite, and could take the seat ahead of the friend who has it."""
        peer = shared.peer
        if self._config.player_kind == "person" and self._driver is None and peer.key not in self._admitted:
            question = AdmitKnown(
                printable(peer.name), fingerprint(peer.key), shared.warn(greeting.unfinished)
            )
            self._admitted[peer.key] = await self._player.confirm(question)
            self._refuse_if_turned_away(peer)

    def _refuse_if_turned_away(self, peer: Peer) -> None:
        if self._admitted.get(peer.key) is False:
            raise Declined(Text("{name} was turned away. The seat is still free.", name=peer.name))

    async def _play(self, channel: MessageChannel, negotiation: Negotiation, driver: PlayerDriver) -> Match:
        """Pass each message to whom it concerns. Return the next match, once one is agreed."""
        match, rematch, listening = driver.match, self._rematch, self._config.listening
        assert rematch is not None
        while True:
            match await channel.receive():
                case Head() | Entry() | Note() as message:
                    events = match.receive(message)
                    driver.handle(events)
                    if Entered(State.CHEATED) in events:
                        self._shut_down()
                    elif FalseHead() in events:
                        raise Damaged(_FALSE_HEAD)
                    rematch.send_if_due(channel)
                case Again() as again:
                    if rematch.receive(again, channel):
                        return await negotiation.propose(match.table.offer.ruleset, match.game)
                case Greeting() if listening and match.state in BOTH_CLOSED:
                    return await negotiation.propose(match.table.offer.ruleset)
                case Proposal() as proposal if not listening and match.table.ended:
                    return await negotiation.consider(proposal, match, rematch.agreed_ruleset)
                case _:
                    raise out_of_place()

    async def _wait_to_catch_up(self, driver: PlayerDriver) -> None:
        await sleep_while_awake(CATCH_UP_WARNING_SECONDS)
        if driver.match.state in BEHIND:
            text = Text(
                "{name} claims moves that have not arrived. Your own waits a few seconds more for them.",
                name=driver.match.opponent.name,
            )
            self._notify(text, True)
        await sleep_while_awake(CATCH_UP_SECONDS - CATCH_UP_WARNING_SECONDS)
        if driver.match.state in BEHIND and not self._shutting_down.is_set():
            driver.handle(driver.match.stop_catching_up())
            raise Damaged(_FALSE_HEAD)

    def _shut_down(self) -> None:
        """From here on, no game is begun and no move is signed."""
        log("session", "shutting down")
        self._dialling.cancel()
        self._conversing.cancel()
        if self._driver:
            self._driver.stop_asking()
        self._shutting_down.set()

    def _fail(self, error: ChicagoError) -> None:
        self._error = self._error or error
        self._shut_down()
