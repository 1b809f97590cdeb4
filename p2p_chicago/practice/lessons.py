"""The lessons.

Each is the last few moves of a small game, with only the streets and cards that it teaches.
"""

from msgspec import Struct
from msgspec.structs import replace

from p2p_chicago.practice.exercise import Exercise
from p2p_chicago.practice.solver import Goal, Lead, Win
from p2p_chicago.rules import (
    CARDS,
    CORNERS,
    CORNERS_OF,
    SONS,
    STANDARD,
    Card,
    Corner,
    Game,
    Layout,
    Position,
    Son,
    Street,
    Tile,
    parse_move,
)
from p2p_chicago.rules.engine import settle_if_full
from p2p_chicago.rules.pieces import UNNUMBERED
from p2p_chicago.rules.position import Side
from p2p_chicago.rules.ruleset import Deck
from p2p_chicago.text import Text

_OWNERS: dict[str, Son] = {"[": "tony", "(": "tino"}


class Lesson(Struct, frozen=True, kw_only=True):
    #: The lesson's key in the player's saved progress. Never rename a lesson, or that progress is lost.
    name: str
    title: Text
    task: Text
    advice: Text
    praise: Text
    legend: tuple[Text, ...] = ()
    #: Each street's money, and its six corners: "[1]" is the player's tile, "(1)" the opponent's, "4" a free
    #: corner numbered 4, and "." a free corner with no number.
    streets: dict[Street, tuple[int, str]]
    goal: Goal
    #: `tiles`, `hands` and `money` are each a pair: the player's first, then the opponent's.
    tiles: tuple[tuple[int, ...], tuple[int, ...]]
    hands: tuple[tuple[Card, ...], tuple[Card, ...]] = ((), ())
    money: tuple[int, int] = (0, 0)
    #: A card move that the opponent makes before the lesson starts, such as "launder c f".
    opening: str | None = None


LESSONS = (
    Lesson(
        name="place",
        title=Text("Win a street"),
        task=Text("A full street pays its money to the higher sum of tiles. Fill d3, and take the $30,000."),
        advice=Text("Your sum must be higher than theirs: place your 2."),
        praise=Text("At the end, the richer player wins."),
        legend=(
            Text("[1] your tile, (1) theirs."),
            Text("(+1) their sum leads by 1."),
            Text("! one tile, and it pays."),
        ),
        streets={"3": (30_000, "[1] (1) [1] . (1) (1)")},
        tiles=((1, 2), ()),
        goal=Lead(30_000),
    ),
    Lesson(
        name="street",
        title=Text("A tie"),
        task=Text("You cannot win column c. But a tie pays nobody: keep its $50,000 from them."),
        advice=Text("You are 2 behind there: place your 2."),
        praise=Text("You filled row 5 too: a tile counts for its row and for its column."),
        streets={"c": (50_000, "(2) [1] (1) [1] . (1)"), "5": (10_000, "[1] [1] . (1) [1] (0)")},
        tiles=((1, 2), ()),
        goal=Lead(10_000),
    ),
    Lesson(
        name="lowest",
        title=Text("The lowest number"),
        task=Text(
            "You take turns, and a tile must go on the lowest number. Take b2 or b5, and they must take"
            " the other. Win both streets."
        ),
        advice=Text("Row 2 is yours whoever fills it. Play on b5, and they must spend their 2 on b2."),
        praise=Text("Your tile decides where they must play."),
        legend=(Text("A bare 4 is a free corner."),),
        streets={"2": (30_000, "[2] 1 [1] (1) [1] (0)"), "5": (20_000, "[1] 1 (1) (1) 4 [1]")},
        tiles=((1, 1), (2,)),
        goal=Lead(50_000),
    ),
    Lesson(
        name="bribe",
        title=Text("Bribe"),
        task=Text(
            "Before your tile, you play a card or discard one. Bribe your way to e4, and take $50,000."
        ),
        advice=Text("Give e4 a number lower than the 2 on b1."),
        praise=Text("In a game you hold three cards, and draw one each turn."),
        streets={"1": (10_000, "[1] 2 (1) [1] (1) (0)"), "4": (50_000, "(1) [2] (1) [0] 7 [0]")},
        tiles=((1,), (1,)),
        hands=(("bribe",), ()),
        goal=Lead(40_000),
    ),
    Lesson(
        name="detour",
        title=Text("Detour"),
        task=Text(
            "After your tile on f2, they must play on b3, and win column b. Use Detour to send them to d5"
            " instead."
        ),
        advice=Text("Swap the numbers of b3 and d5."),
        praise=Text("Always look where their tile is due after yours: the board marks it."),
        streets={
            "b": (30_000, "[1] (1) 2 [1] (1) [0]"),
            "d": (10_000, "(2) (1) [1] (1) 6 [1]"),
            "f": (20_000, "(1) 1 [1] (1) (0) [1]"),
        },
        tiles=((1, 1), (1,)),
        hands=(("detour",), ()),
        goal=Lead(40_000),
    ),
    Lesson(
        name="trade",
        title=Text("Trade"),
        task=Text(
            "You trail on row 6, with only a 0 to place. Row 4 is settled, so its tiles are spare: Trade."
        ),
        advice=Text("Trade your 1 on a4 for their 1 on b6."),
        praise=Text("Your sum rose and theirs fell. Money that was won stays won."),
        streets={"4": (10_000, "[1] (2) [3] (0) [1] (2)"), "6": (30_000, "[2] (1) 3 (1) [0] (1)")},
        tiles=((0,), ()),
        hands=(("trade",), ()),
        goal=Lead(40_000),
    ),
    Lesson(
        name="tipoff",
        title=Text("Defend a street"),
        task=Text("They are about to fill column e, and win its $50,000. Defend it with your Tip-off."),
        advice=Text("Swap your 0 on b2 with their 3 on e1."),
        praise=Text("You lost a poor street, and saved a rich one."),
        streets={"b": (10_000, "(1) [0] [1] (1) 1 [1]"), "e": (50_000, "(3) [1] [1] 5 [1] (0)")},
        tiles=((1,), (1,)),
        hands=(("tipoff",), ()),
        goal=Lead(40_000),
    ),
    Lesson(
        name="launder",
        title=Text("What you need to win"),
        task=Text(
            "With $50,000 more, you cannot be caught. You are about to take row 1, but its money, or"
            " racket, is too small: use Launder."
        ),
        advice=Text("Swap the money of rows 1 and 5."),
        praise=Text("Being ahead counts the streets that you lead too. Near a win, you see what each needs."),
        streets={
            "1": (10_000, "[1] (1) [2] 1 (1) [1]"),
            "3": (30_000, "(2) 4 (1) [1] (1) [0]"),
            "5": (50_000, "(1) [1] (3) [1] 6 (0)"),
        },
        tiles=((1,), (1, 1)),
        hands=(("launder",), ()),
        money=(90_000, 80_000),
        goal=Win(1),
    ),
    Lesson(
        name="overtime",
        title=Text("Overtime"),
        task=Text("Overtime gives you a second turn at once. Take both streets before they can play."),
        advice=Text("Start with Overtime. Your Bribe can be discarded on the second turn."),
        praise=Text("Each player has only one Overtime: save it for two good corners."),
        streets={"a": (20_000, "[1] (1) [1] [1] 1 (1)"), "2": (30_000, "(1) [1] (2) [1] 2 [1]")},
        tiles=((0, 1), (1,)),
        hands=(("overtime", "bribe"), ()),
        goal=Lead(50_000),
    ),
    Lesson(
        name="raid",
        title=Text("Raid"),
        task=Text("They play Launder, to move your $50,000 to their column. Cancel it with your Raid."),
        advice=Text("Play your Raid."),
        praise=Text("They have three Raids too, so any card but Overtime may fail. You know all the rules!"),
        streets={"c": (50_000, "[2] [1] (1) 3 [1] (0)"), "f": (10_000, "(1) 1 (2) [1] (1) [0]")},
        tiles=((1,), (1,)),
        hands=(("raid",), ("launder",)),
        opening="launder c f",
        goal=Lead(40_000),
    ),
)


