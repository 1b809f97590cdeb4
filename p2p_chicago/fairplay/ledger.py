"""The state of a game that both players can see, and the actions that each signed entry must contain."""

from collections import deque
from functools import lru_cache
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago import rules
from p2p_chicago.fairplay.dice_and_coin import commit_to_seed, toss
from p2p_chicago.fairplay.encoding import note_message
from p2p_chicago.fairplay.keys import PublicKey
from p2p_chicago.fairplay.piles import DECK, KEPT_BY, TILES, Pile
from p2p_chicago.fairplay.records import (
    OTHER,
    SEATS,
    Accept,
    Action,
    Claim,
    Close,
    Cut,
    DiscardAction,
    MoveAction,
    Offer,
    Open,
    PileName,
    Play,
    ResignAction,
    Reveal,
    Seal,
    Seat,
)
from p2p_chicago.fairplay.refusals import Foul
from p2p_chicago.rules import PILE, Card, Layout, Played, Position, Recap, Son
from p2p_chicago.text import Text

A = TypeVar("A", Seal, Cut, Open)
#: What the next entry must do. A `deal` entry has no move: it only picks ("cuts") the face-down cards and
#: tiles that are drawn, and reveals tiles.
Task = Literal["accept", "reveal", "deal", "decide", "close"]


