"""Levels 6 to 10: a network fitted by self-play, and searches that play many games at once."""