def lesson_exercise(index: int) -> Exercise:
    lesson = LESSONS[index]
    last = index == len(LESSONS) - 1
    return Exercise(
        title=Text(
            "Lesson {number} of {last}: {title}", number=index + 1, last=len(LESSONS), title=lesson.title
        ),
        task=lesson.task,
        game=_game(lesson),
        you="tony",
        question=Text("Play a first game?") if last else Text("Next lesson?"),
        goal=lesson.goal,
        advice=lesson.advice,
        praise=lesson.praise,
        legend=lesson.legend,
    )


def _game(lesson: Lesson) -> Game:
    position = _position(lesson)
    game = Game(
        position.ruleset,
        Layout(position.numbers, {}, position.rackets),
        cards=dict(zip(SONS, lesson.hands, strict=True)),
        tiles=dict(zip(SONS, lesson.tiles, strict=True)),
        start=position,
    )
    if lesson.opening:
        game.play(parse_move(lesson.opening))
    return game


def _position(lesson: Lesson) -> Position:
    faces: dict[Corner, str] = {}
    for street, (_racket, corners) in lesson.streets.items():
        faces.update(zip(CORNERS_OF[street], corners.split(), strict=True))
    free = [corner for corner in CORNERS if corner in faces and faces[corner][0] not in _OWNERS]
    held = [card for hand in lesson.hands for card in hand]
    position = Position(
        ruleset=replace(STANDARD, deck=Deck(**{card: held.count(card) for card in CARDS})),
        numbers={corner: UNNUMBERED if faces[corner] == "." else int(faces[corner]) for corner in free},
        board={at: Tile(_OWNERS[face[0]], int(face[1])) for at, face in faces.items() if at not in free},
        rackets={street: racket for street, (racket, _corners) in lesson.streets.items()},
        settled={},
        sides={
            son: Side(face_up=tiles, pile=(), hand_size=len(hand), deck_size=0, money=money)
            for son, tiles, hand, money in zip(SONS, lesson.tiles, lesson.hands, lesson.money, strict=True)
        },
        mover="tino" if lesson.opening else "tony",
        phase="card" if held else "place",
    )
    for street in lesson.streets:
        position = settle_if_full(position, street)
    return position
