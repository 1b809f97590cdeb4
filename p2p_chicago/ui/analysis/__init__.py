"""Analyses and arena results, as lines of text."""

from p2p_chicago.ui.analysis.review import analysis_lines

__all__ = ["analysis_lines"]
