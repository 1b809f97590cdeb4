"""All the messages of one connection, from greeting to end. Host and guest run the same code.

Each side first lists its unfinished games, and `SharedGames` brings both copies of each up to date. After
every message, and every request from the player, `advance` decides what to do next. If a game is unfinished
it is shown and played. If none is, `Proposals` works towards a new one. Nothing here waits for the player:
each question runs in its own task, so messages are still read and the question can be cancelled.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import trio

from p2p_chicago.errors import ChicagoError, first_error
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Entry, ResignationNote
from p2p_chicago.fairplay.refusals import Damaged, Refusal
from p2p_chicago.log import log
from p2p_chicago.net.link.link import Connector, Link
from p2p_chicago.net.tasks import background
from p2p_chicago.session.call_off import CallOffs
from p2p_chicago.session.channel_and_ping import MessageChannel
from p2p_chicago.session.context import Declined, SessionContext, Wish
from p2p_chicago.session.events import LinkChanged, Met, NewGame, Notice, Question, RouteChanged
from p2p_chicago.session.match import COMPLETE_STATES, Match
from p2p_chicago.session.messages import (
    Answer,
    Busy,
    Greeting,
    Head,
    Keep,
    Message,
    Off,
    Proposal,
    Withdraw,
    out_of_place,
)
from p2p_chicago.session.open_games import SharedGames
from p2p_chicago.session.opponent_warnings import changed_key, changed_name, past_offence
from p2p_chicago.session.proposals import Proposals
from p2p_chicago.text import Text, printable

#: How long to wait for the opponent's `Greeting`, which is automatic. It is a little over `DEAD_SECONDS`.
GREETING_SECONDS = 30
#: How long a new game waits for the last entries of an ended one. They take three round trips, but an
#: opponent who has lost the secret behind their cards never sends theirs.
CLOSING_SECONDS = 5
#: When to say that our proposal of a game is unanswered. A program answers sooner, in two round trips.
ANSWER_SECONDS = 2


class Conversation:
    def __init__(self, session: SessionContext, connector: Connector, link: Link) -> None:
        self._session = session
        self._connector = connector
        self._link = link
        self._player = session.player
        self._peer = link.peer
        self.channel: MessageChannel = MessageChannel(
            link,
            on_chat=lambda message: session.chat.receive(message, self.channel),
            on_state=self._on_state,
            can_die=session.policy.remote,
        )
        self.games = SharedGames(session, self.channel)
        self._proposals = Proposals(session, self.channel, self.games, self._ask)
        self._call_offs = CallOffs(session, self.channel, self.games, self._ask, self._on_board_cleared)
        #: The nursery in which questions to the player run. None before the greeting and after the end.
        self._questions: trio.Nursery | None = None
        #: Whether we have decided yet which game, if any, to show first on this connection.
        self._seated = False
        #: While True, proposals of a new game wait for ended games to exchange their last entries, since
        #: declining a proposal would hang up too soon.
        self._lets_old_games_close = True
        self.over = trio.Event()

    async def run(self) -> None:
        session = self._session
        session.conversation = self
        parted: Declined | None = None
        try:
            async with background() as nursery:
                nursery.start_soon(self._converse_then_drain)
                nursery.start_soon(self._follow_route)
                await self.channel.run()
        # `except*`, since these errors arrive in an exception group if the session ends at the same moment.
        except* (Refusal, Declined) as errors:
            error = first_error(errors)
            if isinstance(error, Declined):
                parted = error
            elif isinstance(error, Refusal):
                self._on_protocol_error(error)
        finally:
            session.conversation = None
            self.games.close()
        log("session", "the opponent left" if self.channel.left else "disconnected")
        self._on_end(parted)
        self.over.set()

    def advance(self) -> None:
        """Settle any offer to call off a game, then show an unfinished game or agree on a new one."""
        if self._questions is None or self._session.leaving:
            return
        self._call_offs.advance()
        if not self.games.settled or self._call_offs.asking:
            return
        if match := self._game_to_play():
            self._put_on_the_board(match)
        self._seated = True
        if self.games.open_games:
            self._proposals.withdraw()
        elif not (self._lets_old_games_close and self.games.closing):
            self._proposals.advance()

    def follow_decision(self, *, play_again: bool) -> None:
        """Act on our player's answer to "play a new game?", which is asked after a game is called off."""
        if play_again:
            self.advance()
        else:
            self._proposals.decline()

    def _game_to_play(self) -> Match | None:
        """The game to show and play now, or None to change nothing.

        Once a game ends, its result stays on screen until the player asks for a rematch.
        """
        session = self._session
        board = session.match
        open_games = self.games.open_games
        if not self._seated:
            return open_games[0] if open_games else board
        if not open_games or board in open_games:
            return None
        if board is None or session.wish:
            return open_games[0]
        text = Text("You have another unfinished game with {name}. A rematch carries it on.", name=self._name)
        session.tell_once(text)
        return None

    def _put_on_the_board(self, match: Match) -> None:
        session = self._session
        driver = session.adopt(match)
        session.named = True
        if match.resumed and self.games.is_open(match):
            # Saving how to reconnect only helps a later `resume`, so play goes on if the write fails.
            with suppress(ChicagoError):
                match.journal.update_meta(resume_info=session.config.resume_info)
        driver.start()

    async def _converse_then_drain(self) -> None:
        try:
            with self._player.until_leaving():
                if not self._session.leaving:
                    async with background() as self._questions:
                        self._questions.start_soon(self._stop_waiting_for_old_games)
                        self._questions.start_soon(self._say_if_unanswered)
                        await self._converse()
        except Declined:
            # Shielded, so that `Declined` is still raised if the opponent hangs up first.
            with trio.CancelScope(shield=True):
                await self.channel.say_goodbye()
            raise
        finally:
            self._questions = None
        await self.channel.drain()

    async def _converse(self) -> None:
        try:
            self.games.greet()
        finally:
            self._meet()
        # Propose a new game now: waiting for the opponent's greeting would cost a round trip.
        if not self.games.open_games:
            self._proposals.propose()
        self._session.chat.send_kept(self.channel)
        with trio.move_on_after(GREETING_SECONDS):
            self._receive(await self.channel.receive())
        if not self.games.greeted:
            raise out_of_place()
        while True:
            self.advance()
            self._receive(await self.channel.receive())

    async def _stop_waiting_for_old_games(self) -> None:
        await trio.sleep(CLOSING_SECONDS)
        self._lets_old_games_close = False
        self.advance()

    async def _say_if_unanswered(self) -> None:
        await trio.sleep(ANSWER_SECONDS)
        if self._proposals.unanswered and self._session.driver is None:
            self._player.notify(Notice(Text("Waiting for {name} to accept a new game.", name=self._name)))

    def _receive(self, message: Message) -> None:
        match message:
            case Greeting():
                self.games.hear_greeting(message)
            case _ if not self.games.greeted:
                raise out_of_place()
            case Entry() if message.body.number == 0 and not self.games.expects(message):
                self._proposals.begin_as_guest(message)
            case Head() | Entry() | ResignationNote() | Busy():
                self.games.receive(message)
            case Off() | Keep():
                self._call_offs.receive(message)
            case Proposal() | Withdraw() | Answer():
                self._proposals.receive(message)

    def _ask(self, question: Question, on_answer: Callable[[bool], None]) -> trio.CancelScope:
        async def ask() -> None:
            with scope:
                # The lock lets a cancelled question leave the screen before the next is shown.
                async with self._session.asking:
                    answer = await self._player.confirm(question)
                if not (scope.cancel_called or self._session.leaving):
                    on_answer(answer)
                    self.advance()

        assert self._questions
        scope = trio.CancelScope()
        self._questions.start_soon(ask)
        return scope

    def _on_board_cleared(self, match: Match) -> None:
        """After a game is called off, ask whether to play a new one.

        The question stays even if the connection drops, since nothing else is on the screen.
        """
        self._session.next_game_question = trio.CancelScope()
        self._session.nursery.start_soon(self._offer_next_game, match, self._session.next_game_question)

    async def _offer_next_game(self, match: Match, scope: trio.CancelScope) -> None:
        session = self._session
        with scope, self._player.until_leaving():
            async with session.asking:
                yes = await self._player.confirm(NewGame(printable(self._peer.name), called_off=True))
            if scope.cancel_called:
                return
            if yes:
                session.wish = Wish(match.ledger.offer.ruleset)
            if session.conversation:
                session.conversation.follow_decision(play_again=yes)
            if not yes:
                session.leave()

    @property
    def _name(self) -> str:
        """The opponent's name as signed into the game, so that a renamed player never shows under two."""
        board = self._session.match
        games = [board] if board and board.opponent.key == self._peer.key else self.games.open_games
        return printable(games[0].opponent.name if games else self._peer.name)

    def _meet(self) -> None:
        session = self._session
        config = session.config
        peer = self._peer
        log("session", "connected")
        warnings: tuple[Text, ...] = ()
        if config.is_friend(peer.key):
            known = config.home.known_players()
            found = past_offence(self.games.past), changed_key(known, peer), changed_name(known, peer)
            warnings = tuple(filter(None, found))
            config.home.remember(peer.key, peer.name)
        if session.opponent == peer.key:
            self._player.notify(LinkChanged("online"))
            self._tell_route()
        else:
            session.opponent = peer.key
            session.via = self._link.via
            session.warnings = warnings
            if session.table_is_free and self._link.their_table:
                session.wish = Wish()  # We joined with their code, so they are the host and choose the rules.
            self._player.notify(Met(self._name, fingerprint(peer.key), self._link.route_text, self._link.via))
        for warning in warnings:
            session.tell_once(warning, warning=True)

    def _on_end(self, parted: Declined | None) -> None:
        session = self._session
        if parted and session.table_is_free:
            session.warn(parted.text)
        elif parted:
            session.leave(parted)
        if session.leaving:
            return
        left = self.channel.left or parted is not None
        self._player.notify(LinkChanged("left" if left else "offline"))
        if session.driver:
            session.driver.disconnect(left=left)
            if left:  # Our offers of a rematch or of calling off expire when the opponent leaves.
                session.wish = None
                session.call_off = None
        elif session.table_is_free:
            session.opponent = None
            session.wish = session.first_wish
            session.next_game_question.cancel()
            self._connector.free_seat()
        elif left:
            session.leave(ChicagoError(Text("{name} left before the game began.", name=self._peer.name)))
        if left and (session.match is None or session.match.state in COMPLETE_STATES):
            # Do not call the opponent back: if they host again, it is for whoever gets their new invite.
            self._connector.stop_looking()

    def _on_state(self, state: Literal["online", "quiet"]) -> None:
        self._player.notify(LinkChanged(state))
        if state == "online":
            self._session.chat.send_kept(self.channel)

    async def _follow_route(self) -> None:
        await self._link.wait_moved()
        self._tell_route()

    def _tell_route(self) -> None:
        link = self._link
        if link.via and link.via != self._session.via:
            self._session.via = link.via
            self._player.notify(RouteChanged(link.route_text, link.via))

    def _on_protocol_error(self, refusal: Refusal) -> None:
        """Report an invalid message. No signature proves who is at fault, so nobody forfeits the game."""
        log("session", "protocol error:", refusal.text.template)
        text = Text(
            "The program of {name} sent something that makes no sense, and the connection was dropped. {why}",
            name=self._peer.name,
            why=refusal.text,
        )
        session = self._session
        session.protocol_errors += 1
        if session.driver and session.driver.match.ledger.ended:
            session.warn(text)
            session.driver.tell_result()
        elif session.protocol_errors >= session.policy.most_protocol_errors and not session.table_is_free:
            session.leave(Damaged(text))
        else:
            session.warn(text)
