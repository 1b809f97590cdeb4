"""The side that dials: it answers the other's offers, and decides when to call again or give up."""

import trio

from p2p_chicago.errors import ChicagoError
from p2p_chicago.fairplay.records import Entry, Offer, Party
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret import Secret
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.conversation import Conversation, Declined, new_nonce, out_of_place
from p2p_chicago.session.events import AcceptRules, NewGame, Question
from p2p_chicago.session.match import COMPLETE, Match
from p2p_chicago.session.messages import Again, Answer, Greeting, Proposal, Resume
from p2p_chicago.session.player_driver import PlayerDriver
from p2p_chicago.text import Text

#: The pauses before dialling again: after a message that made no sense, and after a declined game.
PAUSE_SECONDS = 2
DECLINED_PAUSE_SECONDS = 20


class DiallingSide(Conversation):
    async def agree_on_a_game(self) -> Match:
        current = self.session.match
        playing = self.shared.held(current) if current else None
        self.session.chat.send_kept(self.channel)
        self.channel.send(Greeting(playing, self.shared.unfinished()))
        while isinstance(wish := await self.expect(Resume, Proposal), Resume):
            if current and wish.held == playing:
                self._answer(yes=True)
                return self.carry_on(current)
            may_swap = not current or current.state in COMPLETE or self.session.policy.attended
            if may_swap and (match := await self.shared.take_up(wish.held)):
                self._answer(yes=True)
                if await self.is_left_to_play(match):
                    return match
                self.shared.look_again()
                self.channel.send(Greeting(playing, self.shared.unfinished()))
                continue
            self._answer(yes=False)
            if wish.insists:
                raise Declined(
                    Text(
                        "{name} is resuming game {game}. Resume it too, or ask them to host a new game.",
                        name=self.name,
                        game=wish.held.game[:8],
                    )
                )
        assert isinstance(wish, Proposal)
        return await self._consider(wish)

    async def next_game(self, message: Again | Greeting | Proposal, driver: PlayerDriver) -> Match | None:
        if isinstance(message, Again):
            # Only the other side proposes, so offers that cross make one game.
            if driver.rematch.receive(message):
                self.channel.send(message)
            return None
        if isinstance(message, Proposal) and driver.match.table.ended:
            return await self._consider(message)
        raise out_of_place()

    def on_declined(self, declined: ChicagoError) -> None:
        if self.session.stays_at_the_board:
            self.session.warn(declined.text)
        else:
            self.session.leave(declined)

    def on_lost_before_a_game(self) -> None:
        if not self.channel.left:
            return
        # The friend token comes as soon as we are let in, so without it we were turned away.
        if self.tokens.applies(self.channel) and not self.tokens.taken:
            text = Text("{name} did not let you in. Ask them for their code or invite.", name=self.peer.name)
        else:
            text = Text("{name} left before the game began, or declined it.", name=self.peer.name)
        self.session.leave(ChicagoError(text))

    async def wait_for_next_link(self) -> None:
        await self.over.wait()
        match = self.session.match
        if self.channel.left and match and match.state in COMPLETE:
            await trio.sleep_forever()  # if they host again, it is for whoever gets the new invite
        if self.trouble:
            await trio.sleep(DECLINED_PAUSE_SECONDS if isinstance(self.trouble, Declined) else PAUSE_SECONDS)

    async def _consider(self, proposal: Proposal) -> Match:
        config, peer, current = self.config, self.peer, self.session.match
        if current and not (current.table.ended or self.session.policy.attended):
            self._answer(yes=False)
            raise Declined(
                Text(
                    "{name} is hosting a new game instead of this one. Ask them for the line to join it.",
                    name=self.name,
                )
            )
        question = self._question_before(proposal.ruleset)
        if question and not await self.shared.confirm_new_game(question, redialled=current is not None):
            self._answer(yes=False)
            raise Declined(Text("You declined the game."))
        me = Party(config.identity.key, config.name, self._answer(yes=True))
        first = await self.expect(Entry)
        match first.body.actions:
            case [Offer() as offer] if (
                (offer.ruleset, offer.guest, offer.host.key, offer.host.name)
                == (proposal.ruleset, me, peer.key, peer.name)
            ) and offer.previous_game in (None, current and current.game):
                return self.begin("guest", first, Secret.generate())
        raise Damaged(Text("The game that was signed is not the one that you accepted."))

    def _question_before(self, ruleset: Ruleset) -> Question | None:
        driver = self.session.driver
        if driver and ruleset == driver.rematch.agreed_ruleset:
            return None
        warnings = self.shared.warn()
        if not self.session.policy.attended or ruleset not in (STANDARD, self.shared.last_rules()):
            return AcceptRules(self.name, ruleset, warnings)
        if driver or warnings:
            return NewGame(self.name, instead=bool(driver and not driver.match.over), warnings=warnings)
        return None

    def _answer(self, *, yes: bool) -> str:
        nonce = new_nonce()
        self.channel.send(Answer(yes, nonce))
        return nonce
