"""A loser cannot take a win away."""

import pytest

from p2p_chicago.fairplay.audit import Audit
from p2p_chicago.fairplay.outcome import Outcome
from tests.scenarios import SCENARIOS


def audit(*copies):
    return Audit(("copy", data) for data in copies)


@pytest.mark.parametrize(
    "name, outcome",
    [
        ("whole-game", Outcome("tony", "play")),
        ("drawn-game", Outcome(None, "play")),
        ("resigned-before-the-coin", Outcome("tino", "resignation")),
        ("false-seed", Outcome("tino", "forfeit")),
        ("seal-of-the-wrong-size", Outcome("tony", "forfeit")),
        ("offer-alone", None),
        ("forged-note", None),
        ("later-format", None),
    ],
)
def test_the_outcome_of_a_scenario(name, outcome):
    assert audit(*SCENARIOS[name]().copies).outcome == outcome
