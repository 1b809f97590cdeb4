"""Agreeing on a game over a new link: an old one to carry on, or a new one. The host leads."""

import secrets
from contextlib import suppress
from typing import TypeVar

import trio
from msgspec import Struct

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import Identity
from p2p_chicago.fairplay.records import OTHER, Entry, Offer, Party, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import offer_entry
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.events import AcceptRules, CarryOn, Notice, Player
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import MOST_LISTED, Again, Answer, Greeting, Head, Held, Proposal, Resume
from p2p_chicago.session.past import PastGame, past_games
from p2p_chicago.session.wire import Wire
from p2p_chicago.storage.copy import TranscriptCopy
from p2p_chicago.storage.home import Home
from p2p_chicago.storage.journal import Label, SeatTaken, Way
from p2p_chicago.text import Text, printable

M = TypeVar("M")

GREETING_SECONDS = 30


class Declined(ChicagoError):
    """The two players do not want the same game."""


class Terms(Struct, frozen=True):
    """Who sits down, and for what."""

    home: Home
    identity: Identity
    name: str
    #: Stored with the game, for `resume`.
    way: Way
    hosting: bool
    ruleset: Ruleset = STANDARD
    #: False for a bot, which nobody keeps waiting, and which nobody can ask to resign.
    attended: bool = True
    copy: TranscriptCopy | None = None


class Lobby:
    """Each method returns a match that is running over the wire. `current` is the one in hand, if any."""

    def __init__(self, terms: Terms, wire: Wire, player: Player) -> None:
        self._terms, self._wire, self._player = terms, wire, player
        self._name = printable(wire.peer.name)

    async def host(self, current: Match | None) -> Match:
        with trio.move_on_after(GREETING_SECONDS) as deadline:
            greeting = await self._expect(Greeting)
        if deadline.cancelled_caught:
            raise self.out_of_place()
        if current:
            held = Held(current.game, OTHER[current.seat])
            if held == greeting.playing or held in greeting.unfinished or not _over_or_void(current):
                if await self._answer_to(Resume(held, insists=True)):
                    return self._carry_on(current)
                raise Declined(Text("{name} does not carry on this game.", name=self._name))
            if not current.table.ended:
                current.journal.discard()
            return await self.propose(current.table.offer.ruleset)
        for past in self._worth_resuming(greeting):
            held = Held(past.id, OTHER[past.journal.seat])
            if await self._wants(past) and (match := await self._resume_if_agreed(past, held)):
                return match
            break
        return await self.propose(self._terms.ruleset)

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
        playing = Held(current.game, current.seat) if current else None
        unfinished = tuple(Held(past.id, past.journal.seat) for past in self._shared() if past.resumable)
        self._wire.send(Greeting(playing, unfinished[:MOST_LISTED]))
        while isinstance(wish := await self._expect(Resume, Proposal), Resume):
            if current and wish.held == playing:
                self._answer(True)
                return self._carry_on(current)
            if (not current or current.done) and (match := await self._take_up(wish.held)):
                return match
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
                    "{name} is hosting a new game instead of this one. Use `chicago join` to play it.",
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

    def _shared(self) -> list[PastGame]:
        return [
            past
            for past in past_games(self._terms.home)
            if past.summary.opponent_key == self._wire.peer.key and past.summary.result != "cheated"
        ]

    def _worth_resuming(self, greeting: Greeting) -> list[PastGame]:
        """The games that both hold and either has yet to finish, the likeliest first."""
        wanted, found = (greeting.playing, *greeting.unfinished), []
        for past in self._shared():
            held = Held(past.id, OTHER[past.journal.seat])
            # We may lack only the closing entries of a game that the guest has put away.
            if held in greeting.unfinished or (past.resumable and past.summary.result != "unfinished"):
                found.append((wanted.index(held) if held in wanted else len(wanted), past))
        return [past for _, past in sorted(found, key=lambda pair: pair[0])]

    async def _wants(self, past: PastGame) -> bool:
        if past.summary.result != "unfinished":
            return True
        return await self._player.confirm(CarryOn(self._name, past.id, past.summary.moves))

    async def _resume_if_agreed(self, past: PastGame, held: Held) -> Match | None:
        if not (match := self._open(past)):
            return None
        agreed = False
        try:
            agreed = bool(await self._answer_to(Resume(held, insists=False)))
        finally:
            if not agreed:
                match.put_away()
        return self._carry_on(match) if agreed else None

    async def _take_up(self, held: Held) -> Match | None:
        for past in self._shared():
            if (
                Held(past.id, past.journal.seat) == held
                and await self._wants(past)
                and (match := self._open(past))
            ):
                self._answer(True)
                return self._carry_on(match)
        return None

    def _open(self, past: PastGame) -> Match | None:
        try:
            return Match.resume(past.journal, self._terms.identity)
        except SeatTaken as taken:
            self._player.notify(Notice(taken.text))
            return None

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
            if not isinstance(message, Again | Head):  # the last game's, crossing a rematch
                raise self.out_of_place()
        return message


def _over_or_void(match: Match) -> bool:
    """No game exists before the guest's acceptance."""
    return match.closed or len(match.referee.entries) == 1


def _nonce() -> str:
    return secrets.token_hex(32)
