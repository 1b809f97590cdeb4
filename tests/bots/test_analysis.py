from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.advising import advise
from p2p_chicago.bots.analysis import Analysis, Drew, StepFinding, Unseen, sum_up
from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.bots.hints_and_analysis import analyse
from p2p_chicago.bots.neural.hindsight import examine, explain
from p2p_chicago.rules import RIVAL, STANDARD, Allow, Discard, Game, Place, Raid, play
from p2p_chicago.storage.data_folder import Home
from tests.bots.games import RULESETS, analyse_here, deck_of, finished, moments
from tests.pair import Pair

VECTORS = Path(__file__).parents[2] / "protocol" / "vectors"


def recap_at(step, seed=1, ruleset=STANDARD):
    return next(game for game in moments(seed, ruleset) if len(game.history) == step).recap()


def recap_of(path):
    return load_replay(Home.find(), str(path)).recap


async def test_a_whole_game_is_analysed():
    game, steps = finished(3, replace(STANDARD, deck=deck_of(trade=2, raid=1), start="chosen")), []
    analysis = await analyse(game.recap(), lambda done, total: steps.append((done, total)))
    total = len(game.history) + 1
    assert steps == [(done, total) for done in range(1, total + 1)]
    assert len(analysis.chances) == total
    assert all(0 <= chance <= 1 for chance in analysis.chances)
    assert analysis.chances[-1] == {"tony": 1, None: 0.5, "tino": 0}[game.position.leader]
    assert max(judged.cost for judged in analysis.judgements) > 0.05
    for judged in analysis.judgements:
        assert (judged.by, judged.move) == (game.history[judged.step].by, game.history[judged.step].move)
        assert judged.better in game.recap().view(judged.by, judged.step).legal_moves()
        assert (judged.cost == 0) == (judged.better == judged.move)
        assert judged.reason is None or str(judged.reason).endswith(".")
    assert [swing.step for swing in analysis.swings] == analysis.swing_steps() != []
    assert all(swing.mistake or swing.other_cause for swing in analysis.swings)


async def test_the_latest_analysis_is_not_worked_out_again_unless_the_game_differs():
    async def analysed(recap):
        steps = []
        return await analyse(recap, lambda done, _total: steps.append(done)), steps

    first, _steps = await analysed(recap_at(2))
    assert first == analyse_here(recap_at(2))
    assert await analysed(recap_at(2)) == (first, [])
    resigned, steps = await analysed(replace(recap_at(2), resigned="tony"))
    assert (resigned.chances[-1], steps) == (0, [1, 2, 3])


@pytest.mark.parametrize("rules", ["no cards", "one card", "all overtime", "many raids"])
def test_the_end_of_a_game_is_explained_under_any_rules(rules):
    recap = finished(2, RULESETS[rules]).recap()
    steps = range(len(recap.history) + 1)
    findings = [examine(recap, step) if step in steps[-6:] else StepFinding(0.5) for step in steps]
    # Made-up swings, so that each step's luck is traced.
    analysis = Analysis(tuple(step % 2 for step in steps), ())
    for step in steps[-6:-1]:
        swing = explain(recap, analysis, findings, step)
        assert swing.mistake or swing.other_cause


def test_a_hinted_move_costs_nothing_and_the_better_move_is_the_hint():
    """Tony plays on hints and Tino at random, for a few moves early in a game and late in it."""
    rng, hints = Random(4), {}
    game = Game.deal(STANDARD, rng.randrange)
    while not game.over:
        view = game.view()
        if len(view.position.numbers) not in (20, 19, 6, 5, 2, 1):
            game.play(levels_1_to_5.normal(view, rng))
            continue
        hints[len(game.history)] = move = advise(view).move
        game.play(move if view.you == "tony" else levels_1_to_5.at_random(view, rng))
    judgements = list(filter(None, (examine(game.recap(), step).judgement for step in hints)))
    assert {judged.cost for judged in judgements if judged.by == "tony"} == {0}
    assert {judged.better == hints[judged.step] for judged in judgements if judged.cost} == {True}


def test_a_signed_game_is_judged_on_the_views_that_its_hints_were_given_on(tmp_path):
    pair, views = Pair(1), []
    pair.choose = lambda view, choose=pair.choose: views.append(view) or choose(view)
    (path := tmp_path / "game.jsonl").write_bytes(pair.play().transcript())
    recap = recap_of(path)
    for step, live in zip(range(len(recap.history)), views, strict=True):
        judged = recap.view(live.you, step)
        assert (replace(judged, hand=()), sorted(judged.hand)) == (replace(live, hand=()), sorted(live.hand))


