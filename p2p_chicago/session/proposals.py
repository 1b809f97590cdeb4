"""Agreeing on a new game, be it the first or a rematch.

Whoever wants one sends a proposal, which stands until it is answered or withdrawn. A proposal is answered
only by a player who wants a game too, and only when no game is open. If two cross, one outranks the other,
and that one alone is answered. Its sender then writes entry 0.
"""

import secrets
from collections.abc import Callable

import trio

from p2p_chicago.fairplay.records import Entry, Offer, Party, Seat
from p2p_chicago.fairplay.refusals import Damaged
from p2p_chicago.fairplay.secret_shuffle import Secret
from p2p_chicago.fairplay.signer import offer_entry
from p2p_chicago.rules import STANDARD, Ruleset
from p2p_chicago.session.channel_and_ping import MessageChannel
from p2p_chicago.session.context import Declined, SessionContext, Wish
from p2p_chicago.session.events import AcceptRules, NewGame, Question
from p2p_chicago.session.match import Match
from p2p_chicago.session.messages import Answer, Proposal, ProposalMessage, Withdraw, out_of_place
from p2p_chicago.session.open_games import SharedGames
from p2p_chicago.storage.history import last_rules
from p2p_chicago.text import Text, printable

#: Puts a question to the player in the background, and calls back with the answer unless it is cancelled.
Ask = Callable[[Question, Callable[[bool], None]], trio.CancelScope]


class Proposals:
    def __init__(
        self, session: SessionContext, channel: MessageChannel, games: SharedGames, ask: Ask
    ) -> None:
        self._session = session
        self._config = session.config
        self._channel = channel
        self._peer = channel.peer
        self._games = games
        self._ask = ask
        self._ours: Proposal | None = None
        self._theirs: Proposal | None = None
        self._question: trio.CancelScope | None = None
        #: The proposal that we said yes to, and our answer, until its entry 0 comes.
        self._accepted: tuple[Proposal, Answer] | None = None

    @property
    def unanswered(self) -> bool:
        """Whether our proposal waits for the other player."""
        return self._ours is not None and self._question is None

    def propose(self) -> None:
        """Send a proposal if the player wants a game, and no proposal that would do is standing."""
        wish = self._session.wish
        if wish is None or self._ours or self._accepted or (self._theirs and not wish.table):
            return
        if wish.ruleset or self._session.policy.remote:  # The computer only answers.
            self._ours = Proposal(wish.ruleset or last_rules(self._games.past), _new_nonce(), wish.table)
            self._channel.send(self._ours)

    def advance(self) -> None:
        """Propose, ask the player or answer, whichever is due. Call this whenever no game is open."""
        self.propose()
        theirs = self._theirs
        wish = self._session.wish
        if theirs is None or self._question or (self._ours and self._outranks(self._ours, theirs)):
            return
        if wish is None:
            if self._session.driver:
                self._session.driver.tell_rematch_offer(mine=False)
        elif question := self._question_before(theirs.ruleset, wish):
            self._question = self._ask(question, self._answer)
        else:
            self._answer(True)

    def withdraw(self) -> None:
        """Withdraw our proposal, because a game is open.

        The opponent's stays, since that game may prove over.
        """
        self._stop_asking()
        if self._ours:
            self._ours = None
            self._channel.send(Withdraw())

    def decline(self) -> None:
        if theirs := self._theirs:
            self._end_both()
            self._channel.send(Answer(theirs.nonce, False, _new_nonce(), None))

    def receive(self, message: ProposalMessage) -> None:
        if isinstance(message, Answer):
            self._on_answer(message)
            return
        self._stop_asking()
        self._accepted = None
        self._theirs = message if isinstance(message, Proposal) else None

    def begin_as_guest(self, first: Entry) -> None:
        if self._accepted is None:
            raise out_of_place()
        proposal, answer = self._accepted
        self._accepted = None
        host = Party(self._peer.key, self._peer.name, proposal.nonce)
        guest = Party(self._config.identity.key, self._config.name, answer.nonce)
        match first.body.actions:
            case [Offer() as offer] if (offer.ruleset, offer.host, offer.guest) == (
                proposal.ruleset,
                host,
                guest,
            ):
                if offer.previous_game in (None, answer.previous):
                    self._begin("guest", first, Secret.generate())
                    return
        raise Damaged(Text("The game that was signed is not the one that you accepted."))

    def _outranks(self, ours: Proposal, theirs: Proposal) -> bool:
        our_rank = not ours.table, self._config.identity.key, ours.nonce
        return our_rank < (not theirs.table, self._peer.key, theirs.nonce)

    def _question_before(self, ruleset: Ruleset, wish: Wish) -> Question | None:
        """A person is asked only about rules that are new to them, or about an opponent with a past."""
        session = self._session
        name = printable(self._peer.name)
        if ruleset == wish.ruleset:
            return None
        if not session.policy.attended or ruleset not in (STANDARD, last_rules(self._games.past)):
            return AcceptRules(name, ruleset, session.warnings)
        return NewGame(name, session.warnings) if session.warnings else None

    def _answer(self, yes: bool) -> None:
        theirs = self._theirs
        assert theirs
        if not yes:
            self.decline()
            self._give_up(Text("You declined the game."))
            return
        self._end_both()
        answer = Answer(theirs.nonce, True, _new_nonce(), self._last_game())
        self._accepted = theirs, answer
        self._channel.send(answer)

    def _on_answer(self, answer: Answer) -> None:
        ours = self._ours
        if ours is None or answer.proposal != ours.nonce:  # The answer crossed our withdrawal on the way.
            self._stop_asking()
            self._theirs = None
            return
        self._end_both()
        if not answer.yes:
            self._give_up(Text("{name} declined the game.", name=self._peer.name))
            return
        if self._games.open_games or not self._games.settled:
            raise out_of_place()
        config = self._config
        secret = Secret.generate()
        host = Party(config.identity.key, config.name, ours.nonce)
        guest = Party(self._peer.key, self._peer.name, answer.nonce)
        previous = answer.previous if answer.previous == self._last_game() else None
        self._begin("host", offer_entry(config.identity, secret, ours.ruleset, host, guest, previous), secret)

    def _begin(self, seat: Seat, first: Entry, secret: Secret) -> None:
        config = self._config
        self._games.add(Match.begin(config.home, config.identity, seat, first, secret, config.resume_info))

    def _give_up(self, why: Text) -> None:
        """Give up on a new game.

        With a result on the board the two can stay and talk; otherwise they part.
        """
        session = self._session
        if session.driver is None:
            raise Declined(why)
        session.wish = None
        session.driver.forget_rematch_offers()
        session.warn(why)

    def _last_game(self) -> str | None:
        return self._session.match.game if self._session.match else None

    def _end_both(self) -> None:
        self._stop_asking()
        self._ours = None
        self._theirs = None

    def _stop_asking(self) -> None:
        if self._question:
            self._question.cancel()
        self._question = None


def _new_nonce() -> str:
    return secrets.token_hex(32)
