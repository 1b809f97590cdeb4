"""Agreeing on a game over a new link: an old one to carry on, or a new one. The host leads."""

import secrets
from contextlib import suppress
from typing import TypeVar

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.records import Entry, Note, Offer, Party, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import offer_entry
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.events import AcceptRules, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Again, Answer, Greeting, Head, Proposal, Resume
from p2p_chicago.session.reunion import Reunion
from p2p_chicago.session.terms import Terms
from p2p_chicago.session.wire import Wire
from p2p_chicago.storage.journal import Label
from p2p_chicago.text import Text, printable

M = TypeVar("M")

GREETING_SECONDS = 30


class Declined(ChicagoError):
    """The two players do not want the same game."""


class Lobby:
    """Each method returns a match that is running over the wire. `current` is the one in hand, if any."""

    def __init__(self, terms: Terms, wire: Wire, player: Player) -> None:
        self._terms, self._wire, self._player = terms, wire, player
        self._name = printable(wire.peer.name)
        self._reunion = Reunion(terms, wire.peer, player)

    async def host(self, current: Match | None) -> Match:
        with trio.move_on_after(GREETING_SECONDS) as deadline:
            greeting = await self._expect(Greeting)
        if deadline.cancelled_caught:
            raise self.out_of_place()
        if current is None:
            return await self._offer_old_game(greeting) or await self._offer_new_game(greeting)
        held, void = self._reunion.held(current), len(current.referee.entries) == 1
        if held in (greeting.playing, *greeting.unfinished) or not (void or current.closed):
            if await self._answer_to(Resume(held, insists=True)):
                return self._carry_on(current)
            raise Declined(Text("{name} does not carry on this game.", name=self._name))
        match = await self.propose(current.table.offer.ruleset)
        if void:  # no game exists before the guest's acceptance; but until now they could still claim it
            current.journal.discard()
        return match

    async def propose(self, ruleset: Ruleset, previous: str | None = None) -> Match:
        terms, peer = self._terms, self._wire.peer
        nonce = await self._answer_to(Proposal(ruleset))
        if nonce is None:
            raise Declined(Text("{name} declined the game.", name=self._name))
        secret = Secret.generate()
        host, guest = Party(terms.identity.key, terms.name, _nonce()), Party(peer.key, peer.name, nonce)
        return self._begin(
            "host", offer_entry(terms.identity, secret, ruleset, host, guest, previous), secret
        )

    async def guest(self, current: Match | None, agreed: Ruleset | None) -> Match:
        """`agreed` is a ruleset that the player has already accepted."""
        playing = self._reunion.held(current) if current else None
        self._wire.send(Greeting(playing, self._reunion.unfinished()))
        while isinstance(wish := await self._expect(Resume, Proposal), Resume):
            if current and wish.held == playing:
                self._answer(True)
                return self._carry_on(current)
            if (not current or current.done) and (match := await self._reunion.take_up(wish.held)):
                self._answer(True)
                if await self._is_left_to_play(match):
                    return match
                self._wire.send(Greeting(None, ()))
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
        terms, peer = self._terms, self._wire.peer
        if current and not current.table.ended:
            self._answer(False)
            raise Declined(
                Text(
                    "{name} is hosting a new game instead of this one. Ask them for the line to join it.",
                    name=self._name,
                )
            )
        if proposal.ruleset != agreed and not await self._player.confirm(
            AcceptRules(self._name, proposal.ruleset)
        ):
            self._answer(False)
            raise Declined(Text("You declined the game."))
        me = Party(terms.identity.key, terms.name, self._answer(True))
        first = await self._expect(Entry)
        match first.body.actions:
            case [Offer() as offer] if (
                (offer.ruleset, offer.guest, offer.host.key, offer.host.name)
                == (proposal.ruleset, me, peer.key, peer.name)
            ) and offer.previous_game in (None, current and current.game):
                return self._begin("guest", first, Secret.generate())
        raise Damaged(Text("The game that was signed is not the one that you accepted."))

    def out_of_place(self) -> Damaged:
        return Damaged(Text("A message came out of order, or not at all."))

    async def _offer_old_game(self, greeting: Greeting) -> Match | None:
        held = self._reunion.likeliest(greeting)
        if held is None or not (match := await self._reunion.take_up(held)):
            return None
        with match.put_away_on_error():
            agreed = await self._answer_to(Resume(held, insists=False))
        if not agreed:
            match.put_away()
        return match if agreed and await self._is_left_to_play(match) else None

    async def _offer_new_game(self, greeting: Greeting) -> Match:
        try:
            return await self.propose(self._terms.ruleset)
        except Declined:
            if greeting.playing is None:
                raise
        raise Declined(
            Text("{name} is resuming an older game. For a new one, send them the line.", name=self._name)
        )

    async def _is_left_to_play(self, match: Match) -> bool:
        """Of a game that has ended, only swap the closing entries: its result is no news to the player."""
        self._carry_on(match)
        if not match.table.ended:
            return True
        with match.put_away_on_error():
            while not match.done:
                message: Head | Entry | Note = await self._expect(Head, Entry, Note)
                match.hear(message)
        if match.referee.offence:
            return True
        match.put_away()
        return False

    def _carry_on(self, match: Match) -> Match:
        if not match.table.ended:
            with suppress(ChicagoError):  # only a later `resume` needs it, and the game can go on
                match.journal.relabel(Label(way=self._terms.way))
        match.connect(self._wire.send)
        return match

    def _begin(self, seat: Seat, first: Entry, secret: Secret) -> Match:
        terms = self._terms
        match = Match.begin(terms.home, terms.identity, seat, first, secret, terms.way)
        match.start(self._wire.send)
        return match

    def _answer(self, yes: bool) -> str:
        nonce = _nonce()
        self._wire.send(Answer(yes, nonce))
        return nonce

    async def _answer_to(self, wish: Resume | Proposal) -> str | None:
        """The guest's nonce, or None for a no."""
        self._wire.send(wish)
        answer = await self._expect(Answer)
        return answer.nonce if answer.yes else None

    async def _expect(self, *kinds: type[M]) -> M:
        while not isinstance(message := await self._wire.receive(), kinds):
            if not isinstance(message, Again | Head | Greeting):  # the last game's, crossing ours
                raise self.out_of_place()
        return message


def _nonce() -> str:
    return secrets.token_hex(32)
