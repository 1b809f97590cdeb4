"""The lessons. They share one district, so that a newcomer has only one board to read.

    a    b    c    d    e    f
1   .   you   .    .    .    .
2   .   them  .    .   you   .
3  you  them you   .   them them    street 3: $30,000, 2 against 3, with d3 free
4   .   you   .    .    .    .
5   .    .    .    .   them  .
6   .   you   .   them  .    .      street b: $10,000, 3 against 2, with b5 free
"""

from collections import Counter
from itertools import cycle

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.practice.exercise import Exercise
from p2p_chicago.practice.solver import Take
from p2p_chicago.rules import CORNERS, PILE, STANDARD, STREETS, Card, Corner, Game, Layout, Son, parse_move
from p2p_chicago.text import Text

_STARTS: dict[Son, tuple[Corner, ...]] = {
    "tony": ("b1", "e2", "a3", "c3", "b4", "b6"),
    "tino": ("b2", "b3", "e3", "f3", "e5", "d6"),
}
_RACKETS = dict(zip(STREETS, (n * 10_000 for n in (2, 1, 3, 1, 2, 5, 1, 2, 3, 1, 3, 2)), strict=True))
#: Nobody raids a newcomer's card before the Raid is explained.
_NO_RAIDS = replace(STANDARD, deck=replace(STANDARD.deck, raid=0))


class Lesson(Struct, frozen=True, kw_only=True):
    #: As it is kept in the player's progress.
    name: str
    title: Text
    task: Text
    advice: Text
    praise: Text
    #: The corners whose numbers matter. The others bear 3 and more.
    numbers: dict[Corner, int]
    hand: tuple[Card, ...] = ("trade", "launder", "detour")
    #: The first tiles of the player's pile.
    tiles: tuple[int, ...]
    #: The moves that lead to the lesson's position.
    opening: tuple[str, ...] = ()
    first_word: str | None = None
    take: int = 0


