import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from p2p_chicago.app.replay import load_replay
from p2p_chicago.bots import casual
from p2p_chicago.bots.advice import analyse, hint, judge, tonys_chances
from p2p_chicago.bots.reasons import reason_for
from p2p_chicago.rules import RIVAL, STANDARD, Allow, Bribe, Detour, Discard, Place, Raid, Trick, effect, play
from p2p_chicago.storage.home import Home
from p2p_chicago.text import dollars
from tests.bots.games import RULESETS, deck_of, finished, moments


def recap_at(step, seed=1, ruleset=STANDARD):
    return next(game for game in moments(seed, ruleset) if len(game.history) == step).recap()


@pytest.mark.parametrize("rules", ["default", "chosen"])
async def test_a_hint_is_a_legal_move_with_a_reason(rules):
    view = next(moments(1, RULESETS[rules])).view()
    advice = await hint(view)
    assert advice.move in view.legal_moves()
    assert str(advice.reason).endswith(".")


def test_every_move_has_a_reason_whose_figures_are_true():
    templates = set()
    for seed, ruleset in enumerate([*RULESETS.values(), *[STANDARD] * 8]):
        for game in moments(seed, ruleset, casual.easy):
            view, position = game.view(), game.position
            moves = view.legal_moves()
            for move in {*moves[::23], *moves[-3:]}:
                trick = move if isinstance(move, Trick) else position.pending
                after = effect(position, trick) if trick else play(position, move)[0]
                reason = reason_for(view, move, after.lowest_corners()[-1] if trick else None)
                templates.add(reason.template)
                assert len(str(reason)) <= 100
                check_figures(reason, view.you, position, after)
    assert len(templates) >= 28


def test_a_new_number_is_explained_by_a_street_unless_the_order_stays():
    def order(position):
        return [(a, b) for a, m in position.numbers.items() for b, n in position.numbers.items() if m < n]

    steered = 0
    for game in moments(2, player=casual.easy):
        view, position = game.view(), game.position
        for move in [move for move in view.legal_moves() if isinstance(move, Bribe | Detour)][::7]:
            after = effect(position, move)
            reason = reason_for(view, move, corner := after.lowest_corners()[0])
            assert ("{street}" in reason.template) == (order(after) != order(position))
            if "your opponent" in reason.template.lower():
                placed = play(
                    replace(after, phase="place"), Place(max(after.sides[view.you].face_up), corner)
                )[0]
                assert (reason.blanks["corner"] in placed.lowest_corners()) == ("must" in reason.template)
                steered += 1
    assert steered >= 5


def check_figures(reason, you, before, after):
    facts, said = reason.blanks, reason.template
    if "gain" in facts:
        assert facts["value"] == max(before.sides[you].face_up)
        check_figures(facts["gain"], you, before, after)
    if "can place on" in said:
        highest = Place(max(before.sides[RIVAL[you]].face_up), facts["corner"])
        assert play(play(before, Allow())[0], highest)[0].settled[facts["street"]].winner == RIVAL[you]
    if "{yours}" in said:
        sums = after.sums(facts["street"])
        assert (facts["yours"], facts["theirs"]) == (sums[you], sums[RIVAL[you]])
        lead = sums[you] - sums[RIVAL[you]]
        for words, true in {"ahead|lead": lead > 0, "level": lead == 0, "gap|trail": lead < 0}.items():
            assert true or not re.search(words, said)
    if "{racket}" in said:
        moved = re.search("moves|goes to", said)
        assert facts["racket"] == dollars((after if moved else before).rackets[facts["street"]])
    if "{money}" in said:
        assert facts["money"] == dollars(after.money[you] - before.money[you])


async def test_a_whole_game_is_analysed():
    game, steps = finished(3, replace(STANDARD, deck=deck_of(trade=2, raid=1), start="chosen")), []
    analysis = await analyse(game.recap(), lambda done, total: steps.append((done, total)))
    total = len(game.history) + 1
    assert steps == [(done, total) for done in range(1, total + 1)]
    assert len(analysis.chances) == total
    assert all(0 <= chance <= 1 for chance in analysis.chances)
    assert analysis.chances[-1] == {"tony": 1, None: 0.5, "tino": 0}[game.position.leader]
    assert max(judged.cost for judged in analysis.judgements) > 0.03
    for judged in analysis.judgements:
        assert (judged.by, judged.move) == (game.history[judged.step].by, game.history[judged.step].move)
        assert judged.better in game.recap().view(judged.by, judged.step).legal_moves()
        assert (judged.cost == 0) == (judged.better == judged.move)
        assert str(judged.reason).endswith(".")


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
            judged = judge(recap, step)
            assert (judged.cost, winner(last.before, judged.better)) == (1, last.by)
            assert judged.reason == reason_for(recap.view(last.by, step), judged.better)
            return
    pytest.fail("no such game")


def test_a_card_is_not_blamed_for_the_tile_that_follows_it():
    # Tino discards, then places the tile that the network prefers. It draws; the other would have won.
    recap = load_replay(Home.find(), str(Path(__file__).with_name("close-ending.jsonl"))).recap
    assert [round(judge(recap, step).cost, 2) for step in (44, 45)] == [0, 0.5]
    assert [round(tonys_chances(recap, step), 2) for step in (44, 45, 46)] == [0, 0, 0.5]


def test_a_move_is_judged_without_the_opponents_hand_but_the_chart_sees_it():
    recap = recap_at(1)
    strong, weak = (replace(recap, cards=recap.cards | {"tino": (card,) * 3}) for card in ("trade", "bribe"))
    assert judge(strong, 0) == judge(weak, 0)
    assert tonys_chances(strong, 0) != tonys_chances(weak, 0)


def test_a_forced_move_is_not_judged():
    recap = finished(1).recap()
    forced = [s for s, p in enumerate(recap.history) if recap.view(p.by, s).legal_moves() == [Allow()]]
    assert forced
    assert not any(judge(recap, step) for step in forced)


def test_cards_that_were_never_opened_leave_a_chart_but_no_judgement():
    raid = next(step for step, played in enumerate(finished(1).history) if played.move == Raid())
    recap = recap_at(raid + 1)
    history = tuple(replace(p, move=Discard()) if isinstance(p.move, Discard) else p for p in recap.history)
    cards = {son: recap.last.sides[son].shown for son in RIVAL}
    cards = {son: (*shown, *[None] * (len(recap.cards[son]) - len(shown))) for son, shown in cards.items()}
    sealed = replace(recap, history=history, cards=cards)
    assert all(0 < tonys_chances(sealed, step) < 1 for step in range(len(history) + 1))
    assert judge(sealed, len(history) - 1) is None


def test_resigning_loses():
    assert tonys_chances(replace(recap_at(4), resigned="tony"), 4) == 0
    assert tonys_chances(replace(recap_at(0), resigned="tino"), 0) == 1