def test_throwing_away_a_won_game_costs_everything():
    def winner(position, move):
        after = play(position, move)[0]
        return play(after, Place(*after.sides[after.mover].face_up, *after.numbers))[0].leader

    for seed in range(200):
        recap = finished(seed, replace(STANDARD, deck=deck_of(trade=18))).recap()
        step = len(recap.history) - 2
        last = recap.history[step]
        moves = recap.view(last.by, step).legal_moves()
        if recap.last.leader == RIVAL[last.by] and any(winner(last.before, m) == last.by for m in moves):
            judged = examine(recap, step).judgement
            assert (judged.cost, winner(last.before, judged.better)) == (1, last.by)
            assert judged.reason == reason_for(recap.view(last.by, step), judged.better)
            return
    pytest.fail("no such game")


def test_a_card_is_not_blamed_for_the_tile_that_follows_it():
    # Tino discards, then places the tile that the network prefers. It draws; the other would have won.
    recap = recap_of(Path(__file__).with_name("close-ending.jsonl"))
    findings = [examine(recap, step) for step in (44, 45, 46)]
    assert [round(found.judgement.cost, 2) for found in findings[:2]] == [0, 0.5]
    assert [round(found.before, 2) for found in findings] == [0, 0, 0.5]


def test_a_swing_names_the_card_that_was_held_or_drawn():
    recap = finished(28, player=levels_1_to_5.normal).recap()
    ending = [str(played.move) for played in recap.history[61:]]
    assert ending == ["bribe a3 1", "raid", "place 1 f2", "launder a 3", "place 0 a3"]
    findings = [StepFinding(0.5)] * 61 + [examine(recap, step) for step in range(61, 67)]
    bribe, raid = (explain(recap, sum_up(recap, findings), findings, step) for step in (61, 62))
    assert (bribe.mistake, bribe.other_cause) == (None, Unseen("tino", "raid"))
    assert (raid.mistake, raid.other_cause) == (None, Drew("tino", "launder"))


def test_a_move_is_judged_without_the_opponents_hand_but_the_chart_sees_it():
    recap = recap_at(1)
    strong, weak = (
        examine(replace(recap, cards=recap.cards | {"tino": (card,) * 3}), 0) for card in ("trade", "bribe")
    )
    assert strong.judgement == weak.judgement
    assert strong.before != weak.before


def test_a_forced_move_is_not_judged():
    recap = finished(1).recap()
    step = next(s for s, p in enumerate(recap.history) if recap.view(p.by, s).legal_moves() == [Allow()])
    assert examine(recap, step).judgement is None


def test_cards_that_were_never_opened_leave_a_chart_but_no_judgement():
    raid = next(step for step, played in enumerate(finished(1).history) if played.move == Raid())
    recap = recap_at(raid + 1)
    history = tuple(replace(p, move=Discard()) if isinstance(p.move, Discard) else p for p in recap.history)
    cards = {son: recap.last.sides[son].shown for son in RIVAL}
    cards = {son: (*shown, *[None] * (len(recap.cards[son]) - len(shown))) for son, shown in cards.items()}
    analysis = analyse_here(replace(recap, history=history, cards=cards))
    assert all(0 < chance < 1 for chance in analysis.chances)
    assert (analysis.judgements, analysis.sealed) == ((), True)


def test_a_threat_that_the_search_sees_late_makes_no_swing():
    findings = [StepFinding(0.5, 0.5), StepFinding(0.5, 0.5), StepFinding(0.8)]
    assert sum_up(recap_at(2), findings).swing_steps() == []


def test_luck_is_not_carried_back():
    findings = [StepFinding(0.5, 0.5), StepFinding(0.5, 0.8), StepFinding(0.8)]
    assert sum_up(recap_at(2), findings).chances == (0.5, 0.5, 0.8)


def test_resigning_loses_and_is_no_luck():
    analysis = sum_up(replace(recap_at(1), resigned="tony"), [StepFinding(0.5, 0.6), StepFinding(0.6)])
    assert analysis.chances == (0.5, 0)
    assert analysis.conceded == pytest.approx(-0.6) and analysis.swing_steps() == []
    assert [swing.other_cause for swing in analysis.swings] == ["conceded"]
    assert analyse_here(replace(recap_at(0), resigned="tino")).chances == (1,)


def test_the_chart_ends_level_when_both_resigned():
    analysis = sum_up(replace(recap_at(1), both_resigned=True), [StepFinding(0.9, 0.9), StepFinding(0.9)])
    assert analysis.chances == (0.9, 0.5)
    assert ([swing.other_cause for swing in analysis.swings], analysis.swing_steps()) == (
        ["both resigned"],
        [],
    )


def test_the_chart_ends_at_the_outcome_of_a_resignation_that_no_entry_took_up():
    recap = recap_of(VECTORS / "leader-resigns.jsonl")
    assert sum_up(recap, [StepFinding(0)] * (len(recap.history) + 1)).chances[-1] == 1
