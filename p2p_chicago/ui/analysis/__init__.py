"""A game's analysis, in words and as a chart."""
