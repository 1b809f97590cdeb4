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
    """The state of a session. `states.py` lists the transitions between these states."""

    #: No opponent is connected, and no game is shown.
    WAITING = auto()
    NEGOTIATING = auto()
    PLAYING = auto()
    #: An unfinished game is shown, and the opponent is not connected.
    AWAY = auto()
    #: The game shown is over. The opponent may or may not be connected.
    RESULT = auto()
    LEAVING = auto()


#: The connection to the opponent. `away`: not made yet. `quiet`: nothing received for a while. `offline`:
#: lost, and we are reconnecting. `left`: the opponent said goodbye.
LinkState = Literal["away", "online", "quiet", "offline", "left"]


class StateChanged(Struct, frozen=True):
    """The session or its connection has a new state. Sent just before the event that caused the change."""

    state: SessionState
    link: LinkState


class OfferedRoute(Struct, frozen=True):
    """One way to reach the host, and who can use it."""

    address: str
    reach: Text


class Listening(Struct, frozen=True):
    """We are hosting, and wait for a friend to run `chicago join {invite}`.

    This event is sent again whenever the short code changes.
    """

    port: int
    invite: str
    routes: tuple[OfferedRoute, ...]
    #: Advice for the host, if none of `routes` can be reached from the internet.
    advice: Text | None = None
    #: A short code that stands for the invite.
    code: str | None = None
    #: The URL of the host's own server for codes, if any. The guest must give it along with the code.
    mailbox: str | None = None


class Notice(Struct, frozen=True):
    """A sentence for the log or the waiting screen."""

    text: Text
    warning: bool = False
    #: True if the notice is about reaching the opponent, and is out of date once they are connected.
    until_linked: bool = False


class Met(Struct, frozen=True):
    """A new opponent has proved their key, and the link is up. `name` is already safe to print."""

    name: str
    fingerprint: str
    route_text: Text
    #: Whether the connection is direct, relayed or proxied. None against the computer.
    via: Via | None = None


class RouteChanged(Struct, frozen=True):
    """The connection has moved from a relay to a direct route, or was remade by another kind of route."""

    route_text: Text
    via: Via


class LinkChanged(Struct, frozen=True):
    """The link to an opponent who has already been `Met` is in a new state."""

    state: LinkState


class Began(Struct, frozen=True):
    """A game is dealt or resumed. An `Updated` event follows at once."""

    game: str
    you: Son
    names: dict[Son, str]
    resumed: bool
    score: Score
    #: Whether the player took a hint in this game before it was resumed.
    hinted: bool = False


class Updated(Struct, frozen=True):
    """The game has changed: a move was added to `view.history`, a tile was turned or a card was drawn."""

    view: View


class Said(Struct, frozen=True):
    """A line of chat, already safe to print. Our own lines are reported too, with `mine` set."""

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
    #: The game's moves and result, for replay and analysis. None if somebody resigned before the deal.
    recap: Recap | None
    transcript: str
    #: How many signed entries the transcript holds.
    entries: int
    #: The score against this opponent, this game included.
    score: Score
    hinted: bool = False


class Decided(Struct, frozen=True):
    """The game was not played to its end, but a resignation or an unbeatable lead settles who wins."""

    game: str
    you: Son
    names: dict[Son, str]
    outcome: Outcome


class KeptMoveChanged(Struct, frozen=True):
    """The player's move is saved, to be signed once the opponent is back. `move` is None if taken back."""

    move: Move | None


class BoardCleared(Struct, frozen=True):
    """Both players agreed to call off the game being shown. A `Notice` that says so follows."""


class RematchOffered(Struct, frozen=True):
    mine: bool


class Cheated(Struct, frozen=True):
    """A player has cheated, which ends the session. The transcript proves `offence` to anybody."""

    name: str
    offence: Text
    transcript: str
    seat: Seat
    fingerprint: str
    #: True if our own key signed the offending entry, as can happen after restoring an old backup.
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
    """Asked when two players first meet without an invite: does the friend see the same `phrase`?"""

    #: The other player's name and key fingerprint. None for a guest, who learns them only once let in.
    name: str | None
    fingerprint: str | None
    phrase: str
    #: True if we have met a player of this name before, but with another key.
    new_key: bool


class AcceptRules(Struct, frozen=True):
    """Asks whether to play a new game under the rules that the opponent proposes.

    A person is not asked about the standard rules, or those last played with this opponent.
    """

    name: str
    ruleset: Ruleset
    #: Warnings about this opponent, such as past cheating. Each was already sent as a `Notice`.
    warnings: tuple[Text, ...] = ()


class AdmitKnown(Struct, frozen=True):
    """Asks the host whether to let in a past opponent who has come without the invite."""

    name: str
    fingerprint: str
    #: Warnings about this opponent, such as past cheating.
    warnings: tuple[Text, ...]


class AgreeToCallOff(Struct, frozen=True):
    """Asks whether to accept the opponent's offer to call off the game. On a no, the game goes on."""

    name: str
    moves: int


class NewGame(Struct, frozen=True):
    """Asks whether to start a new game, after a warning about the opponent or after calling a game off."""

    name: str
    #: Warnings about this opponent, such as past cheating.
    warnings: tuple[Text, ...] = ()
    #: Whether the previous game with this opponent has just been called off.
    called_off: bool = False


Question = CheckPhrase | AcceptRules | AdmitKnown | AgreeToCallOff | NewGame


# Intents: what the player may do at any time.


class Say(Struct, frozen=True):
    text: str


class Resign(Struct, frozen=True):
    pass


class TakeBack(Struct, frozen=True):
    """Withdraw the move that was saved while the opponent was away, unless it is already signed."""


class TookHint(Struct, frozen=True):
    """Record that the player took a hint, so that a win does not count as beating the computer."""


class Rematch(Struct, frozen=True):
    """Offer a rematch, or accept the opponent's offer. Ignored until the game has ended."""


class CallOff(Struct, frozen=True):
    """Offer to cancel the current game with no winner. The offer expires at the next move."""


class TypedCode(Struct, frozen=True):
    """A code, invite or address typed while hosting, to be called too. It is handled outside the session."""

    line: str


class Leave(Struct, frozen=True):
    """End the session. An unfinished game is kept for `resume`."""


Intent = Say | Resign | TakeBack | TookHint | Rematch | CallOff | TypedCode | Leave


class Player(Protocol):
    """A person or a bot. The session cancels `choose` and `confirm` when it no longer needs the answer."""

    def notify(self, event: Event) -> None: ...

    async def choose(self, view: View) -> Move:
        """Return one of `view.legal_moves()`. This is called even when only one move is legal."""

    async def confirm(self, question: Question) -> bool: ...

    async def next_intent(self) -> Intent:
        """Wait for the player's next request, such as to chat, resign or leave.

        This is awaited all through the session, even while `choose` or `confirm` runs.
        """


class SessionResult(Struct, frozen=True):
    """How the last game of a session stood when the player left."""

    verdict: Literal["finished", "unfinished", "cheated"]
    #: None when no game was begun.
    game: str | None
    #: Whether an unfinished game was settled by either player's resignation, and so needs no resuming.
    resigned: bool = False