LESSONS = (
    Lesson(
        name="place",
        title=Text("Place a tile"),
        task=Text(
            "Each row and each column is a street with money on it. You take turns to place a tile on a"
            " free corner. Place one of your two tiles on c5."
        ),
        advice=Text("Place a tile on c5."),
        praise=Text("A tile counts for both of its streets: this one for column c and for row 5."),
        numbers={"c5": 1},
        tiles=(1, 2),
        opening=("discard trade",),
    ),
    Lesson(
        name="street",
        title=Text("Win a street"),
        task=Text(
            "When a street is full, the higher sum takes its money. On row 3 you have 2 against 3, and only"
            " d3 is free. Take its $30,000."
        ),
        advice=Text("Your sum must be higher than theirs: place your 2."),
        praise=Text("When the board is full, the richer player wins."),
        numbers={"d3": 1},
        tiles=(1, 2),
        opening=("discard trade",),
        take=30_000,
    ),
    Lesson(
        name="lowest",
        title=Text("The lowest number"),
        task=Text(
            "A turn is a card, then a tile. Discard any card. Your tile must then go on the lowest number:"
            " two corners bear a 1. Pick the one that wins a street."
        ),
        advice=Text("Discard a card, then fill column b on b5."),
        praise=Text("Row 3 was richer, but d3 bears a 7. Cards can change that."),
        numbers={"e1": 1, "b5": 1, "d3": 7},
        tiles=(0, 2),
        first_word="discard",
        take=10_000,
    ),
    Lesson(
        name="bribe",
        title=Text("Bribe"),
        task=Text(
            "A Bribe gives a free corner a new number. Your 2 would win row 3, but d3 bears a 7. Make it"
            " the lowest, and take the $30,000."
        ),
        advice=Text("Bribe d3 down to 1, then place your 2 there."),
        praise=Text("A Bribe can also raise a number, to keep them off a corner."),
        numbers={"e1": 2, "d3": 7},
        hand=("bribe", "trade", "launder"),
        tiles=(0, 2),
        first_word="bribe",
        take=30_000,
    ),
    Lesson(
        name="detour",
        title=Text("Detour"),
        task=Text(
            "A Detour swaps the numbers of two free corners. The 1 is on e1, but you want to play on d3."
            " Take row 3 again."
        ),
        advice=Text("Play Detour on e1 and d3, then place your 2 on d3."),
        praise=Text("Bribe and Detour choose where the next tile goes."),
        numbers={"e1": 1, "d3": 7},
        hand=("detour", "trade", "launder"),
        tiles=(0, 2),
        first_word="detour",
        take=30_000,
    ),
    Lesson(
        name="trade",
        title=Text("Trade"),
        task=Text(
            "A Trade swaps a tile of yours with one of theirs of the same value. You have only 0s to place"
            " on d3. Trade your way into row 3, and take it."
        ),
        advice=Text("Trade a 1 of yours from another row, such as e2, for their 1 on e3."),
        praise=Text("One Trade raised your sum and lowered theirs."),
        numbers={"d3": 1},
        tiles=(0, 0),
        first_word="trade",
        take=30_000,
    ),
    Lesson(
        name="tipoff",
        title=Text("Tip-off"),
        task=Text(
            "A Tip-off swaps an informant of yours, a 0, with any tile. Yours is on c5. Use it to push one"
            " of their tiles out of row 3, and take the row."
        ),
        advice=Text("Play Tip-off from c5 to their 1 on e3, then place on d3."),
        praise=Text("An informant is worth 0, but can push out even their 3."),
        numbers={"c5": 1, "e1": 1, "d3": 2},
        hand=("trade", "tipoff", "launder", "detour"),
        tiles=(0, 1, 1),
        opening=("discard trade", "place 0 c5", "discard bribe", "place 2 e1"),
        first_word="tipoff",
        take=30_000,
    ),
    Lesson(
        name="launder",
        title=Text("Launder"),
        task=Text(
            "Launder swaps the money of two open streets. You are about to win column b on b5, for only"
            " $10,000. Make it $50,000."
        ),
        advice=Text("The $50,000 is on column f: play Launder on b and f."),
        praise=Text("Until a street is full, its money can still move."),
        numbers={"b5": 1},
        hand=("launder", "trade", "detour"),
        tiles=(0, 1),
        first_word="launder",
        take=50_000,
    ),
    Lesson(
        name="overtime",
        title=Text("Overtime"),
        task=Text(
            "Overtime gives you a second turn at once. Take column b on b5, then row 3 on d3, before they"
            " can play. On the second turn, just discard."
        ),
        advice=Text("Play Overtime and place a 0 on b5. Then discard, and place your 2 on d3."),
        praise=Text("Each player has only one Overtime: save it for two good corners."),
        numbers={"b5": 1, "d3": 2},
        hand=("overtime", "bribe", "detour", "bribe"),
        tiles=(0, 2, 0),
        first_word="overtime",
        take=40_000,
    ),
    Lesson(
        name="raid",
        title=Text("Raid"),
        task=Text(
            "When they play a card, you allow it or cancel it with a Raid. They bribe d3 down to 1, to take"
            " row 3. Stop them!"
        ),
        advice=Text("They would then fill row 3 and take its $30,000. Play your Raid."),
        praise=Text("They have three Raids too, so any card but Overtime may fail. You know all the rules!"),
        numbers={"c5": 1, "e1": 2, "d3": 7},
        hand=("trade", "raid", "launder", "detour"),
        tiles=(1, 2),
        opening=("discard trade", "place 1 c5", "bribe d3 1"),
        first_word="raid",
    ),
)


def lesson_exercise(index: int) -> Exercise:
    lesson, last = LESSONS[index], index == len(LESSONS) - 1
    return Exercise(
        title=Text(
            "Lesson {number} of {last}: {title}", number=index + 1, last=len(LESSONS), title=lesson.title
        ),
        task=lesson.task,
        game=_game(lesson),
        you="tony",
        question=Text("Play a first game?") if last else Text("Next lesson?"),
        goal=Take(lesson.take),
        first_word=lesson.first_word,
        advice=lesson.advice,
        praise=lesson.praise,
    )


def _game(lesson: Lesson) -> Game:
    ruleset = STANDARD if "raid" in lesson.hand else _NO_RAIDS
    free = [corner for corner in CORNERS if not any(corner in corners for corners in _STARTS.values())]
    numbers = dict(zip(free, cycle((5, 8, 3, 6, 9, 4, 7)), strict=False)) | lesson.numbers
    deck = ruleset.deck.cards()
    game = Game(
        ruleset,
        Layout(numbers, _STARTS, _RACKETS),
        {"tony": (*lesson.hand, *(Counter(deck) - Counter(lesson.hand)).elements()), "tino": deck},
        {
            "tony": (*lesson.tiles, *(Counter(PILE[::-1]) - Counter(lesson.tiles)).elements()),
            "tino": PILE[1:] + PILE[:1],
        },
    )
    for move in lesson.opening:
        game.play(parse_move(move))
    return game
