import re
import sys
from contextlib import closing
from pathlib import Path

import pytest

from p2p_chicago.bots.external import BotFailed, ExternalBot
from p2p_chicago.errors import BadInput
from tests.bots.games import RULESETS, finished, moments

MANUAL = (Path(__file__).parents[2] / "docs" / "exec-bots.md").read_text(encoding="utf-8")
VIEW = next(moments(1)).view()


def bot(source, **options):
    return closing(ExternalBot([sys.executable, "-c", source], **options))


def test_the_manuals_example_plays_whole_games():
    with bot(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]) as example:
        for ruleset in RULESETS.values():
            assert finished(1, ruleset, lambda view, _rng: example.choose(view)).over


def test_the_manual_names_every_field():
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", MANUAL, re.M))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(VIEW.as_json())


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("pass", "stopped without answering. Try"),
        ("input(); 1 / 0", 'last words were "ZeroDivisionError'),
        ("import sys; input(); sys.exit('\\x1b[2J' + 'x' * 300)", r'"\?\[2Jx+\.\.\."'),
        ("input(); print('banana')", 'answered "banana"'),
        ("input(); print()", 'answered ""'),
        ("input(); print('allow')", 'answered "allow", which is not a legal move'),
        ("input(); print('discard')", 'answered "discard"'),
        ("import os; input(); os.write(1, b'\\xff\\x1b\\n')", 'answered "\ufffd\\?"'),
        ("input()\nwhile True: print('x', end='')", r'answered "x+\.\.\."'),
    ],
)
def test_a_bot_that_dies_or_talks_nonsense_is_named(source, said, capfd):
    with bot(source) as broken, pytest.raises(BotFailed) as failure:
        broken.choose(VIEW)
    assert re.search(said, str(failure.value.text))
    assert capfd.readouterr() == ("", "")


def test_a_bot_that_hangs_is_given_up_on():
    with bot("import time; time.sleep(600)", patience=0.1) as slow, pytest.raises(BotFailed, match="flushes"):
        slow.choose(VIEW)


def test_much_noise_on_standard_error_and_windows_line_ends_do_no_harm():
    move = VIEW.legal_moves()[0]
    with bot(f"import sys; input(); sys.stderr.write('x' * 10**6); print('{move}\\r')") as noisy:
        assert noisy.choose(VIEW) == move


def test_a_missing_program_is_bad_input(tmp_path):
    with pytest.raises(BadInput, match="could not be started"):
        ExternalBot([str(tmp_path / "nothing")])
