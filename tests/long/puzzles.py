"""Proves every shipped puzzle again. Run it after a change to them, the solver or the rules.

pytest -n auto tests/long/puzzles.py
"""

import pytest

from p2p_chicago.practice.puzzles import puzzle_numbers
from tests.practice.proof import assert_proved


@pytest.mark.parametrize("number", puzzle_numbers())
def test_a_puzzle_has_its_solutions_and_no_other(number):
    assert_proved(number)
