"""The line-by-line client's commands, and the printer."""

import pytest

from p2p_chicago.rules import Discard, Place
from p2p_chicago.session.events import Listening, OfferedRoute, Said, Say
from p2p_chicago.text import Text
from p2p_chicago.ui.reports.event_lines import Printer
from tests.ui.fake_session import FakeSession
from tests.ui.typist import script


async def play(home, fake, *lines):
    return await script(*lines).play(fake, home)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("street 1", "Street 1, $20,000: Léa 1, Tom 1. a1 Tom's 0; b1 Tom's 1; c1 free, number 8;"),
        ("street 4", "Tom takes street 4, 9 to 1: $50,000."),
        ("street z", "The streets are a to f"),
        ("moves start", "No such move"),
        ("piles", "Launder: Léa "),
        ("moves trade d1", "trade d1 b1, trade d1 d2,"),
        ("try trade d1 b1", "Helps you. You take the lead on street b ($20k)."),
        ("try trade a1 b1", "a1 is the opponent's"),
        ("help", "resign "),
        ("hint", "only against the computer"),
        ("rematch", "cannot be done now"),
        ("say " + "x" * 5000, "at most 300"),
        ("\x1b[2J", '"?[2J" is not a move'),
    ],
    ids=lambda text: ascii(text[:12]),
)
async def test_a_command_answers_and_signs_nothing(home, capsys, line, answer):
    fake = FakeSession(30, 38)
    outcome = await play(home, fake, line)
    assert answer in capsys.readouterr().out
    assert (outcome.verdict, fake.moves, fake.intents) == ("unfinished", [], [])


async def test_a_script_plays_its_lines_in_order(home, language):
    fake = FakeSession(30, 38)
    await play(home, fake, "Défausser échange", "", "say ok", "place 5a 2")
    assert (fake.moves, fake.intents) == ([Discard("trade"), Place(2, "a5")], [Say("ok")])


async def test_a_script_is_taken_at_its_first_word_and_never_asked_back(home, capsys):
    fake = FakeSession(30, 38)
    await play(home, fake, "discard trade", "a5", "place 2", "hello", "", "quit now", "place 2 a5")
    assert (fake.moves, fake.intents) == ([Discard("trade")], [])
    output = capsys.readouterr().out
    assert "Which" not in output and "press Enter" not in output


async def test_the_result_and_a_replay_with_both_hands(home, capsys):
    assert (await play(home, FakeSession(30, 99), "replay")).verdict == "finished"
    output = capsys.readouterr().out
    assert "Transcript verified" in output and "Against Tom: won 2, lost 1" in output
    assert "Tom holds: " in output and output.endswith("Léa is the new boss, $150,000 to $80,000.\n")


def test_the_printer_keeps_foreign_text_on_its_line(capsys):
    printer = Printer(ascii=True)
    printer.notify(Listening(7420, "chiabc", (OfferedRoute("127.0.0.1:7420", Text("this machine")),)))
    printer.notify(Said("Tom\x9b", "a\r\n\x1b[2J\u202e<3", mine=False))
    lines = capsys.readouterr().out.splitlines()
    assert "    chicago join chiabc" in lines and lines[-1] == "Tom? says: a  ?[2J?<3"
