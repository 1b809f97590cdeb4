"""One sitting: from the first link until the player gets up, through lost links and rematches."""

import trio

from p2p_chicago.errors import ChicagoError, sole_error
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, Note
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.net.link import Door, Link
from p2p_chicago.net.tasks import background
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.chat import ChatRoom
from p2p_chicago.session.dealer import PERSON_PATIENCE, Dealer
from p2p_chicago.session.events import (
    Leave,
    LinkChanged,
    Met,
    Notice,
    Outcome,
    Player,
    Rematch,
    RematchOffered,
    Resign,
    Say,
)
from p2p_chicago.session.lobby import Declined, Lobby
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Again, Greeting, Head, Proposal
from p2p_chicago.session.terms import Terms
from p2p_chicago.session.wire import Wire
from p2p_chicago.text import Text, printable

_RESIGNED_OFFLINE = Text("Your resignation is saved. It ends the game once your opponent is back.")


async def sit(terms: Terms, door: Door, player: Player, match: Match | None = None) -> Outcome:
    """Play until the player leaves or somebody cheats. `match` is a game to resume."""
    with sole_error():
        async with background() as nursery:
            return await _Sitting(terms, door, player, nursery).run(match)


class _Sitting:
    def __init__(self, terms: Terms, door: Door, player: Player, nursery: trio.Nursery) -> None:
        self._terms, self._door, self._player, self._nursery = terms, door, player, nursery
        self._chat = ChatRoom(terms.name, player)
        self._wire: Wire | None = None
        self._dealer: Dealer | None = None
        self._met: str | None = None
        #: Who wants a rematch: True is us.
        self._rematch: set[bool] = set()
        self._dialling = trio.CancelScope()
        self._talking = trio.CancelScope()
        self._getting_up = trio.Event()
        self._error: ChicagoError | None = None

    @property
    def _match(self) -> Match | None:
        return self._dealer.match if self._dealer else None

    async def run(self, match: Match | None) -> Outcome:
        try:
            if match:
                self._take(match)
                if self._dealer and match.table.ended:
                    self._dealer.await_closing()
            self._nursery.start_soon(self._keep_linked)
            self._nursery.start_soon(self._serve_requests)
            await self._getting_up.wait()
            if self._wire:
                await self._wire.say_goodbye()
            if self._error:
                raise self._error
            return self._outcome()
        finally:
            if self._dealer:
                self._dealer.dismiss()
            elif match:
                match.put_away()

    def _outcome(self) -> Outcome:
        if self._dealer is None:
            return Outcome("unfinished", None)
        match = self._dealer.match
        if match.referee.offence:
            return Outcome("cheated", match.game)
        self._dealer.conclude()
        match.give_up_waiting()
        return Outcome("finished" if match.table.ended else "unfinished", match.game)

    def _take(self, match: Match) -> None:
        if match is not self._match:
            if self._dealer:
                self._dealer.conclude()
                self._dealer.dismiss()
            self._rematch = set()
            self._dealer = Dealer(self._terms, match, self._player, self._nursery, self._refresh)

    def _refresh(self) -> None:
        if self._dealer and not self._getting_up.is_set():
            self._dealer.refresh()
            if self._dealer.match.referee.offence:
                self._get_up()

    async def _serve_requests(self) -> None:
        while not self._getting_up.is_set():
            match await self._player.request(), self._match:
                case Say(text), _:
                    self._chat.say(text, self._wire)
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
        if self._wire:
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
                link = await self._door.next_link()
                if self._wire:
                    self._wire.hang_up()
                if previous is not None:
                    await previous.wait()
                previous = trio.Event()
                await self._nursery.start(self._use, link, previous)

    async def _use(self, link: Link, over: trio.Event, task_status: trio.TaskStatus[None]) -> None:
        wire = self._wire = Wire(
            link,
            on_chat=lambda text: self._chat.hear(link.peer.name, text),
            on_state=lambda state: self._player.notify(LinkChanged(state)),
        )
        task_status.started()
        self._greet(wire)
        try:
            with sole_error():
                async with background() as nursery:
                    nursery.start_soon(self._attend, wire)
                    await wire.run()
        except Damaged as damage:
            self._fall_out(wire, damage)
        self._wire = None
        self._part(wire)
        over.set()

    def _greet(self, wire: Wire) -> None:
        peer, terms = wire.peer, self._terms
        if self._met != peer.key:
            self._met = peer.key
            if peer.key != terms.identity.key and terms.way.command != "play":
                terms.home.remember(peer.key, peer.name)
            self._player.notify(Met(printable(peer.name), fingerprint(peer.key), wire.route))
        self._player.notify(LinkChanged("online"))

    def _part(self, wire: Wire) -> None:
        if self._getting_up.is_set():
            return
        self._player.notify(LinkChanged("left" if wire.left else "offline"))
        if self._dealer is None and self._terms.hosting:
            self._met = None
            self._door.free_seat()
        elif self._dealer is None and wire.left:
            self._fail(ChicagoError(Text("{name} left before the game began.", name=wire.peer.name)))
        elif self._dealer and wire.left and self._dealer.match.table.ended:
            self._dealer.conclude()
            if self._dealer.match.closed and not self._terms.hosting:  # their next table is not for us
                self._dialling.cancel()

    async def _attend(self, wire: Wire) -> None:
        with trio.CancelScope() as self._talking:
            if not self._getting_up.is_set():
                await self._converse(wire)
        while True:  # what they still say goes unheard, but their hanging up must be noticed
            await wire.receive()

    async def _converse(self, wire: Wire) -> None:
        lobby = Lobby(self._terms, wire, self._player)
        try:
            if self._terms.hosting:
                self._take(await lobby.host(self._match))
            else:
                self._take(await lobby.guest(self._match, self._agreed()))
            while True:
                self._refresh()
                await self._hear(wire, lobby)
        except Declined as refusal:
            if self._terms.hosting:
                self._player.notify(Notice(refusal.text, warning=True))
            else:
                self._fail(refusal)
        except Refusal as refusal:
            self._fall_out(wire, refusal)
        await wire.say_goodbye()

    async def _hear(self, wire: Wire, lobby: Lobby) -> None:
        match = self._match
        assert match is not None
        match await wire.receive():
            case Head() | Entry() | Note() as message:
                match.hear(message)
                self._ask_again()
            case Again(game) if game != match.game or not match.closed:
                pass
            case Again():
                self._refresh()
                self._note_rematch(mine=False)
                if True in self._rematch and self._terms.hosting:
                    self._take(await lobby.propose(match.table.offer.ruleset, match.game))
                elif True in self._rematch:  # only the host proposes, so offers that cross make one game
                    wire.send(Again(match.game))
            case Greeting() if self._terms.hosting and match.closed:
                self._take(await lobby.propose(match.table.offer.ruleset))
            case Proposal() as proposal if not self._terms.hosting:
                self._take(await lobby.consider(proposal, match, self._agreed()))
            case _:
                raise lobby.out_of_place()

    def _agreed(self) -> Ruleset | None:
        return self._match.table.offer.ruleset if self._match and True in self._rematch else None

    def _fall_out(self, wire: Wire, refusal: Refusal) -> None:
        """Nothing signed shows who is at fault. With no game at stake, a host waits for somebody else."""
        text = Text(
            "The program of {name} sent something that makes no sense. {why} Check that you both run the "
            "same release, then try again.",
            name=wire.peer.name,
            why=refusal.text,
        )
        if self._dealer is None and self._terms.hosting:
            self._player.notify(Notice(text, warning=True))
        else:
            self._fail(Damaged(text))

    def _get_up(self) -> None:
        """From here on, no game is begun and no move is signed."""
        self._dialling.cancel()
        self._talking.cancel()
        if self._dealer:
            self._dealer.withdraw()
        self._getting_up.set()

    def _fail(self, error: ChicagoError) -> None:
        self._error = self._error or error
        self._get_up()
