"""The analysis of one move of a past game, with both hands visible.

It finds the winning chances, how much the move lowered them, and which draw or hidden card explains the rest
of the change.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from p2p_chicago.bots.analysis import (
    CAUSE,
    DIGITS,
    MISTAKE,
    SIGNS,
    Analysis,
    Cause,
    Drew,
    Judgement,
    StepFinding,
    Swing,
    Unseen,
)
from p2p_chicago.bots.neural.adviser import Adviser
from p2p_chicago.bots.neural.batch import Batch
from p2p_chicago.bots.neural.choices import repeated
from p2p_chicago.bots.neural.longlist import longlist
from p2p_chicago.bots.neural.network import trained
from p2p_chicago.bots.neural.policy import ImaginedPlay, spread_luck
from p2p_chicago.bots.neural.search import turns_ahead
from p2p_chicago.bots.neural.shortlist import PLACEMENT, PLAY
from p2p_chicago.bots.neural.worlds import Worlds
from p2p_chicago.rules import CARDS, RIVAL, SONS, Recap, Son
from p2p_chicago.rules.pieces import FACE_UP

_ROUGH_GAMES = 48
_LEAST_CAUSE = 0.2  # A draw or a hidden hand is named as a cause only if it explains this share of the luck.
#: To find the cause of a large change in the chances, this many times more games are simulated.
_CLOSER_LOOK = 2


def examine(recap: Recap, step: int) -> StepFinding:
    position = recap.position(step)
    if position.phase == "over" and position.leader:
        return StepFinding(float(position.leader == "tony"))
    if position.phase in ("start", "over"):
        return StepFinding(0.5)
    son = position.actor
    if step == len(recap.history) or None in recap.cards[son]:
        return StepFinding(_rough_chances(recap, step))
    adviser = Adviser(recap.view(son, step))
    worlds = _both_hands(recap, step)
    move = recap.history[step].move
    played = adviser.choice_of(move)
    lead = adviser.lead_over(played)
    better = adviser.best if lead > 0 else played
    judgement = Judgement(
        step, position, move, adviser.moves[better], round(max(lead, 0), DIGITS), adviser.reason(better)
    )
    expected = adviser.best_knowing(worlds, played if lead < 0 else adviser.best)
    games = adviser.imagine(worlds)
    drawn = _drawn_early(games, _draws(recap, step), position.mover)
    before, after = (
        _for_tony(son, float(row.mean())) for row in adviser.play((expected, games), (played, drawn))
    )
    return StepFinding(before, after, judgement if len(set(adviser.moves)) > 1 else None, (expected, played))


def explain(recap: Recap, analysis: Analysis, findings: Sequence[StepFinding], step: int) -> Swing:
    change = analysis.change(step)
    judged = findings[step].judgement
    by_cost = -SIGNS[judged.by] * judged.cost if judged else 0
    mistake = judged if judged and judged.cost >= MISTAKE and by_cost / change >= CAUSE else None
    if mistake and by_cost / change > 1 - CAUSE:
        return Swing(step, change, mistake, None)
    cause = _source_of(change - by_cost, recap, step, findings[step])
    return Swing(step, change, mistake, None if mistake and cause == "misjudged" else cause)


def _source_of(luck: float, recap: Recap, step: int, found: StepFinding) -> Cause:
    """The main cause of `luck`, such as a draw or the opponent's hidden hand.

    `luck` is the change in Tony's chances at `step` that the move's quality does not explain.
    """
    position = recap.position(step)
    if position.phase == "start":
        return "deal"
    son = position.actor
    if found.choices is None or None in recap.cards[RIVAL[son]]:
        return "sealed"
    expected, played = found.choices
    draws = _draws(recap, step)
    luck = SIGNS[son] * luck
    adviser = Adviser(recap.view(son, step))
    games = adviser.imagine(_both_hands(recap, step), _CLOSER_LOOK)
    trials = [(played, _drawn_early(games, [drew], position.mover)) for drew in draws]
    before, undrawn, *drawn = adviser.play((expected, games), (played, games), *trials).mean(axis=1)
    shares: dict[Cause, float] = {"misjudged": _LEAST_CAUSE}
    shares |= {drew: (score - undrawn) / luck for drew, score in zip(draws, drawn, strict=True)}
    by_hand = undrawn - before + (found.judgement.cost if found.judgement else 0)
    if played == expected or not recap.hand(RIVAL[son], step) or by_hand / luck <= max(shares.values()):
        return max(shares, key=shares.__getitem__)
    # A card in the opponent's hand is the cause if changing that card removes the played move's luck.
    suspects = _suspects(recap, step)
    side = int(RIVAL[son] != position.mover)
    games = adviser.imagine(_both_hands(recap, step))
    trials = [(choice, _otherwise(games, side, held)) for held in suspects for choice in (played, expected)]
    gaps = np.subtract(*adviser.play(*trials).mean(axis=1).reshape(-1, 2).T)
    shares = {Unseen(RIVAL[son], None): CAUSE}
    shares |= {held: (undrawn - before - gap) / by_hand for held, gap in zip(suspects, gaps, strict=True)}
    return max(shares, key=shares.__getitem__)


def _draws(recap: Recap, step: int) -> list[Drew]:
    """The cards drawn and the tiles turned up, by either player, as a result of the move at `step`."""
    before = recap.position(step)
    after = recap.position(step + 1)
    deck = len(before.ruleset.deck.cards())
    draws = []
    for son in SONS:
        was = before.sides[son]
        now = after.sides[son]
        cards = recap.cards[son][deck - was.deck_size : deck - now.deck_size]
        draws += [Drew(son, card) for card in cards if card]
        draws += [Drew(son, value) for value in Counter(was.pile) - Counter(now.pile)]
    return draws


def _drawn_early(games: Batch, draws: list[Drew], mover: Son) -> Batch:
    """A copy of `games` in which `draws` are made before the move, and not after it.

    This forces those draws, since a player who already has the extra card or tile draws no other.
    """
    games = games.copy()
    for drew in draws:
        if isinstance(drew.piece, int):
            source = games.pile
            target = games.face_up
            kind = drew.piece
        else:
            source = games.deck
            target = games.hand
            kind = CARDS.index(drew.piece)
        side = int(drew.son != mover)
        there = source[side, kind] > 0
        source[side, kind] -= there
        target[side, kind] += there
    return games


def _suspects(recap: Recap, step: int) -> list[Unseen]:
    """The facts about the opponent's hand that may explain luck: each card held, and having no Raid."""
    position = recap.position(step)
    rival = RIVAL[position.actor]
    hand = recap.hand(rival, step)
    lacks_raid = "raid" not in hand and position.unshown(rival)["raid"] > 0
    return [
        *(Unseen(rival, card) for card in CARDS if card in hand),
        *[Unseen(rival, "raid", False)] * lacks_raid,
    ]


