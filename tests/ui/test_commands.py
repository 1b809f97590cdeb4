"""What both clients make of a typed line."""

import pytest

from p2p_chicago.rules import Place, UnreadableMove
from p2p_chicago.ui.game.commands import COMMANDS, Situation, applicable, spellings
from p2p_chicago.ui.game.session_view import SessionView
from p2p_chicago.ui.game.typed_line import NotUnderstood, read_command, read_move
from tests.ui.fake_session import FakeSession


def view_at(wanted):
    return FakeSession.at(wanted).game.view()


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("dire\u00a0salut\u202f!", ("say", "salut\u202f!")),
        ("\u3000say\thello there", ("say", "hello there")),
        ("/QUIT", ("quit", "")),
        ("Règles .", ("rules", ".")),
        ("o", ("yes", "")),
        ("", (None, "")),
    ],
)
def test_a_command_in_any_language_and_with_any_space(line, read):
    assert read_command(line) == read


@pytest.mark.parametrize("line", ["leave me that corner!", "no way", "abandonner ? jamais", "hello there"])
def test_words_left_over_make_no_command(line):
    assert read_command(line) == (None, line)
    with pytest.raises(NotUnderstood):
        read_move(line)


def test_part_of_a_move_will_do_when_only_one_fits():
    view = view_at(lambda view: view.position.phase == "place" and len(view.legal_moves()) == 2)
    first, second = view.legal_moves()
    assert isinstance(first, Place) and first.corner == second.corner
    assert read_move(f"poser {first.value}", view) == first
    assert read_move(str(second.value), view) == second
    for line in (first.corner, "place", "place 9"):
        with pytest.raises(UnreadableMove):
            read_move(line, view)


def test_a_card_is_never_played_or_discarded_by_a_bare_answer():
    view = view_at(lambda view: view.position.phase == "card" and {"bribe", "trade"} <= {*view.hand})
    corner = next(iter(view.position.numbers))
    for line in ("trade", f"{corner} {view.position.numbers[corner] % 10 + 1}"):
        with pytest.raises(UnreadableMove):
            read_move(line, view)


def test_every_command_that_can_be_typed_is_read_back():
    typed = [name for name, command in COMMANDS.items() if command.word and name != "level"]
    assert [read_command(word)[0] for word in spellings(typed)] == typed


def test_an_exercise_has_no_command_that_needs_an_opponent():
    now = Situation(session=SessionView(), exercise=True, turn=True, can_hint=True)
    assert {"hint", "say", "resign"}.intersection(applicable(COMMANDS, now)) == {"hint"}
