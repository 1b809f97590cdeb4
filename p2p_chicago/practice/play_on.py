"""Practice against the computer, starting from any move of a past game."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from p2p_chicago.bots.levels import opponent_name
from p2p_chicago.errors import BadInput
from p2p_chicago.practice.exercise import Exercise
from p2p_chicago.rules import PILE, SONS, Discard, Game, Recap, Son
from p2p_chicago.text import Text

T = TypeVar("T")


def is_over(recap: Recap) -> bool:
    """Whether the game's result is final: it was played to the end, or won or drawn before the end."""
    decided = recap.resigned or recap.both_resigned or recap.awarded or recap.drawn
    return recap.last.phase == "over" or bool(decided)


def check_can_play_on(recap: Recap, step: int) -> None:
    """Raise `BadInput` if the game is unfinished, since practice hints could be used to cheat in it.

    Also raise it if no move is left to play at `step`.
    """
    if not is_over(recap):
        raise BadInput(Text("This game is not over. Finish it, or resign, before you practise on it."))
    if recap.position(step).phase == "over":
        raise BadInput(Text("No move is left here. Go back to an earlier one."))


def play_on_exercise(recap: Recap, step: int, you: Son, level: str, rng: Random) -> Exercise:
    check_can_play_on(recap, step)
    return Exercise(
        title=Text("Practice from move {number}", number=step + 1),
        task=Text("You play on against {bot}. Nothing is signed or counted.", bot=opponent_name(level)),
        game=_game_at(recap, step, rng),
        you=you,
        question=Text("Try again from the same move?"),
        level=level,
    )


def _game_at(recap: Recap, step: int, rng: Random) -> Game:
    """Rebuild the past game as it stood after `step` moves.

    Cards and tiles are drawn in their original order. Those that the game never revealed are dealt at random.
    """
    ruleset = recap.last.ruleset
    cards = {son: _filled(recap.cards[son], ruleset.deck.cards(), rng) for son in SONS}
    game = Game(ruleset, recap.layout, cards, {son: _filled(recap.tiles[son], PILE, rng) for son in SONS})
    unopened = {
        son: (card for card, known in zip(cards[son], recap.cards[son], strict=False) if known is None)
        for son in SONS
    }
    for played in recap.history[:step]:
        # The record does not name a face-down discard, so discard that player's earliest card that was never
        # revealed. The player had drawn that card by then.
        game.play(Discard(next(unopened[played.by])) if played.move == Discard() else played.move)
    return game


def _filled(known: Sequence[T | None], whole: Sequence[T], rng: Random) -> Sequence[T]:
    rest = list((Counter(whole) - Counter(item for item in known if item is not None)).elements())
    rng.shuffle(rest)
    return [rest.pop() if item is None else item for item in known] + rest
