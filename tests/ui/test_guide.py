"""The pages of rules agree with the code."""

import re
from pathlib import Path

import pytest

from p2p_chicago.language.ruleset_file import parse_ruleset
from p2p_chicago.language.typed_moves import parse_typed_move
from p2p_chicago.rules import CARDS, STANDARD

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["rules.md", "rules.fr.md"])
def test_the_table_of_cards_and_the_file_of_house_rules(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    rows = re.findall(r"^\| [^|]+ \| (\d) \| `([^`]+)` \|", text, re.MULTILINE)
    assert {parse_typed_move(typed).plays: int(copies) for copies, typed in rows} == {
        card: STANDARD.deck.count(card) for card in CARDS
    }
    ruleset = parse_ruleset(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    assert (ruleset.start, ruleset.deck.cards()) == ("chosen", ("trade",) * 4 + ("raid",) * 2)
