"""The steps that both sides take in agreeing on a game. `listening.py` leads, and `dialling.py` follows."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.records import Entry, Note, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.match import Match
from p2p_chicago.session.match_states import State
from p2p_chicago.session.messages import Again, Greeting, Head
from p2p_chicago.session.shared_games import SharedGames
from p2p_chicago.text import Text

M = TypeVar("M")

REPLY_SECONDS = 30


class Declined(ChicagoError):
    """The two players do not want the same game."""


class Negotiation:
    def __init__(self, config: SessionConfig, channel: MessageChannel, shared: SharedGames) -> None:
        self._config, self._channel, self._shared = config, channel, shared

    async def is_left_to_play(self, match: Match) -> bool:
        """Of a game that is over or resigned, only swap the last entries: the player knows its result."""
        with match.closed_on_error():
            self.carry_on(match)
            if not match.over:
                return True
            with in_time():
                while match.state not in (State.FINISHED, State.CHEATED):
                    message: Head | Entry | Note = await self.expect(Head, Entry, Note)
                    match.receive(message)
        if match.state is State.CHEATED:
            return True
        match.close()
        return False

    def carry_on(self, match: Match) -> Match:
        self._shared.look_again()
        if not match.table.ended:
            with suppress(ChicagoError):  # only a later `resume` needs it, and the game can go on
                match.journal.update_meta(resume_info=self._config.resume_info)
        match.connect(self._channel.send)
        return match

    def begin(self, seat: Seat, first: Entry, secret: Secret) -> Match:
        config = self._config
        match = Match.begin(config.home, config.identity, seat, first, secret, config.resume_info)
        with match.closed_on_error():
            match.start(self._channel.send)
        return match

    async def expect(self, *kinds: type[M]) -> M:
        while not isinstance(message := await self._channel.receive(), kinds):
            if not isinstance(message, Again | Head | Greeting):  # the last game's, crossing ours
                raise out_of_place()
        return message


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
