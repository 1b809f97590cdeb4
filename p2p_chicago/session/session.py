"""One session: from the first link until the player gets up, through lost links and rematches."""

import trio

from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, Note
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.net.link import Connector, Link
from p2p_chicago.net.tasks import background
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.chat import ChatRoom
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import (
    Leave,
    LinkChanged,
    Met,
    Notice,
    Player,
    Rematch,
    RematchOffered,
    Resign,
    Say,
    SessionResult,
)
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Again, Greeting, Head, Proposal
from p2p_chicago.session.negotiation import Declined, Negotiation
from p2p_chicago.session.player_driver import PERSON_PATIENCE, PlayerDriver
from p2p_chicago.text import Text, printable

_RESIGNED_OFFLINE = Text("Your resignation is saved. It ends the game once your opponent is back.")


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
        self._chat = ChatRoom(config.name, player)
        self._channel: MessageChannel | None = None
        self._driver: PlayerDriver | None = None
        self._met: str | None = None
        #: Who wants a rematch: True is us.
        self._rematch: set[bool] = set()
        self._dialling = trio.CancelScope()
        self._talking = trio.CancelScope()
        self._getting_up = trio.Event()
        self._error: ChicagoError | None = None

    @property
    def _match(self) -> Match | None:
        return self._driver.match if self._driver else None

    async def run(self, match: Match | None) -> SessionResult:
        try:
            if match:
                self._take(match)
                if self._driver and match.table.ended:
                    self._driver.await_closing()
            self._nursery.start_soon(self._keep_linked)
            self._nursery.start_soon(self._serve_requests)
            await self._getting_up.wait()
            if self._channel:
                await self._channel.say_goodbye()
            if self._error:
                raise self._error
            return self._outcome()
        finally:
            if self._driver:
                self._driver.dismiss()
            elif match:
                match.close()

    def _outcome(self) -> SessionResult:
        if self._driver is None:
            return SessionResult("unfinished", None)
        match = self._driver.match
        if match.referee.offence:
            return SessionResult("cheated", match.game)
        self._driver.conclude()
        match.give_up_waiting()
        return SessionResult("finished" if match.table.ended else "unfinished", match.game)

    def _take(self, match: Match) -> None:
        if match is not self._match:
            if self._driver:
                self._driver.conclude()
                self._driver.dismiss()
            self._rematch = set()
            self._driver = PlayerDriver(self._config, match, self._player, self._nursery, self._refresh)

    def _refresh(self) -> None:
        if self._driver and not self._getting_up.is_set():
            self._driver.refresh()
            if self._driver.match.referee.offence:
                self._get_up()

    async def _serve_requests(self) -> None:
        while not self._getting_up.is_set():
            match await self._player.next_intent(), self._match:
                case Say(text), _:
                    self._chat.say(text, self._channel)
                case Resign(), Match() as match:
                    match.resign()
                    self._refresh()
                    self._nursery.start_soon(self._tell_if_unanswered, match)
                case Rematch(), Match() as match if match.table.ended:
                    self._note_rematch(mine=True)
                    self._ask_again()
                case Leave(), _:
                    self._get_up()

    async def _tell_if_unanswered(self, match: Match) -> None:
        """A resignation out of turn ends nothing until the opponent takes it up."""
        if self._channel:
            await trio.sleep(PERSON_PATIENCE)
        if not match.table.ended:
            self._player.notify(Notice(_RESIGNED_OFFLINE))

    def _note_rematch(self, mine: bool) -> None:
        if mine not in self._rematch:
            self._rematch.add(mine)
            self._player.notify(RematchOffered(mine))

    def _ask_again(self) -> None:
        if self._match and True in self._rematch:
            self._match.ask_again()

    async def _keep_linked(self) -> None:
        """A newly proved link replaces the one before, which may be half open."""
        previous: trio.Event | None = None
        with self._dialling:
            while True:
                link = await self._connector.next_link()
                if self._channel:
                    self._channel.hang_up()
                if previous is not None:
                    await previous.wait()
                previous = trio.Event()
                await self._nursery.start(self._use, link, previous)

    async def _use(self, link: Link, over: trio.Event, task_status: trio.TaskStatus[None]) -> None:
        channel = self._channel = MessageChannel(
            link,
            on_chat=lambda text: self._chat.hear(link.peer.name, text),
            on_state=lambda state: self._player.notify(LinkChanged(state)),
        )
        task_status.started()
        self._greet(channel)
        try:
            with sole_error():
                async with background() as nursery:
                    nursery.start_soon(self._attend, channel)
                    await channel.run()
        except Damaged as damage:
            self._fall_out(channel, damage)
        self._channel = None
        self._part(channel)
        over.set()

    def _greet(self, channel: MessageChannel) -> None:
        peer, config = channel.peer, self._config
        if self._met != peer.key:
            self._met = peer.key
            if peer.key != config.identity.key and config.resume_info.command != "play":
                config.home.remember(peer.key, peer.name)
            self._player.notify(Met(printable(peer.name), fingerprint(peer.key), channel.route))
        self._player.notify(LinkChanged("online"))

    def _part(self, channel: MessageChannel) -> None:
        if self._getting_up.is_set():
            return
        self._player.notify(LinkChanged("left" if channel.left else "offline"))
        if self._driver is None and self._config.listening:
            self._met = None
            self._connector.free_seat()
        elif self._driver is None and channel.left:
            self._fail(ChicagoError(Text("{name} left before the game began.", name=channel.peer.name)))
        elif self._driver and channel.left and self._driver.match.table.ended:
            self._driver.conclude()
            if self._driver.match.closed and not self._config.listening:  # their next table is not for us
                self._dialling.cancel()

    async def _attend(self, channel: MessageChannel) -> None:
        with trio.CancelScope() as self._talking:
            if not self._getting_up.is_set():
                await self._converse(channel)
        while True:  # what they still say goes unheard, but their hanging up must be noticed
            await channel.receive()

    async def _converse(self, channel: MessageChannel) -> None:
        negotiation = Negotiation(self._config, channel, self._player)
        try:
            if self._config.listening:
                self._take(await negotiation.host(self._match))
            else:
                self._take(await negotiation.guest(self._match, self._agreed()))
            while True:
                self._refresh()
                await self._hear(channel, negotiation)
        except Declined as refusal:
            if self._config.listening:
                self._player.notify(Notice(refusal.text, warning=True))
            else:
                self._fail(refusal)
        except Refusal as refusal:
            self._fall_out(channel, refusal)
        await channel.say_goodbye()

    async def _hear(self, channel: MessageChannel, negotiation: Negotiation) -> None:
        match = self._match
        assert match is not None
        match await channel.receive():
            case Head() | Entry() | Note() as message:
                match.hear(message)
                self._ask_again()
            case Again(game) if game != match.game or not match.closed:
                pass
            case Again():
                self._refresh()
                self._note_rematch(mine=False)
                if True in self._rematch and self._config.listening:
                    self._take(await negotiation.propose(match.table.offer.ruleset, match.game))
                elif True in self._rematch:  # only the host proposes, so offers that cross make one game
                    channel.send(Again(match.game))
            case Greeting() if self._config.listening and match.closed:
                self._take(await negotiation.propose(match.table.offer.ruleset))
            case Proposal() as proposal if not self._config.listening:
                self._take(await negotiation.consider(proposal, match, self._agreed()))
            case _:
                raise negotiation.out_of_place()

    def _agreed(self) -> Ruleset | None:
        return self._match.table.offer.ruleset if self._match and True in self._rematch else None

    def _fall_out(self, channel: MessageChannel, refusal: Refusal) -> None:
        """Nothing signed shows who is at fault. With no game at stake, a host waits for somebody else."""
        text = Text(
            "The program of {name} sent something that makes no sense. {why} Check that you both run the "
            "same release, then try again.",
            name=channel.peer.name,
            why=refusal.text,
        )
        if self._driver is None and self._config.listening:
            self._player.notify(Notice(text, warning=True))
        else:
            self._fail(Damaged(text))

    def _get_up(self) -> None:
        """From here on, no game is begun and no move is signed."""
        self._dialling.cancel()
        self._talking.cancel()
        if self._driver:
            self._driver.withdraw()
        self._getting_up.set()

    def _fail(self, error: ChicagoError) -> None:
        self._error = self._error or error
        self._get_up()
