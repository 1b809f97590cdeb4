"""The side that listens: who may take the seat, and which game is offered. It leads the negotiation."""

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.keys import fingerprint
from p2p_chicago.fairplay.records import Party
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.fairplay.signer import offer_entry
from p2p_chicago.rules import Ruleset
from p2p_chicago.session.conversation import Conversation, Declined, in_time, new_nonce, out_of_place
from p2p_chicago.session.events import AdmitKnown, NewGame
from p2p_chicago.session.match import COMPLETE, Match
from p2p_chicago.session.messages import Again, Answer, Greeting, Proposal, Resume
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.text import Text


class ListeningSide(Conversation):
    async def agree_on_a_game(self) -> Match:
        self._refuse_if_turned_away()
        with in_time():
            greeting = await self.expect(Greeting)
        if self.link.by_known_key:
            await self._admit(greeting)
        self.tokens.offer(self.channel)
        self.session.chat.send_kept(self.channel)
        if current := self.session.match:
            return await self._offer_game_in_hand(greeting, current)
        return await self._offer_old_game(greeting) or await self._offer_new_game(greeting)

    async def next_game(self, message: Again | Greeting | Proposal, driver: PlayerDriver) -> Match | None:
        match = driver.match
        if isinstance(message, Again):
            agreed = driver.rematch.receive(message)
            return await self._propose(match.table.offer.ruleset, match.game) if agreed else None
        if isinstance(message, Greeting) and match.state in COMPLETE:
            return await self._offer_another_game(message, match)
        raise out_of_place()

    def on_declined(self, declined: ChicagoError) -> None:
        self.session.warn(declined.text)

    def on_lost_before_a_game(self) -> None:
        self.session.shared = None
        self.connector.free_seat()

    async def wait_for_next_link(self) -> None:
        """At once: the opponent may call again before we notice that this link is dead."""

    async def _admit(self, greeting: Greeting) -> None:
        """A past opponent needs no invite, and could take the seat ahead of the friend who has it."""
        session, key = self.session, self.peer.key
        if session.policy.attended and session.driver is None and key not in session.admitted:
            question = AdmitKnown(self.name, fingerprint(key), self.shared.warn(greeting.unfinished))
            session.admitted[key] = await self.player.confirm(question)
            self._refuse_if_turned_away()

    def _refuse_if_turned_away(self) -> None:
        if self.link.by_known_key and self.session.admitted.get(self.peer.key) is False:
            raise Declined(Text("{name} was turned away. The seat is still free.", name=self.peer.name))

    async def _offer_game_in_hand(self, greeting: Greeting, current: Match) -> Match:
        held, void = self.shared.held(current), len(current.referee.entries) == 1
        if held in (greeting.playing, *greeting.unfinished) or not (void or current.state in COMPLETE):
            insists = not self.session.policy.attended
            if await self._answer_to(Resume(held, insists)):
                return self.carry_on(current)
            if insists:
                raise self._does_not_carry_on()
        elif void:  # our offer was never accepted. They could still do so, until they accept another
            match = await self._propose(current.table.offer.ruleset)
            current.journal.discard()
            return match
        return await self._offer_another_game(greeting, current)

    async def _offer_another_game(self, greeting: Greeting, current: Match) -> Match:
        """The dialler does not want the game on our board. A person is asked before another replaces it."""
        if self.session.policy.attended:
            self.shared.turn_down(current.game)
            self.shared.look_again()
            if match := await self._offer_old_game(greeting):
                return match
            question = NewGame(self.name, not current.over, self.shared.warn(greeting.unfinished))
            if not await self.shared.confirm_new_game(question, redialled=greeting.playing is not None):
                raise Declined(Text("You declined the game.")) if current.over else self._does_not_carry_on()
        return await self._propose(current.table.offer.ruleset)

    def _does_not_carry_on(self) -> Declined:
        return Declined(Text("{name} does not carry on this game.", name=self.name))

    async def _offer_old_game(self, greeting: Greeting) -> Match | None:
        held = self.shared.likeliest(greeting)
        if held is None or not (match := await self.shared.take_up(held)):
            return None
        with match.closed_on_error():
            agreed = await self._answer_to(Resume(held, insists=False))
        if not agreed:
            match.close()
        return match if agreed and await self.is_left_to_play(match) else None

    async def _offer_new_game(self, greeting: Greeting) -> Match:
        try:
            return await self._propose(self.config.ruleset)
        except Declined:
            if greeting.playing is None:
                raise
        raise Declined(
            Text("{name} is resuming an older game. For a new one, send them the line.", name=self.name)
        )

    async def _propose(self, ruleset: Ruleset, previous: str | None = None) -> Match:
        config, peer = self.config, self.peer
        if previous is None:
            self.shared.warn()
        nonce = await self._answer_to(Proposal(ruleset))
        if nonce is None:
            raise Declined(Text("{name} declined the game.", name=self.name))
        secret = Secret.generate()
        host, guest = Party(config.identity.key, config.name, new_nonce()), Party(peer.key, peer.name, nonce)
        first = offer_entry(config.identity, secret, ruleset, host, guest, previous)
        return self.begin("host", first, secret)

    async def _answer_to(self, wish: Resume | Proposal) -> str | None:
        """The dialler's nonce, or None for a no."""
        self.channel.send(wish)
        answer = await self.expect(Answer)
        return answer.nonce if answer.yes else None