def _otherwise(games: Batch, side: int, held: Unseen) -> Batch:
    """A copy of `games` in which the fact `held` about the hand of `side` is reversed.

    A card that was held is removed, for a draw to replace; a card that was not held is added.
    """
    assert held.card is not None
    games = games.copy()
    kind = CARDS.index(held.card)
    games.hand[side, kind] = not held.held
    return games


def _both_hands(recap: Recap, step: int) -> Worlds:
    son = recap.position(step).actor
    return Worlds(recap.view(son, step), recap.view(RIVAL[son], step))


def _for_tony(son: Son, score: float) -> float:
    return score if son == "tony" else 1 - score


def _rough_chances(recap: Recap, step: int) -> float:
    """Tony's chances at `step`, from quick simulated games.

    This is for the last position, and for a player whose cards were never revealed.
    """
    position = recap.position(step)
    rng = np.random.default_rng(0)
    policy = ImaginedPlay(trained(), longlist)
    batch = _both_hands(recap, step).imagine(_ROUGH_GAMES, rng)
    if position.pending:
        plays = repeated(position.pending, _ROUGH_GAMES)
        turns = policy.place(batch.copy().allow(plays))
        turns[PLAY] = plays
        batch = policy.react(batch, turns, policy.place(batch))
    else:
        # A game can stop before its tiles are turned up, so any missing tiles are drawn here.
        for luck in spread_luck(rng, FACE_UP, _ROUGH_GAMES):
            batch.draw(luck)
        in_card_phase = position.phase == "card"
        batch = policy.take_turn(batch) if in_card_phase else batch.place(policy.place(batch)[PLACEMENT])
    luck = spread_luck(rng, turns_ahead(recap.view("tony", step)), _ROUGH_GAMES)
    return float(policy.play_on(batch, luck).mean())
