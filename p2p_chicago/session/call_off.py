"""Calling off (cancelling) an unfinished game, which needs both players to agree.

A willing player sends `Off`, and the game is called off once both have. Each then marks the saved game as
dropped, and stops listing it when they connect. If only one player has dropped the game, the other still
lists it, so `Off` is sent again. `Keep` refuses or withdraws an offer, and the game goes on. The secret
behind our cards is never deleted here, so the game can always still be played.
"""

from collections.abc import Callable
from functools import partial

import trio

from p2p_chicago.session.channel_and_ping import MessageChannel
from p2p_chicago.session.context import SessionContext
from p2p_chicago.session.events import AgreeToCallOff, Notice
from p2p_chicago.session.match import Match, State
from p2p_chicago.session.messages import Keep, Off
from p2p_chicago.session.open_games import SharedGames
from p2p_chicago.session.proposals import Ask
from p2p_chicago.text import Text, printable


class CallOffs:
    def __init__(
        self,
        session: SessionContext,
        channel: MessageChannel,
        games: SharedGames,
        ask: Ask,
        on_board_cleared: Callable[[Match], None],
    ) -> None:
        self._session = session
        self._channel = channel
        self._games = games
        self._ask = ask
        self._on_board_cleared = on_board_cleared
        #: The games for which we have sent `Off` on this link, and those that both sides agreed to call off.
        self._offered: set[str] = set()
        self._agreed: set[str] = set()
        self._questions: dict[str, trio.CancelScope] = {}
        # Send `Off` before the game's `Head` message, so the opponent is asked before the game is shown.
        games.before_head = self._offer_if_due

    @property
    def asking(self) -> bool:
        return bool(self._questions)

    def advance(self) -> None:
        """Send or withdraw our offers to call off, and stop asking about games that are no longer open."""
        for game, match in self._games.matches.items():
            self._offer_if_due(match)
            if game in self._questions and not self._games.is_open(match):
                self._questions.pop(game).cancel()

    def receive(self, message: Off | Keep) -> None:
        match = self._games.matches.get(message.game)
        # A game that has a result cannot be called off.
        if match is None or match.state is not State.PLAYING or match.over:
            return
        if isinstance(message, Keep):
            self._on_keep(match)
        elif self._is_willing(match):
            self._call_off(match)
        elif match.game in self._session.refused_call_offs:
            self._channel.send(Keep(match.game))
        elif not (self._session.policy.attended or self._session.config.yes):
            self._answer(match, False)
        elif match.game not in self._questions:
            question = AgreeToCallOff(printable(match.opponent.name), len(match.ledger.history))
            self._questions[match.game] = self._ask(question, partial(self._answer, match))

    def _offer_if_due(self, match: Match) -> None:
        if not self._is_willing(match):
            self._take_back(match)
        elif match.game not in self._offered:
            self._offered.add(match.game)
            self._channel.send(Off(match.game))
            if match.state is State.PLAYING:
                self._tell(
                    Text("Waiting for {name} to agree to call off your game.", name=match.opponent.name)
                )

    def _take_back(self, match: Match) -> None:
        if match.game in self._offered and not match.over:
            self._channel.send(Keep(match.game))
            self._tell(Text("Play has gone on, so the offer to call off has lapsed."))
        self._offered.discard(match.game)

    def _is_willing(self, match: Match) -> bool:
        """Whether we are willing to call off this game.

        Our offer expires at the game's next signed entry, or the opponent could wait to accept until they
        were losing.
        """
        if match.state is State.CHEATED:  # The opponent's program may not know that cheating ended the game.
            return True
        offered = self._session.call_off == (match.game, len(match.referee.entries))
        return (offered or match.game in self._games.dropped) and not match.over

    def _answer(self, match: Match, yes: bool) -> None:
        self._questions.pop(match.game, None)
        if yes:
            self._call_off(match)
            return
        self._session.refused_call_offs.add(match.game)
        self._channel.send(Keep(match.game))
        self._tell(Text("{name} asked to call off your game. It goes on.", name=match.opponent.name))

    def _call_off(self, match: Match) -> None:
        game = match.game
        if game in self._agreed:
            return
        match.journal.update_meta(dropped=True, kept_move=None)
        self._games.dropped.add(game)
        self._agreed.add(game)
        self._session.call_off = None
        if game not in self._offered:
            self._offered.add(game)
            self._channel.send(Off(game))
        on_the_board = match is self._session.match
        if on_the_board:
            self._session.clear_board()
        self._tell(Text("Your game with {name} is called off.", name=match.opponent.name))
        if on_the_board:
            self._on_board_cleared(match)

    def _on_keep(self, match: Match) -> None:
        if question := self._questions.pop(match.game, None):
            question.cancel()
            self._tell(Text("Play has gone on, so the offer to call off has lapsed."))
        if match.game not in self._offered:
            return
        self._offered.remove(match.game)
        # They withdrew their offer before our `Off` arrived. Retract that `Off`, or it would read as a new
        # offer.
        if match.game in self._agreed:
            self._channel.send(Keep(match.game))
        if match.game in self._games.dropped:
            match.journal.update_meta(dropped=False)
        self._games.dropped.discard(match.game)
        self._agreed.discard(match.game)
        self._session.call_off = None
        text = Text(
            "{name} wants to finish your game. You can carry on, or resign.", name=match.opponent.name
        )
        self._session.player.notify(Notice(text, warning=True))

    def _tell(self, text: Text) -> None:
        self._session.player.notify(Notice(text))
