"""A game's analysis, as lines of text."""

from p2p_chicago.bots.advice import Analysis
from p2p_chicago.rules import Recap, Son


def analysis_lines(
    analysis: Analysis, recap: Recap, names: dict[Son, str], width: int, ascii: bool
) -> list[str]:
    return [" ".join(f"{chance:.0%}" for chance in analysis.chances)[:width]]
