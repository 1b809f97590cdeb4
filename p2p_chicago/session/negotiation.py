"""Agreeing on a game over a new link: an old one to carry on, or a new one. The listening side leads."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.records import Entry, Note, Offer, Party, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import offer_entry
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.channel import MessageChannel
from p2p_chicago.session.config import SessionConfig
from p2p_chicago.session.events import AcceptRules, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.match_states import BOTH_CLOSED, State
from p2p_chicago.session.messages import Again, Answer, Greeting, Head, Proposal, Resume
from p2p_chicago.session.shared_games import SharedGames
from p2p_chicago.text import Text, printable

M = TypeVar("M")

REPLY_SECONDS = 30


class Declined(ChicagoError):
    """The two players do not want the same game."""


class Negotiation:
    """Each method returns a match that is running over the channel. `current` is the one in hand, if any."""

    def __init__(
        self, config: SessionConfig, channel: MessageChannel, player: Player, shared: SharedGames
    ) -> None:
        self._config, self._channel, self._player, self._shared = config, channel, player, shared
        self._name = printable(channel.peer.name)

    async def greeting(self) -> Greeting:
        with _in_time():
            return await self._expect(Greeting)

    async def lead(self, greeting: Greeting, current: Match | None) -> Match:
        if current is None:
            return await self._offer_old_game(greeting) or await self._offer_new_game(greeting)
        held, void = self._shared.held(current), len(current.referee.entries) == 1
        if held in (greeting.playing, *greeting.unfinished) or not (void or current.state in BOTH_CLOSED):
            if await self._answer_to(Resume(held, insists=True)):
                return self._carry_on(current)
            raise Declined(Text("{name} does not carry on this game.", name=self._name))
        match = await self.propose(current.table.offer.ruleset)
        if void:  # no game exists before the guest's acceptance; but until now they could still claim it
            current.journal.discard()
        return match

    async def propose(self, ruleset: Ruleset, previous: str | None = None) -> Match:
        config, peer = self._config, self._channel.peer
        if previous is None:
            self._shared.warn()
        nonce = await self._answer_to(Proposal(ruleset))
        if nonce is None:
            raise Declined(Text("{name} declined the game.", name=self._name))
        secret = Secret.generate()
        host, guest = Party(config.identity.key, config.name, _nonce()), Party(peer.key, peer.name, nonce)
        return self._begin(
            "host", offer_entry(config.identity, secret, ruleset, host, guest, previous), secret
        )

    async def follow(self, current: Match | None, agreed: Ruleset | None) -> Match:
        """`agreed` is a ruleset that the player has already accepted."""
        playing = self._shared.held(current) if current else None
        self._channel.send(Greeting(playing, self._shared.unfinished()))
        while isinstance(wish := await self._expect(Resume, Proposal), Resume):
            if current and wish.held == playing:
                self._answer(True)
                return self._carry_on(current)
            if (not current or current.state in BOTH_CLOSED) and (
                match := await self._shared.take_up(wish.held)
            ):
                self._answer(True)
                if await self._is_left_to_play(match):
                    return match
                self._channel.send(Greeting(None, ()))
                continue
            self._answer(False)
            if wish.insists:
                raise Declined(
                    Text(
                        "{name} is resuming game {game}. Resume it too, or ask them to host a new game.",
                        name=self._name,
                        game=wish.held.game[:8],
                    )
                )
        assert isinstance(wish, Proposal)
        return await self.consider(wish, current, agreed)

    async def consider(self, proposal: Proposal, current: Match | None, agreed: Ruleset | None) -> Match:
        config, peer = self._config, self._channel.peer
        if current and not current.table.ended:
            self._answer(False)
            raise Declined(
                Text(
                    "{name} is hosting a new game instead of this one. Ask them for the line to join it.",
                    name=self._name,
                )
            )
        if proposal.ruleset != agreed and not await self._player.confirm(
            AcceptRules(self._name, proposal.ruleset, self._shared.warn())
        ):
            self._answer(False)
            raise Declined(Text("You declined the game."))
        me = Party(config.identity.key, config.name, self._answer(True))
        first = await self._expect(Entry)
        match first.body.actions:
            case [Offer() as offer] if (
                (offer.ruleset, offer.guest, offer.host.key, offer.host.name)
                == (proposal.ruleset, me, peer.key, peer.name)
            ) and offer.previous_game in (None, current and current.game):
                return self._begin("guest", first, Secret.generate())
        raise Damaged(Text("The game that was signed is not the one that you accepted."))

    async def _offer_old_game(self, greeting: Greeting) -> Match | None:
        held = self._shared.likeliest(greeting)
        if held is None or not (match := await self._shared.take_up(held)):
            return None
        with match.closed_on_error():
            agreed = await self._answer_to(Resume(held, insists=False))
        if not agreed:
            match.close()
        return match if agreed and await self._is_left_to_play(match) else None

    async def _offer_new_game(self, greeting: Greeting) -> Match:
        try:
            return await self.propose(self._config.ruleset)
        except Declined:
            if greeting.playing is None:
                raise
        raise Declined(
            Text("{name} is resuming an older game. For a new one, send them the line.", name=self._name)
        )

    async def _is_left_to_play(self, match: Match) -> bool:
        """Of a game that is over or resigned, only swap the last entries: the player knows its result."""
        with match.closed_on_error():
            self._carry_on(match)
            if not (match.table.ended or match.referee.notes):
                return True
            with _in_time():
                while match.state not in (State.FINISHED, State.CHEATED):
                    message: Head | Entry | Note = await self._expect(Head, Entry, Note)
                    match.receive(message)
        if match.state is State.CHEATED:
            return True
        match.close()
        return False

    def _carry_on(self, match: Match) -> Match:
        self._shared.look_again()
        if not match.table.ended:
            with suppress(ChicagoError):  # only a later `resume` needs it, and the game can go on
                match.journal.update_meta(resume_info=self._config.resume_info)
        match.connect(self._channel.send)
        return match

    def _begin(self, seat: Seat, first: Entry, secret: Secret) -> Match:
        config = self._config
        match = Match.begin(config.home, config.identity, seat, first, secret, config.resume_info)
        with match.closed_on_error():
            match.start(self._channel.send)
        return match

    def _answer(self, yes: bool) -> str:
        nonce = _nonce()
        self._channel.send(Answer(yes, nonce))
        return nonce

    async def _answer_to(self, wish: Resume | Proposal) -> str | None:
        """The guest's nonce, or None for a no."""
        self._channel.send(wish)
        answer = await self._expect(Answer)
        return answer.nonce if answer.yes else None

    async def _expect(self, *kinds: type[M]) -> M:
        while not isinstance(message := await self._channel.receive(), kinds):
            if not isinstance(message, Again | Head | Greeting):  # the last game's, crossing ours
                raise out_of_place()
        return message


def out_of_place() -> Damaged:
    return Damaged(Text("A message came out of order, or not at all."))


@contextmanager
def _in_time() -> Iterator[None]:
    """For what a program sends without asking its player."""
    with trio.move_on_after(REPLY_SECONDS) as deadline:
        yield
    if deadline.cancelled_caught:
        raise out_of_place()


def _nonce() -> str:
    return secrets.token_hex(32)
