"""All that passes between a session and its player, who is a person at a screen or a bot."""

from enum import Enum, auto
from typing import Literal, Protocol

from msgspec import Struct

from p2p_chicago.fairplay.outcome import Outcome
from p2p_chicago.fairplay.records import Seat
from p2p_chicago.net.link.via import Via
from p2p_chicago.rules import Move, Recap, Ruleset, Son, View
from p2p_chicago.storage.history import Score
from p2p_chicago.text import Text

LONGEST_CHAT = 300


# Events: what the player is told.


class SessionState(Enum):
    """How a session stands. `states.py` has the steps between these states."""

    #: No link, and no game on the board.
    WAITING = auto()
    NEGOTIATING = auto()
    PLAYING = auto()
    #: A game is on the board, and the opponent is not connected.
    AWAY = auto()
    #: Nothing is left to play, whether or not the opponent is connected.
    RESULT = auto()
    LEAVING = auto()


#: `away`: they have not come yet. `quiet`: nothing heard for a while. `offline`: reconnecting.
#: `left`: they said goodbye.
LinkState = Literal["away", "online", "quiet", "offline", "left"]


class StateChanged(Struct, frozen=True):
    """How the session now stands. It comes just before the event that caused it."""

    state: SessionState
    link: LinkState


class OfferedRoute(Struct, frozen=True):
    """One way to reach the host, and who can use it."""

    address: str
    reach: Text


class Listening(Struct, frozen=True):
    """The host waits. The line to send is `chicago join {invite}`. It comes again when the code changes."""

    port: int
    invite: str
    routes: tuple[OfferedRoute, ...]
    #: What else to try, when no route can be reached from the internet.
    advice: Text | None = None
    #: A short code that stands for the invite.
    code: str | None = None
    #: The host's own server, without which the code is of no use.
    mailbox: str | None = None


class Notice(Struct, frozen=True):
    """A sentence for the log or the waiting screen."""

    text: Text
    warning: bool = False
    #: It is about reaching the opponent, and no longer holds once they are connected.
    until_linked: bool = False


class Met(Struct, frozen=True):
    """A new opponent has proved their key, and the link is up. `name` is already safe to print."""

    name: str
    fingerprint: str
    route_text: Text
    #: None against the computer.
    via: Via | None = None


class RouteChanged(Struct, frozen=True):
    """The link has left its relay, or has come back by another kind of route than before."""

    route_text: Text
    via: Via


class LinkChanged(Struct, frozen=True):
    """The link to an opponent who has already been `Met` is in a new state."""

    state: LinkState


class Began(Struct, frozen=True):
    """A game is dealt or taken up again. An `Updated` follows at once."""

    game: str
    you: Son
    names: dict[Son, str]
    resumed: bool
    score: Score
    #: Whether a hint was taken before the game was put aside.
    hinted: bool = False


class Updated(Struct, frozen=True):
    """The game moved on. What is new is the end of `view.history`, a turned tile or a drawn card."""

    view: View


class Said(Struct, frozen=True):
    """A line of chat, already safe to print. Our own lines come back this way once sent."""

    name: str
    text: str
    mine: bool


class Ended(Struct, frozen=True):
    """The game is over and its transcript has been read back from the disk and verified."""

    game: str
    you: Son
    names: dict[Son, str]
    winner: Son | None
    resigned: Son | None
    #: None if somebody resigned before the deal.
    recap: Recap | None
    transcript: str
    #: How many signed entries the transcript holds.
    entries: int
    #: The score against this opponent, this game included.
    score: Score
    hinted: bool = False


class Decided(Struct, frozen=True):
    """The game has no ending, but who wins is settled: by a resignation, or by a lead out of reach."""

    game: str
    you: Son
    names: dict[Son, str]
    outcome: Outcome


class KeptMoveChanged(Struct, frozen=True):
    """The player's move is saved, and is signed once the opponent is back. None: it was taken back."""

    move: Move | None


class BoardCleared(Struct, frozen=True):
    """The game on the board has been called off. A `Notice` that says so follows."""


class RematchOffered(Struct, frozen=True):
    mine: bool


class Cheated(Struct, frozen=True):
    """The session ends here; the transcript proves `offence` to anybody."""

    name: str
    offence: Text
    transcript: str
    seat: Seat
    fingerprint: str
    #: Our own key signed it, as can happen after going back to an old backup.
    by_you: bool


Event = (
    StateChanged
    | Listening
    | Notice
    | Met
    | RouteChanged
    | LinkChanged
    | Began
    | Updated
    | Said
    | Ended
    | Decided
    | KeptMoveChanged
    | BoardCleared
    | RematchOffered
    | Cheated
)


# Questions: answered yes or no.


class CheckPhrase(Struct, frozen=True):
    """A first contact without an invite: does the friend see the same words?"""

    #: Both are None for a guest, who learns who the host is only once let in.
    name: str | None
    fingerprint: str | None
    phrase: str
    #: The name is known, but with another key.
    new_key: bool


class AcceptRules(Struct, frozen=True):
    """Asked of whoever answers a proposal. A person is asked only about rules that are new to them."""

    name: str
    ruleset: Ruleset
    #: Warnings about this opponent's past. Each has just been told as a `Notice`.
    warnings: tuple[Text, ...] = ()


class AdmitKnown(Struct, frozen=True):
    """Asked of a person who hosts: a past opponent has come without the invite."""

    name: str
    fingerprint: str
    #: As in `AcceptRules`.
    warnings: tuple[Text, ...]


class AgreeToCallOff(Struct, frozen=True):
    """The opponent offers to call off the game. On a no, it goes on."""

    name: str
    moves: int


class NewGame(Struct, frozen=True):
    """Asked of a person before a deal with the usual rules, if they may not want one."""

    name: str
    #: As in `AcceptRules`.
    warnings: tuple[Text, ...] = ()
    #: Whether their game has just been called off.
    called_off: bool = False


Question = CheckPhrase | AcceptRules | AdmitKnown | AgreeToCallOff | NewGame


# Intents: what the player may do at any time.


class Say(Struct, frozen=True):
    text: str


class Resign(Struct, frozen=True):
    pass


class TakeBack(Struct, frozen=True):
    """Withdraw the kept move, unless it has been signed."""


class TookHint(Struct, frozen=True):
    """Mark the game, so that a win does not count as beating the computer."""


class Rematch(Struct, frozen=True):
    """Offer a rematch, or accept the opponent's. It counts only after `Ended`."""


class CallOff(Struct, frozen=True):
    """Offer to call off the game on the board. The offer lapses at the next move."""


class TypedCode(Struct, frozen=True):
    """At an open table: call this code, invite or address as well. It never reaches the session."""

    line: str


class Leave(Struct, frozen=True):
    """End the session. An unfinished game is kept for `resume`."""


Intent = Say | Resign | TakeBack | TookHint | Rematch | CallOff | TypedCode | Leave


class Player(Protocol):
    """The session cancels `choose` and `confirm` when their answer is no longer wanted."""

    def notify(self, event: Event) -> None: ...

    async def choose(self, view: View) -> Move:
        """Return one of `view.legal_moves()`. It is asked even when there is only one."""

    async def confirm(self, question: Question) -> bool: ...

    async def next_intent(self) -> Intent:
        """Wait for the next intent. It is awaited throughout the session, beside the other two."""


class SessionResult(Struct, frozen=True):
    """How the last game of a session stood when the player left."""

    verdict: Literal["finished", "unfinished", "cheated"]
    #: None when no game was begun.
    game: str | None
    #: Whether we resigned an unfinished game, or won it by their resignation. It then needs no resuming.
    resigned: bool = False
