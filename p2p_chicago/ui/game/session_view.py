"""Tracks a session's state from its events, and puts each event in sentences for the player."""

import re
import time
from collections.abc import Callable
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from p2p_chicago.language.i18n import _, plural, tr
from p2p_chicago.rules import Discard, Move, Overtime, Son, Trick, View
from p2p_chicago.session.events import (
    Began,
    BoardCleared,
    Cheated,
    Decided,
    Ended,
    Event,
    KeptMoveChanged,
    LinkChanged,
    LinkState,
    Listening,
    Met,
    Notice,
    RematchOffered,
    RouteChanged,
    Said,
    SessionState,
    StateChanged,
    Updated,
)
from p2p_chicago.storage.game_meta import Who
from p2p_chicago.text import LONGEST_NAME, Text
from p2p_chicago.ui.wording.moves import Perspective, tell_played, tell_settlement
from p2p_chicago.ui.wording.need_to_win import tell_out_of_reach
from p2p_chicago.ui.wording.results import tell_cheating, tell_decided, tell_winner

#: What picks a sentence's colour: the player whom it is about, or else whether it is a warning.
Tone = Son | Literal["plain", "warning"]


class Sentence(Struct, frozen=True):
    text: str
    tone: Tone = "plain"


class SessionView:
    """What a display knows of a session (the connection, the board, the result), updated by `follow`."""

    def __init__(
        self, longest_name: int = 2 * LONGEST_NAME, now: Callable[[], float] = time.monotonic
    ) -> None:
        self.longest_name = longest_name
        self._now = now
        #: ((game id, number of moves played), the time when that number was first seen): times the opponent.
        self._last_move = ("", 0), now()
        self.perspective = Perspective("tony", {"tony": "Tony", "tino": "Tino"})
        #: `state` and `link` come from the last `StateChanged` event. Lessons, puzzles and practice send
        #: none, so `link` starts as "online".
        self.state = SessionState.WAITING
        self.link: LinkState = "online"
        self.opponent = ""
        #: Against the computer, nothing is said of the connection, and there is no chat.
        self.against_computer = False
        self.via: str | None = None
        self.listening: Listening | None = None
        self.began: Began | None = None
        self.view: View | None = None
        self.ended: Ended | None = None
        self.cheated: Cheated | None = None
        #: The result, if it is certain before the game has ended, as after a resignation or an unbeatable
        #: lead.
        self.decided: Decided | None = None
        #: A move chosen while the opponent is disconnected. It is played when the opponent reconnects.
        self.kept_move: Move | None = None
        #: Who has offered a rematch.
        self.offers: set[Who] = set()

    @property
    def playing(self) -> bool:
        return self.state in (SessionState.PLAYING, SessionState.AWAY)

    @property
    def alone(self) -> bool:
        """Whether we are waiting for the friend to connect, or to reconnect to an unfinished game."""
        return self.state in (SessionState.WAITING, SessionState.AWAY)

    @property
    def resigned(self) -> bool:
        """Whether a player has resigned, even if the two have not both signed the game's end yet."""
        return self.decided is not None and self.decided.outcome.by == "resignation"

    @property
    def unfinished(self) -> str | None:
        """The id of the current game if it has not ended, and so can be resumed later; else None."""
        return self.began.game if self.began and not (self.ended or self.cheated or self.resigned) else None

    @property
    def thinking_seconds(self) -> float:
        """How long the opponent has had to move; 0 unless it is their turn."""
        if not (self.playing and self.view) or self.view.position.actor == self.view.you:
            return 0
        return self._now() - self._last_move[1]

    def tell_thinking(self) -> str:
        """Say how long the opponent has thought; "" in the first minute, or if the opponent is not online."""
        minutes = int(self.thinking_seconds // 60)
        if not minutes or self.link != "online":
            return ""
        return plural(
            "{name} has been thinking for {n} minute.",
            "{name} has been thinking for {n} minutes.",
            minutes,
            name=self.perspective.names[self.perspective.far],
        )

    def follow(self, event: Event) -> list[Sentence]:
        told = self._follow(event)
        return [] if self.against_computer and isinstance(event, Met | LinkChanged | RematchOffered) else told

    def _follow(self, event: Event) -> list[Sentence]:
        match event:
            case StateChanged():
                self.state = event.state
                self.link = event.link
                return []
            case Listening():
                again = self.listening is not None
                self.listening = event
                return plainly(*(tell_code(event) if again else tell_listening(event)))
            case Notice(text, warning):
                return [Sentence(tr(text), "warning" if warning else "plain")]
            case Met(name, _fingerprint, route, via):
                self.opponent = name
                self.via = via
                return plainly(_("Connected to {name}: {route}.", name=name, route=route))
            case RouteChanged(route, via):
                self.via = via
                if via == "direct":
                    return plainly(_("The connection is now direct."))
                return plainly(_("The connection now goes {route}.", route=route))
            case LinkChanged(state):
                if state == "left":
                    self.offers.clear()
                return [Sentence(self.tell_link(), "plain" if state == "online" else "warning")]
            case Began():
                return self._begin(event)
            case Updated(view):
                return self._update(view)
            case Said(name, text):
                return plainly(_("{name} says: {text}", name=name, text=text))
            case Ended():
                self.ended = event
                self.kept_move = None
                self.perspective = Perspective.of(event.you, event.names, self.longest_name)
                return plainly(tell_winner(event, self.perspective))
            case Decided():
                self.decided = event
                # A game won by an unbeatable lead can still be played to its end, so a pending move stays.
                if event.outcome.by == "resignation":
                    self.kept_move = None
                return plainly(tell_decided(event))
            case KeptMoveChanged(move):
                self.kept_move = move
                if move is None:
                    return plainly(_("Your move is taken back."))
                kept = _("Your move is kept, and is played when {name} is back.", name=self.opponent)
                return plainly(kept, *filter(None, [self.tell_why_the_tile_waits()]))
            case BoardCleared():
                self.began = None
                self.view = None
                self.decided = None
                self.kept_move = None
                return []
            case RematchOffered(mine):
                self.offers.add("you" if mine else "opponent")
                name = self.perspective.names[self.perspective.near if mine else self.perspective.far]
                return plainly(_("{name} offers a rematch.", name=name))
            case Cheated():
                self.cheated = event
                return [Sentence(line, "warning") for line in tell_cheating(event)]

    def why_no_move(self) -> Text:
        if self.kept_move:
            return Text("Your move is kept. To change it, first type undo.")
        if self.ended:
            return Text("The game is over. Type rematch, replay, analyse, share or quit.")
        return (
            Text("The game is over.") if self.state is SessionState.RESULT else Text("It is not your turn.")
        )

    def tell_keeping(self) -> str:
        """Say that a move made while the opponent is disconnected can be taken back; "" at other times."""
        if self.state is not SessionState.AWAY:
            return ""
        return _(
            "You can take your move back until {name} is here, unless it wins the game.",
            name=self.perspective.names[self.perspective.far],
        )

    def tell_why_the_tile_waits(self) -> str:
        """Explain why the player cannot place a tile until the opponent reconnects; "" if that is not so."""
        view = self.view
        if self.state is not SessionState.AWAY or view is None or view.position.mover != view.you:
            return ""
        name = self.perspective.names[self.perspective.far]
        card = view.position.pending or self.kept_move
        if isinstance(card, Trick) and not isinstance(card, Overtime):
            return _("Your tile must wait until {name} has answered your card.", name=name)
        if isinstance(card, Discard | Overtime) or (card is None and view.position.phase == "place"):
            return _("Your tile must wait: you cannot draw your next card without {name}.", name=name)
        return ""

    def tell_link(self) -> str:
        name = self.opponent
        match self.link:
            case "online":
                return _("{name} is back.", name=name)
            case "away":
                return _(
                    "{name} is not here yet. You can write to them, resign, or on your turn choose a move.",
                    name=name,
                )
            case "quiet":
                return _("No news from {name}. The connection may be down.", name=name)
            case "offline" if not self.playing:
                return _("The connection to {name} is lost.", name=name)
            case "offline":
                return _("The connection to {name} is lost. Reconnecting; the game is saved.", name=name)
        if self.playing:
            return _("{name} has left. The game is saved: wait, or leave and resume later.", name=name)
        return _("{name} has left.", name=name)

    def _begin(self, began: Began) -> list[Sentence]:
        self.began = began
        self.perspective = Perspective.of(began.you, began.names, self.longest_name)
        self.view = None
        self.ended = None
        self.decided = None
        self.offers = set()
        self.opponent = began.names[self.perspective.far]
        if began.resumed:
            away = [self.tell_link()] if self.link == "away" else []
            return plainly(_("The game goes on."), *away)
        return plainly(_("New game. {name} starts.", name=self.perspective.names["tony"]))

    def _update(self, view: View) -> list[Sentence]:
        told: list[tuple[Son | None, str]] = []
        if self.view is None:
            dealt = view.history[0].before if view.history else view.position
            told += [
                (result.winner, tell_settlement(self.perspective, result))
                for result in dealt.settled.values()
            ]
        for played in view.history[moves_in_common(self.view, view) :]:
            told += tell_played(self.perspective, played)
        if decided := tell_out_of_reach(
            self.perspective, view.position, self.view.position if self.view else None
        ):
            told.append((view.position.leader, decided))
        self.view = view
        self.kept_move = None
        moves = (self.began.game if self.began else "", len(view.history))
        # A reconnection repeats the same position, which must not restart the opponent's thinking time.
        if moves != self._last_move[0]:
            self._last_move = moves, self._now()
        return [Sentence(text, son or "plain") for son, text in told]


def moves_in_common(before: View | None, after: View) -> int:
    """How many opening moves the two views share. `after` may replace moves of `before`, as after an undo."""
    pairs = zip(before.history if before else (), after.history, strict=False)
    return sum(1 for _pair in takewhile(lambda pair: pair[0].move == pair[1].move, pairs))


def plainly(*lines: str) -> list[Sentence]:
    return [Sentence(line) for line in lines]


def join_line(code_or_invite: str, mailbox: str | None = None) -> str:
    if mailbox is None:
        return f"chicago join {code_or_invite}"
    # Quote the server's URL with double quotes, which bash, zsh, cmd and PowerShell all understand.
    quote = "" if re.fullmatch(r"[\w:/.-]+", mailbox) else '"'
    return f"chicago join {code_or_invite} --mailbox {quote}{mailbox}{quote}"


def tell_code(listening: Listening) -> list[str]:
    if not listening.code:
        return []
    line = join_line(listening.code, listening.mailbox)
    return [_("Read this code to your friend, who types:"), "", f"    {line}", ""]


def tell_listening(listening: Listening) -> list[str]:
    return [
        *tell_code(listening),
        _("Or send them this long invite:") if listening.code else _("Send this line to your friend:"),
        "",
        f"    {join_line(listening.invite)}",
        "",
        *(f"  {route.address}  {tr(route.reach)}" for route in listening.routes),
        *([tr(listening.advice)] if listening.advice else []),
        _("Waiting for your friend on port {port}.", port=listening.port)
        if listening.port
        else _("Waiting for your friend."),
    ]
