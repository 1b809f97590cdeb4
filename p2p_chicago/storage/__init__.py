"""The files that a player keeps: identity, known players, settings and games."""
