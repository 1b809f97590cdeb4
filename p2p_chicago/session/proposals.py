"""Agreeing on a new game, be it the first or a rematch.

Whoever wants a game sends a proposal, which stands until it is answered or withdrawn. A proposal is answered
only by a player who wants a game too, and only when no game is unfinished. If both sides propose at once,
only the proposal that ranks first (see `_outranks`) is answered. After a yes, the proposer signs the game's
first entry.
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
        #: The proposed game that we accepted, and our answer, until the proposer sends the game's first
        #: entry.
        self._accepted: tuple[Proposal, Answer] | None = None

    @property
    def unanswered(self) -> bool:
        """Whether we have proposed a game and are waiting for the opponent's answer."""
        return self._ours is not None and self._question is None

    def propose(self) -> None:
        """Propose a game if our player wants one, unless a proposal is already pending or accepted.

        A host waiting for guests proposes even if the guest has, since the host chooses the rules.
        """
        wish = self._session.wish
        if wish is None or self._ours or self._accepted or (self._theirs and not wish.table):
            return
        # The computer opponent has no rules of its own to propose, so it only answers.
        if wish.ruleset or self._session.policy.remote:
            self._ours = Proposal(wish.ruleset or last_rules(self._games.past), _new_nonce(), wish.table)
            self._channel.send(self._ours)

    def advance(self) -> None:
        """Take the next step towards a new game: propose, ask our player, or answer the opponent.

        Call this whenever the two players have no unfinished game.
        """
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
        """Withdraw our proposal of a new game, because an unfinished game has turned up.

        The opponent's proposal is kept, in case the unfinished game turns out to be over.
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
        """The question to ask before accepting a game under `ruleset`, or None to accept at once.

        A person is asked only about unfamiliar rules, or about an opponent whom we have warned them of.
        """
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
        # The opponent answered a proposal that we have since withdrawn.
        if ours is None or answer.proposal != ours.nonce:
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
        """Give up on a new game, because a player declined it.

        If a finished game is still shown, the two stay connected and can chat. Otherwise we hang up.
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