class Ledger(Struct):
    """A game's public state.

    Fields are replaced, never changed in place, so a shallow copy can be changed safely.
    """

    game: str
    offer: Offer
    cards: tuple[Card, ...]
    #: Who must write the next entry, and what it must do. None once both have written their closing entry.
    turn: tuple[Seat, Task] | None = ("guest", "accept")
    guest_seed: str = ""
    #: Which seat plays Tony and which Tino. Until the joint seed decides, the host counts as Tony.
    sons: dict[Seat, Son] = {}
    layout: Layout | None = None
    position: Position | None = None
    piles: dict[PileName, Pile] = {}
    history: tuple[Played, ...] = ()
    #: For each discard, by its index in `history`, the card's slot in its owner's sealed deck.
    discards: dict[int, int] = {}
    #: The seat whose resignation an entry has recorded, if any. `outcome_of` says who won.
    resigned: Seat | None = None
    closed: tuple[Seat, ...] = ()

    @classmethod
    def offered(cls, game: str, offer: Offer) -> "Ledger":
        return cls(game, offer, offer.ruleset.deck.cards(), sons={"host": "tony", "guest": "tino"})

    @property
    def ended(self) -> bool:
        return self.turn is None or self.turn[1] == "close"

    @property
    def names(self) -> dict[Son, str]:
        return {self.sons[seat]: self.offer.party(seat).name for seat in SEATS}

    def seat_of(self, son: Son) -> Seat:
        return "host" if self.sons["host"] == son else "guest"

    def size(self, pile: PileName) -> int:
        return len(self.cards) if pile in DECK.values() else len(PILE)

    def draft(self) -> "Ledger":
        return replace(self)

    def after(self, actions: tuple[Action, ...]) -> "Ledger":
        """The ledger after the player whose turn it is writes `actions`.

        Raises `Foul` if they break a rule.
        """
        assert self.turn is not None
        seat, task = self.turn
        ledger = self.draft()
        queue = deque(actions)
        if task == "close":
            ledger._close(seat, queue)
        elif task != "accept" and queue and isinstance(queue[0], ResignAction | Claim):
            ledger._give_up(seat, queue.popleft())
        else:
            if task != "deal":
                ledger.lead(_next(queue))
            ledger._deal(seat, task, queue)
        if queue:
            raise Foul(Text("It holds more actions than the protocol calls for."))
        return ledger

    def lead(self, action: Action) -> None:
        """Apply the action that begins an entry."""
        match self.turn, action:
            case (_, "accept"), Accept():
                self.guest_seed = action.seed
            case (_, "reveal"), Reveal():
                self._reveal(action.seed)
            case (seat, "decide"), Play() | DiscardAction() | MoveAction():
                self._decide(seat, action)
            case _:
                raise _unexpected()

    def cuts_due(self, seat: Seat) -> list[PileName]:
        """The draws for which `seat` must now pick ("cut") a face-down slot, as a pile's name for each draw.

        A player cuts the opponent's deck and their own tiles.
        """
        if self.position is None:
            return []
        mine = self.position.sides[self.sons[seat]]
        theirs = self.position.sides[self.sons[OTHER[seat]]]
        deck = DECK[OTHER[seat]]
        tiles = TILES[seat]
        cards = len(self.cards) - theirs.deck_size - len(self._drawn(deck))
        turned = len(PILE) - len(mine.pile) + mine.tiles_to_turn - len(self._drawn(tiles))
        return [deck] * cards + [tiles] * turned

    def openings_due(self, seat: Seat) -> tuple[int, ...]:
        """The slots of the opponent's tiles that have been drawn, and whose values `seat` must now reveal."""
        pile = self.piles.get(TILES[OTHER[seat]])
        return pile.held if pile else ()

    def recap(self) -> Recap | None:
        """The moves and the revealed cards and tiles; None before the deal. `with_result` adds who won."""
        if self.layout is None or self.position is None:
            return None
        history = list(self.history)
        for step, slot in self.discards.items():
            card = self._card(self.seat_of(history[step].by), slot)
            history[step] = replace(history[step], move=rules.Discard(card))
        cards = {}
        tiles = {}
        for son in rules.SONS:
            seat = self.seat_of(son)
            pile = self.piles[TILES[seat]]
            turned = len(PILE) - len(self.position.sides[son].pile)
            cards[son] = tuple(self._card(seat, slot) for slot in self._drawn(DECK[seat]))
            tiles[son] = tuple(PILE[pile.opened[slot]] for slot in pile.drawn[:turned])
        return Recap(self.layout, cards, tiles, tuple(history), self.position)

    def _card(self, seat: Seat, slot: int) -> Card | None:
        item = self.piles[DECK[seat]].opened.get(slot)
        return None if item is None else self.cards[item]

    def _drawn(self, pile: PileName) -> tuple[int, ...]:
        return self.piles[pile].drawn if pile in self.piles else ()

    def _put(self, pile: Pile) -> None:
        self.piles = {**self.piles, pile.seal.pile: pile}

    def _reveal(self, seed: str) -> None:
        if commit_to_seed(seed) != self.offer.seed_commitment:
            raise Foul(Text("It reveals a seed that is not the one committed to."))
        tony, self.layout = toss(self.game, seed, self.guest_seed, self.offer.ruleset)
        self.sons = {tony: "tony", OTHER[tony]: "tino"}
        self.position = rules.set_up(self.offer.ruleset, self.layout)

    def _decide(self, seat: Seat, action: Play | DiscardAction | MoveAction) -> None:
        assert self.position is not None
        move: rules.Move
        if isinstance(action, DiscardAction):
            move = rules.Discard()
            self._put(self.piles[DECK[seat]].spend(action.slot))
            self.discards = {**self.discards, len(self.history): action.slot}
        else:
            move = _read(action.move)
            shown = None
            if isinstance(action, Play):
                opening = Open(DECK[seat], action.slot, action.item, action.salt)
                self._put(self.piles[DECK[seat]].spend(action.slot).open(opening))
                shown = self.cards[action.item]
            if move.plays != shown:
                raise Foul(Text('It plays "{move}" without showing the card that this takes.', move=move))
        try:
            self.position, played = rules.play(self.position, move)
        except rules.IllegalMove as error:
            raise Foul(Text('It makes the illegal move "{move}". {why}', move=move, why=error.text)) from None
        self.history += (played,)

    def _deal(self, seat: Seat, task: Task, queue: deque[Action]) -> None:
        for pile in KEPT_BY[seat] if task in ("accept", "reveal") else ():
            seal = _next_for(queue, Seal, pile)
            if not len(seal.by_slot) == len(seal.by_item) == self.size(pile):
                raise Foul(Text("It seals a pile of the wrong size."))
            self._put(Pile(self.game, seal))
        for pile in self.cuts_due(seat):
            self._put(self.piles[pile].cut(_next_for(queue, Cut, pile).slot))
        for slot in self.openings_due(seat):
            self._turn_up(OTHER[seat], slot, _next_for(queue, Open, TILES[OTHER[seat]]))
        self.turn = self._next_turn(seat)

    def _turn_up(self, owner: Seat, slot: int, opening: Open) -> None:
        assert self.position is not None
        if opening.slot != slot:
            raise Foul(Text("It turns up another tile than the one that was cut."))
        self._put(self.piles[opening.pile].spend(slot).open(opening))
        self.position = rules.turn_up(self.position, self.sons[owner], PILE[opening.item])

    def _next_turn(self, author: Seat) -> tuple[Seat, Task]:
        other = OTHER[author]
        if self.position is None:
            return other, "reveal"
        if self.position.phase == "over":
            return other, "close"
        actor = self.seat_of(self.position.actor)
        # If the other player moves next anyway, their cuts go in the same entry as that move.
        if self.openings_due(other) or (actor != other and self.cuts_due(other)):
            return other, "deal"
        return actor, "decide"

    def _give_up(self, seat: Seat, action: Action) -> None:
        self.resigned = seat
        self.turn = (OTHER[seat], "close")
        if isinstance(action, Claim):
            self.resigned = other = OTHER[seat]
            key = PublicKey(self.offer.party(other).key)
            if not key.signed("sign-note", note_message(self.game, other), action.signature):
                raise Foul(Text("It claims a resignation that the opponent never signed."))

    def _close(self, seat: Seat, queue: deque[Action]) -> None:
        if not isinstance(_next(queue), Close):
            raise _unexpected()
        while queue:
            opening = queue.popleft()
            if not (
                isinstance(opening, Open) and opening.pile in KEPT_BY[seat] and opening.pile in self.piles
            ):
                raise _unexpected()
            self._put(self.piles[opening.pile].open(opening))
        self.closed += (seat,)
        self.turn = None if OTHER[seat] in self.closed else (OTHER[seat], "close")


@lru_cache(maxsize=4096)
def _read(text: str) -> rules.Move:
    """Parse a signed move, or raise `Foul`.

    The text must be spelt exactly as the protocol says, and cannot be a discard, which has an action of its
    own.
    """
    try:
        move = rules.parse_move(text)
    except rules.UnreadableMove:
        move = rules.Discard()
    if isinstance(move, rules.Discard):
        raise Foul(Text('It holds "{text}", which is not a move as the protocol spells it.', text=text))
    return move


def _next(queue: deque[Action]) -> Action:
    if not queue:
        raise Foul(Text("It lacks an action that the protocol calls for."))
    return queue.popleft()


def _next_for(queue: deque[Action], kind: type[A], pile: PileName) -> A:
    action = _next(queue)
    if not isinstance(action, kind) or action.pile != pile:
        raise _unexpected()
    return action


def _unexpected() -> Foul:
    return Foul(Text("It holds an action that the protocol does not call for there."))
