import re
from collections import Counter

import pytest
from msgspec.structs import replace

from p2p_chicago.bots import levels_1_to_5
from p2p_chicago.bots.hint_reasons import reason_for
from p2p_chicago.bots.hints_and_analysis import hint
from p2p_chicago.rules import RIVAL, STANDARD, Allow, Bribe, Detour, Place, Trick, effect, play
from p2p_chicago.text import dollars
from tests.bots.games import RULESETS, moments


@pytest.mark.parametrize("rules", ["default", "chosen"])
async def test_a_hint_is_a_legal_move_with_a_reason(rules):
    view = next(moments(1, RULESETS[rules])).view()
    advice = await hint(view)
    assert advice.move in view.legal_moves()
    assert str(advice.reason).endswith(".")


def test_the_figures_of_every_reason_are_true():
    templates = set()
    for seed, ruleset in enumerate([*RULESETS.values(), *[STANDARD] * 8]):
        for game in moments(seed, ruleset, levels_1_to_5.easy):
            view, position = game.view(), game.position
            moves = view.legal_moves()
            for move in {*moves[::23], *moves[-3:]}:
                trick = move if isinstance(move, Trick) else position.pending
                after = effect(position, trick) if trick else play(position, move)[0]
                reason = reason_for(view, move, after.lowest_corners()[-1] if trick else None)
                if reason is None:
                    continue
                templates.add(reason.template)
                assert len(str(reason)) <= 100
                check_figures(reason, view.you, position, after)
    assert len(templates) >= 27


def test_a_new_number_is_explained_by_a_street_unless_the_order_stays():
    def order(position):
        return [(a, b) for a, m in position.numbers.items() for b, n in position.numbers.items() if m < n]

    steered = 0
    for game in moments(2, player=levels_1_to_5.easy):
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


def test_a_card_is_called_harmless_only_where_the_board_shows_that():
    def led_for(position, son):
        sums = {street: position.sums(street) for street in position.rackets}
        leads = {street: sums[street][son] - sums[street][RIVAL[son]] for street in sums}
        return sum(position.rackets[street] * ((lead > 0) - (lead < 0)) for street, lead in leads.items())

    told = Counter()
    for game in (game for seed in range(30) for game in moments(seed)):
        view, before = game.view(), game.position
        if not before.pending or "raid" not in view.hand:
            continue
        after, reason = effect(before, before.pending), reason_for(view, Allow())
        harmful = led_for(after, view.you) < led_for(before, view.you)
        harmful |= after.lowest_corners() != before.lowest_corners()
        assert reason is None or not harmful
        told[harmful, reason and reason.template] += 1
    assert told[True, None] > 20 and len({reason for _harmful, reason in told if reason}) == 2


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
